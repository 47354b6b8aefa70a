import { expect, test } from "bun:test";
import { join } from "node:path";
import { createBackup, restoreBackup } from "../../src/storage/sql/backup.ts";
import { MIGRATIONS } from "../../src/storage/sql/migrate.ts";
import { openDatabase } from "../../src/storage/sql/open.ts";
import { DATABASES, startPostgres } from "../support/postgres.ts";
import { project } from "../support/project.ts";

test.each(DATABASES)("on %s, a backup carries a table that it has no code for, and its ids count on", async (kind) => {
  await using cleanup = new AsyncDisposableStack();
  MIGRATIONS["999-notes"] = ({ schema }, { serial, bytes }) =>
    schema.createTable("notes").$call(serial("id")).addColumn("at", "bigint").addColumn("body", bytes).execute();
  cleanup.defer(() => delete MIGRATIONS["999-notes"]);
  const dir = cleanup.use(project());
  const cluster = kind === "postgres" ? cleanup.use(await startPostgres()) : undefined;
  const open = async (name) =>
    cleanup.use(await openDatabase({ data: join(dir.path, name), database: await cluster?.createDatabase() }));
  const [source, target] = [await open("source"), await open("target")];
  const note = { at: 2 ** 50, body: Buffer.from([0, 255]) };
  await source.db.insertInto("notes").values([note, note]).execute();

  await createBackup(source, join(dir.path, "backup.db"));
  await restoreBackup(target, join(dir.path, "backup.db"));
  await target.db.insertInto("notes").values(note).execute();
  const notes = await target.db.selectFrom("notes").selectAll().orderBy("id").execute();
  expect(notes.map(({ id, at, body }) => [id, at, ...body])).toEqual([1, 2, 3].map((id) => [id, 2 ** 50, 0, 255]));
});
