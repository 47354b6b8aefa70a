import type { Columns } from "../migrations/migration.ts";
import type { Queue } from "../queue/queue.ts";
import type { Db } from "../schema.ts";
import type { Signals } from "./signals.ts";

/** All that differs between SQLite and PostgreSQL. Everything else is written once, on `db`. */
export interface Database extends AsyncDisposable {
  db: Db;
  /** Other processes work on it too. */
  shared: boolean;
  columns: Columns;
  /** Keeps other transactions that take the same lock waiting until `tx` ends. */
  lock(tx: Db, name: string): Promise<void>;
  /** For a process that serves or works. Both end with the database. */
  join(onError: (error: unknown) => void): Promise<{ queue: Queue; signals: Signals }>;
}
