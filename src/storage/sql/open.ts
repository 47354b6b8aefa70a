import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { hideFromGit } from "../../core/util/hide-from-git.ts";
import { redact } from "../../core/util/redact.ts";
import type { Database } from "./drivers/database.ts";
import { isDatabaseOutage } from "./drivers/outage.ts";
import { migrate } from "./migrate.ts";

export const SQLITE_FILE = "proofmark.db";

export interface DatabaseOptions {
  /** The folder of the SQLite file. */
  data: string;
  /** The URL of a PostgreSQL database, to use instead of SQLite. */
  database?: string;
}

/** Opens the database, and creates it or brings it up to date. */
export async function openDatabase({ data, database: url }: DatabaseOptions): Promise<Database> {
  let database: Database | undefined;
  try {
    database = url
      ? (await import("./drivers/postgres.ts")).openPostgres(url)
      : (await import("./drivers/sqlite.ts")).openSqlite(sqliteFile(data));
    await migrate(database);
    return database;
  } catch (error) {
    await database?.[Symbol.asyncDispose]();
    throw cannotOpenError(url ? "the PostgreSQL database" : data, error);
  }
}

export function cannotOpenError(what: string, error: unknown): ProofmarkError {
  if (error instanceof ProofmarkError) return error;
  const reason = redact(`Cannot open ${what}: ${messageOf(error)}`);
  return new ProofmarkError(isDatabaseOutage(error) ? "database_unavailable" : "cannot_start", reason);
}

/** The database holds transcripts, so a folder that is created for it is private and hidden from git. */
function sqliteFile(folder: string): string {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) hideFromGit(folder);
  return join(folder, SQLITE_FILE);
}
