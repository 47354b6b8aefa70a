import type { SQLInputValue, StatementSync } from "node:sqlite";
import type { SqliteConnection, SqlValue } from "./connection.ts";

const MAX_CACHED_STATEMENTS = 200;
const EMPTY_BLOB = new Uint8Array(new ArrayBuffer(1), 0, 0);

/** SQLite's names for the result codes that callers tell apart. Node.js reports only the number. */
const ERROR_NAMES: Record<number, string> = {
  5: "BUSY",
  6: "LOCKED",
  8: "READONLY",
  10: "IOERR",
  11: "CORRUPT",
  13: "FULL",
  14: "CANTOPEN",
  19: "CONSTRAINT",
  26: "NOTADB",
};

/** Opens a SQLite file, and creates it if there is none. */
export function connect(file: string): SqliteConnection {
  const { DatabaseSync } = loadWithoutWarning();
  // Foreign keys are off by default in SQLite itself and on Bun.
  const database = withErrorNames(() => new DatabaseSync(file, { enableForeignKeyConstraints: false }));
  const statements = new Map<string, StatementSync>();
  let closed = false;
  const prepare = (sql: string): StatementSync => {
    const cached = statements.get(sql);
    if (cached) return cached;
    if (statements.size >= MAX_CACHED_STATEMENTS) statements.clear();
    const statement = database.prepare(sql);
    // Node.js would otherwise throw on an integer above 2^53, which Bun rounds.
    statement.setReadBigInts(true);
    statements.set(sql, statement);
    return statement;
  };
  return {
    exec: (sql) => withErrorNames(() => database.exec(sql)),
    all: <Row>(sql: string, values: readonly SqlValue[] = []) =>
      withErrorNames(() => prepare(sql).all(...values.map(toParameter))).map(toPlainRow) as Row[],
    run(sql, values = []) {
      const { changes, lastInsertRowid } = withErrorNames(() => prepare(sql).run(...values.map(toParameter)));
      return { changes: Number(changes), lastInsertRowid };
    },
    close() {
      if (!closed) database.close();
      closed = true;
    },
  };
}

/** Node.js prints an ExperimentalWarning when the module is first loaded, which a user can do nothing about. */
function loadWithoutWarning(): typeof import("node:sqlite") {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

function withErrorNames<Result>(action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Error && "errcode" in error)) throw error;
    // The low byte is the primary result code, and the rest refines it.
    throw Object.assign(error, { code: `SQLITE_${ERROR_NAMES[Number(error.errcode) & 0xff] ?? "ERROR"}` });
  }
}

/** Node.js refuses booleans and `undefined`, and binds every number as a float, so that 5 would be stored as "5.0". */
function toParameter(value: SqlValue): SQLInputValue {
  if (typeof value === "boolean" || Number.isSafeInteger(value)) return BigInt(Number(value));
  // An empty array may have no memory behind it, and would then be bound as NULL.
  if (value instanceof Uint8Array && value.length === 0) return EMPTY_BLOB;
  return value ?? null;
}

function toPlainRow(row: Record<string, unknown>): Record<string, unknown> {
  const plain = { ...row };
  for (const column in plain) if (typeof plain[column] === "bigint") plain[column] = Number(plain[column]);
  return plain;
}
