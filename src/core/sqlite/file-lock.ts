import { connect } from "#sqlite";
import { driverCode } from "./connection.ts";

/**
 * Takes an exclusive lock on `file`, or returns `undefined` if somebody still holds it after `waitMs`. The holder may
 * be another process, another thread or this thread. An empty SQLite file gives us the operating system's own lock,
 * which is released however its process ends and is not copied with the file.
 */
export function tryLock(file: string, waitMs: number): Disposable | undefined {
  const holder = connect(file);
  try {
    holder.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    return { [Symbol.dispose]: () => holder.close() };
  } catch (error) {
    holder.close();
    if (driverCode(error).startsWith("SQLITE_BUSY")) return undefined;
    throw error;
  }
}
