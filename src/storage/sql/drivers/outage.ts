import { messageOf, ProofmarkError } from "../../../core/errors.ts";
import { abortAfter, abortable } from "../../../core/util/abortable.ts";

/** Network errors; PostgreSQL's classes for connections, resources and shutdown; SQLite's for locks and disks. */
const CODES = /^(E(CONN|TIMEDOUT|PIPE|NOTFOUND|HOST|NET|AI_)|08|53|57P|SQLITE_(BUSY|FULL|IOERR))/;

/** The driver gives these no code. */
const MESSAGES = /^(Connection terminated|timeout (expired|exceeded)|Client (has encountered|was closed))/;

/** Whether a query failed for the state of the database, so that the same query may work later. */
export function isOutage(error: unknown): boolean {
  return CODES.test(String(Object(error).code)) || MESSAGES.test(messageOf(error));
}

const PATIENCE_MS = 8000;

/** For a query that takes no time: a database that hangs is as unavailable as one that refuses. */
export async function promptly<Value>(query: Promise<Value>): Promise<Value> {
  using late = abortAfter(
    PATIENCE_MS,
    () => new ProofmarkError("database_unavailable", "The database does not answer"),
  );
  return await abortable(query, late.signal);
}
