import { Kysely, type SqliteDatabase, SqliteDialect } from "kysely";
import { connect } from "#sqlite";
import { ProofmarkError } from "../../../core/errors.ts";
import type { SqliteConnection, SqlValue } from "../../../core/sqlite/connection.ts";
import { tryLock } from "../../../core/sqlite/file-lock.ts";
import { sqliteQueue } from "../queue/sqlite-queue.ts";
import type { Tables } from "../schema.ts";
import { ChangeNotifier } from "./change-notifier.ts";
import type { Database } from "./database.ts";

/** How long a new server waits for the one that it replaces to stop. */
const HANDOVER_MS = 7000;

export function openSqlite(file: string): Database {
  const sqlite = connect(file);
  sqlite.exec("pragma busy_timeout = 5000; pragma journal_mode = wal; pragma synchronous = full");
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: forKysely(sqlite) }) });
  // Holding the only connection keeps every other write out until the setting is restored.
  const withoutSync: Database["withoutSync"] = (write) =>
    db.connection().execute((connection) => {
      sqlite.exec("pragma synchronous = normal");
      return write(connection).finally(() => sqlite.exec("pragma synchronous = full"));
    });
  let owner: Disposable | undefined;
  return {
    db,
    shared: false,
    columns: {
      bytes: "blob",
      serial: (name) => (table) => table.addColumn(name, "integer", (column) => column.primaryKey().autoIncrement()),
    },
    // Every transaction holds the one write lock already.
    lock: async () => {},
    withoutSync,
    async join() {
      owner = takeOwnership(file);
      return { queue: sqliteQueue(db, withoutSync), signals: new ChangeNotifier() };
    },
    async [Symbol.asyncDispose]() {
      await db.destroy();
      sqlite.close();
      owner?.[Symbol.dispose]();
    },
  };
}

/** Recognises those of our statements that return rows. Before 22.16, Node.js cannot say whether a statement does. */
const RETURNS_ROWS = /^\s*(select|with|pragma)\b|\sreturning\s/i;

function forKysely(sqlite: SqliteConnection): SqliteDatabase {
  return {
    close() {},
    prepare(text) {
      // A transaction that reads first and writes later would fail at once, not wait, if another process wrote.
      const sql = text === "begin" ? "begin immediate" : text;
      return {
        reader: RETURNS_ROWS.test(sql),
        all: (values) => sqlite.all(sql, values as SqlValue[]),
        run: (values) => sqlite.run(sql, values as SqlValue[]),
        iterate: (values) => sqlite.all(sql, values as SqlValue[]).values(),
      };
    },
  };
}

/** Only one server uses the file at a time, so the next one can take over all its jobs at once. */
function takeOwnership(file: string): Disposable {
  const lock = tryLock(`${file}.lock`, HANDOVER_MS);
  if (lock) return lock;
  const hint = "Stop it first. Several processes need --database postgres://….";
  throw new ProofmarkError("cannot_start", `Another server is using ${file}`, { hint });
}
