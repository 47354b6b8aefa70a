import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Kysely, sql } from "kysely";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Database } from "./drivers/database.ts";
import { openSqlite } from "./drivers/sqlite.ts";
import { migrate } from "./migrate.ts";
import { QUEUE_SCHEMA } from "./queue/queue.ts";
import type { Db } from "./schema.ts";

type Row = Record<string, unknown>;
type AnyTables = Kysely<Record<string, Row>>;

/** A row of `files` can be a whole upload, so those are read one at a time. */
const rowsPerRead = (table: string): number => (table === "files" ? 1 : 500);

/** Writes a consistent snapshot of either kind of database to one SQLite file. The service may keep running. */
export async function createBackup(source: Database, file: string): Promise<void> {
  if (existsSync(file)) throw new ProofmarkError("file_exists", `${file} exists`);
  mkdirSync(dirname(file), { recursive: true });
  using scratch = scratchFile(dirname(file));
  if (source.shared) await dumpPostgres(source.db, scratch.path);
  else await sql`vacuum into ${scratch.path}`.execute(source.db);
  chmodSync(scratch.path, 0o600);
  renameSync(scratch.path, file);
}

/** Fills an empty database of either kind, wholly or not at all. */
export async function restoreBackup(target: Database, file: string): Promise<void> {
  // A backup from an earlier release is migrated first, and the user's file stays as it is.
  using scratch = scratchFile(tmpdir());
  await using backup = await openBackup(file, scratch.path);
  const tables = await tablesOf(backup.db);
  await target.db.transaction().execute(async (tx) => {
    for (const { name, serial } of tables) {
      if ((await sql`select 1 from ${sql.table(name)} limit 1`.execute(tx)).rows.length > 0) {
        const hint = "Restore into a new data folder or an empty database.";
        throw new ProofmarkError("conflict", `The database is not empty: it has ${name}`, { hint });
      }
      for await (const rows of readSqlite(backup.db, name)) await insert(tx, name, rows);
      if (!serial || !target.shared) continue;
      const last = sql`select max(${sql.ref(serial)}) from ${sql.table(name)}`;
      await sql`select setval(pg_get_serial_sequence(${name}, ${serial}), (${last}))`.execute(tx);
    }
  });
}

async function openBackup(file: string, copy: string): Promise<Database> {
  let backup: Database | undefined;
  try {
    copyFileSync(file, copy);
    backup = openSqlite(copy);
    const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(backup.db);
    if (rows[0]?.integrity_check !== "ok") throw new Error("it is damaged");
    await backup.db.selectFrom("migrations").select("name").executeTakeFirstOrThrow();
    await migrate(backup);
    return backup;
  } catch (error) {
    await backup?.[Symbol.asyncDispose]();
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("backup_unusable", `Cannot read ${file}: ${messageOf(error)}`);
  }
}

async function dumpPostgres(source: Db, file: string): Promise<void> {
  await using backup = openSqlite(file);
  await migrate(backup);
  const tables = await tablesOf(backup.db);
  const snapshot = source.transaction().setIsolationLevel("repeatable read");
  await snapshot.execute((from) =>
    backup.db.transaction().execute(async (to) => {
      for (const { name } of tables) {
        await sql`declare rows no scroll cursor for select * from ${sql.table(name)}`.execute(from);
        for (;;) {
          const { rows } = await sql<Row>`fetch ${sql.lit(rowsPerRead(name))} from rows`.execute(from);
          if (rows.length === 0) break;
          await insert(to, name, rows);
        }
        await sql`close rows`.execute(from);
      }
      for (const job of await unfinishedJobs(from)) await insert(to, "jobs", [job]);
    }),
  );
}

/** pg-boss's jobs, as rows of `jobs`. */
async function unfinishedJobs(db: Db): Promise<Row[]> {
  const table = `${QUEUE_SCHEMA}.job`;
  if (!(await sql<Row>`select to_regclass(${table}) as found`.execute(db)).rows[0]?.found) return [];
  const jobs = sql<Row>`
    select id::text, name as lane, data->>'kind' as kind, data->>'key' as key, data->>'data' as data,
      0 as attempts, 0 as due_at
    from ${sql.table(table)} where state in ('created', 'retry', 'active')`;
  return (await jobs.execute(db)).rows;
}

async function* readSqlite(db: Db, table: string): AsyncIterable<Row[]> {
  for (let after = -Infinity; ; ) {
    const page = sql<Row>`
      select rowid as _rowid, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${rowsPerRead(table)}`;
    const { rows } = await page.execute(db);
    if (rows.length === 0) return;
    after = Number(rows.at(-1)?._rowid);
    yield rows.map(({ _rowid, ...row }) => row);
  }
}

/** The tables are listed by the database itself, so that a new table needs no code here. */
async function tablesOf(sqlite: Db): Promise<{ name: string; serial?: string }[]> {
  return (await sqlite.introspection.getTables())
    .filter(({ name }) => name !== "migrations")
    .map(({ name, columns }) => ({ name, serial: columns.find((column) => column.isAutoIncrementing)?.name }));
}

async function insert(db: Db, table: string, rows: Row[]): Promise<void> {
  await (db as unknown as AnyTables).insertInto(table).values(rows).execute();
}

function scratchFile(parent: string): Disposable & { path: string } {
  const folder = mkdtempSync(join(parent, ".proofmark-backup-"));
  return { path: join(folder, "backup.db"), [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }) };
}
