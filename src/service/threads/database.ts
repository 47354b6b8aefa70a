import {
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresQueryCompiler,
  type QueryResult,
  SqliteAdapter,
  SqliteQueryCompiler,
} from "kysely";
import type { Db } from "../../storage/sql/schema.ts";

export type RunStatement = (sql: string, parameters: readonly unknown[]) => Promise<QueryResult<unknown>>;

/**
 * The database as a thread sees it: the main thread runs each statement on its own connection.
 *
 * There are no transactions. A thread may hang or be ended at any moment, and a lock that it held would stop the API.
 */
export function threadDatabase(isPostgres: boolean, runStatement: RunStatement): Db {
  const refuse = (): never => {
    throw new Error("A thread can only run single statements");
  };
  const nothing = async (): Promise<void> => {};
  const connection: DatabaseConnection = {
    executeQuery: <Row>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) =>
      runStatement(sql, parameters) as Promise<QueryResult<Row>>,
    streamQuery: refuse,
  };
  const driver: Driver = {
    init: nothing,
    acquireConnection: async () => connection,
    releaseConnection: nothing,
    destroy: nothing,
    beginTransaction: refuse,
    commitTransaction: refuse,
    rollbackTransaction: refuse,
  };
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createQueryCompiler: () => (isPostgres ? new PostgresQueryCompiler() : new SqliteQueryCompiler()),
      createAdapter: () => (isPostgres ? new PostgresAdapter() : new SqliteAdapter()),
      createIntrospector: refuse,
    },
  });
}
