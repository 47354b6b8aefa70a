/** What a `?` in a statement may stand for. A boolean is stored as 1 or 0, and `undefined` as NULL. */
export type SqlValue = string | number | bigint | boolean | Uint8Array | null | undefined;

/**
 * An open SQLite file, which `#sqlite` provides on either runtime. Rows are plain objects, in which an integer is a
 * number and a blob is a Uint8Array. An error's `code` begins with SQLite's name for it, such as `SQLITE_BUSY`.
 */
export interface SqliteConnection {
  /** Runs one or more statements that take no values. */
  exec(sql: string): void;
  /** Runs a statement and returns its rows. */
  all<Row>(sql: string, values?: readonly SqlValue[]): Row[];
  /** Runs a statement and counts the rows that it changed. */
  run(sql: string, values?: readonly SqlValue[]): { changes: number; lastInsertRowid: number | bigint };
  /** Does nothing if the file is closed already. */
  close(): void;
}

/** The `code` that a database driver or the operating system gave an error, or "" if it has none. */
export function driverCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
