import { type SQLQueryBindings, Database as Sqlite } from "bun:sqlite";
import { Kysely, type SqliteDatabase, SqliteDialect } from "kysely";
import { ProofmarkError } from "../../../core/errors.ts";
import { sqliteQueue } from "../queue/sqlite-queue.ts";
import type { Tables } from "../schema.ts";
import type { Database } from "./dialect.ts";
import { Signals } from "./signals.ts";

/** How long a new server waits for the one that it replaces to stop. */
const HANDOVER_MS = 7000;

export function openSqlite(file: string): Database {
  const sqlite = new Sqlite(file);
  sqlite.run("pragma busy_timeout = 5000; pragma journal_mode = wal; pragma synchronous = full");
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: forKysely(sqlite) }) });
  let owner: Sqlite | undefined;
  return {
    db,
    shared: false,
    columns: {
      bytes: "blob",
      serial: (name) => (table) => table.addColumn(name, "integer", (column) => column.primaryKey().autoIncrement()),
    },
    // Every transaction holds the one write lock already.
    lock: async () => {},
    async join() {
      owner = takeOwnership(file);
      return { queue: sqliteQueue(db), signals: new Signals() };
    },
    async [Symbol.asyncDispose]() {
      await db.destroy();
      sqlite.close();
      owner?.close();
    },
  };
}

function forKysely(sqlite: Sqlite): SqliteDatabase {
  return {
    close() {},
    prepare(sql) {
      // A transaction that reads first and writes later would fail at once, not wait, if another process wrote.
      const statement = sqlite.query<unknown, SQLQueryBindings[]>(sql === "begin" ? "begin immediate" : sql);
      return {
        reader: statement.columnNames.length > 0,
        all: (values) => statement.all(...(values as SQLQueryBindings[])),
        run: (values) => statement.run(...(values as SQLQueryBindings[])),
        iterate: (values) => statement.iterate(...(values as SQLQueryBindings[])),
      };
    },
  };
}

/** The system frees this lock however its holder ends, so the next server can take over all jobs at once. */
function takeOwnership(file: string): Sqlite {
  const lock = new Sqlite(`${file}.lock`);
  try {
    lock.run(`pragma busy_timeout = ${HANDOVER_MS}; pragma journal_mode = off; begin exclusive`);
    return lock;
  } catch {
    lock.close();
    const hint = "Stop it first. Several processes need --database postgres://….";
    throw new ProofmarkError("cannot_start", `Another server is using ${file}`, { hint });
  }
}
