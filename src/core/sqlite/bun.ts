import { Database, type SQLQueryBindings } from "bun:sqlite";
import type { SqliteConnection } from "./connection.ts";

/** Opens a SQLite file, and creates it if there is none. */
export function connect(file: string): SqliteConnection {
  const database = new Database(file);
  return {
    exec: (sql) => void database.run(sql),
    all: <Row>(sql: string, values: readonly unknown[] = []) =>
      database.query<Row, SQLQueryBindings[]>(sql).all(...(values as SQLQueryBindings[])),
    run: (sql, values = []) => database.query(sql).run(...(values as SQLQueryBindings[])),
    close: () => database.close(),
  };
}
