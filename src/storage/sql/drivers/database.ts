import type { Columns } from "../migrations/migration.ts";
import type { Queue } from "../queue/queue.ts";
import type { Db } from "../schema.ts";
import type { ChangeNotifier } from "./change-notifier.ts";

/** All that differs between SQLite and PostgreSQL. Everything else is written once, on `db`. */
export interface Database extends AsyncDisposable {
  db: Db;
  /** Whether several servers and workers may use it at once, as with PostgreSQL. */
  shared: boolean;
  columns: Columns;
  /** Keeps other transactions that take the same lock waiting until `tx` ends. */
  lock(tx: Db, name: string): Promise<void>;
  /**
   * For a write that would simply be made again if a power cut undid it. It need not wait for the disk: it survives a
   * killed process at once, and reaches the disk with the next ordinary write at the latest.
   */
  withoutSync<Result>(write: (db: Db) => Promise<Result>): Promise<Result>;
  /**
   * Starts the queue and the change notifications that a server or worker needs. Both end when the database is closed.
   */
  join(onError: (error: unknown) => void): Promise<{ queue: Queue; signals: ChangeNotifier }>;
}
