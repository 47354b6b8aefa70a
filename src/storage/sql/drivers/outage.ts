import { messageOf, ProofmarkError } from "../../../core/errors.ts";
import { driverCode } from "../../../core/sqlite/connection.ts";
import { abortAfter, abortable } from "../../../core/util/abortable.ts";
import type { Db } from "../schema.ts";

/**
 * The codes of network errors, PostgreSQL's for connections, resources and shutdown, and SQLite's for locks and disks.
 */
const CODES = /^(E(CONN|TIMEDOUT|PIPE|NOTFOUND|HOST|NET|AI_)|08|53|57P|SQLITE_(BUSY|FULL|IOERR))/;

/** The PostgreSQL driver gives these errors no code. */
const MESSAGES = /^(Connection terminated|timeout (expired|exceeded)|Client (has encountered|was closed))/;

/** Whether a query failed because the database is unavailable, so that the same query may work later. */
export function isDatabaseOutage(error: unknown): boolean {
  return CODES.test(driverCode(error)) || MESSAGES.test(messageOf(error));
}

const QUERY_TIMEOUT_MS = 8000;

/** Limits the wait for a query that should be quick. A database that hangs is as unavailable as one that refuses. */
export async function withQueryTimeout<Value>(query: Promise<Value>): Promise<Value> {
  using late = abortAfter(
    QUERY_TIMEOUT_MS,
    () => new ProofmarkError("database_unavailable", "The database does not answer"),
  );
  return await abortable(query, late.signal);
}

/** Rejects unless the database answers in time. */
export async function pingDatabase(db: Db): Promise<void> {
  await withQueryTimeout(db.selectFrom("migrations").select("name").limit(1).execute());
}
