import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { sql } from "kysely";
import { ProofmarkError } from "../../src/core/errors.ts";
import { registerSecret } from "../../src/core/util/redact.ts";
import { failedRun } from "../../src/engine/run.ts";
import { storeSource } from "../../src/service/dashboard/store-source.ts";
import { DatabaseJournal } from "../../src/storage/sql/journal.ts";
import { MIGRATIONS, migrate } from "../../src/storage/sql/migrate.ts";
import { openDatabase } from "../../src/storage/sql/open.ts";
import { insertRun, markFinished } from "../../src/storage/sql/tables/runs.ts";
import { DATABASES, startPostgres } from "../support/postgres.ts";
import { project } from "../support/project.ts";
import { until } from "../support/service.ts";

describe.each(DATABASES)("the store on %s", (kind) => {
  const cleanup = new AsyncDisposableStack();
  let where;
  let database;
  let queue;
  let signals;
  beforeAll(async () => {
    const cluster = kind === "postgres" ? cleanup.use(await startPostgres()) : undefined;
    where = { data: join(cleanup.use(project()).path, "data"), database: await cluster?.createDatabase() };
    database = cleanup.use(await openDatabase(where));
    ({ queue, signals } = await database.join(() => {}));
  }, 60_000);
  afterAll(() => cleanup.disposeAsync(), 60_000);

  const job = (key, data = null, lane = "background") => ({ lane, kind: "test", key, data });

  test("the dashboard lists a run under its own id and name when a secret is part of them", async () => {
    registerSecret("kestrel-9");
    const record = failedRun("kestrel-9-bot", new ProofmarkError("run_unfinished", "Not yet"));
    await insertRun(database.db, {
      id: record.id,
      evaluation: record.suite,
      version: 1,
      trigger: "api",
      status: "finished",
      classification: record.classification,
      request: {},
      record,
      stop: null,
      total: 0,
      batch_size: 0,
      idempotency_key: null,
      deadline: null,
      created_at: 0,
      created_by: "test",
    });
    expect(await storeSource(database.db).runs(record.suite, 0, 1)).toMatchObject([
      { id: record.id, suite: record.suite },
    ]);
  });

  test("a job exists only if its transaction commits", async () => {
    const adding = database.db.transaction().execute(async (tx) => {
      await queue.add(tx, [job("lost")]);
      throw new Error("undone");
    });
    await expect(adding).rejects.toThrow("undone");
    expect(await queue.claim("background", [])).toBeUndefined();
  });

  test("jobs come oldest first, by lane, passing over busy keys, and again after a retry", async () => {
    for (const each of [job("a", "first\0"), job("a", 2), job("b"), job("c", null, "gate")])
      await queue.add(database.db, [each]);
    const first = await queue.claim("background", []);
    expect(first).toMatchObject({ key: "a", data: "first\0", attempt: 1 });
    const other = await queue.claim("background", ["a"]);
    expect([other.key, await queue.claim("background", ["a", "b"])]).toEqual(["b", undefined]);
    await queue.complete(other);
    await queue.retry(first);
    const later = [];
    while (later.length < 2) {
      later.push(await until(() => queue.claim("background", [])));
      await queue.complete(later.at(-1));
    }
    expect(later.map(({ data, attempt }) => `${attempt} ${data}`).sort()).toEqual(["1 2", "2 first\0"]);
    expect([await queue.claim("background", []), (await queue.claim("gate", [])).key]).toEqual([undefined, "c"]);
  });

  test("a signal that comes before the wait is not missed", async () => {
    using watch = signals.watch("topic");
    signals.publish("topic");
    expect(await Promise.race([watch.next(60_000), Bun.sleep(1000).then(() => "missed")])).toBeUndefined();
  });

  test("however often a batch is run, each case keeps one result: the first that is no error, and none after the verdict", async () => {
    const status = fc.constantFrom("passed", "failed", "errored");
    const ids = fc.uniqueArray(fc.string({ unit: "binary" }), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(
      ids,
      fc.array(fc.tuple(fc.nat(), status), { maxLength: 12 }),
      async (ids, writes) => {
        const record = { id: crypto.randomUUID(), classification: "pass" };
        const fields = { evaluation: "e", version: 1, trigger: "api", status: "running", total: 0, batch_size: 0 };
        await insertRun(database.db, { ...fields, id: record.id, record, request: {}, created_at: 0, created_by: "" });
        const keys = ids.map((id) => ({ id, candidate: id, trial: 1 }));
        const journal = new DatabaseJournal(database.db, record.id, 7, keys);
        const resultAt = (place, status) => ({
          ...keys[place],
          status,
          score: status === "errored" ? null : 1,
          input: "q",
          rowHash: "r",
          transcript: null,
          scores: [],
        });
        const expected = [];
        for (const [pick, status] of writes) {
          const place = pick % keys.length;
          await new DatabaseJournal(database.db, record.id, 7, keys).append(resultAt(place, status), true);
          if ((expected[place]?.status ?? "errored") === "errored") expected[place] = resultAt(place, status);
        }
        expect([await markFinished(database.db, record), await markFinished(database.db, record)]).toEqual([
          true,
          false,
        ]);
        for (const result of expected.filter(Boolean)) await journal.append({ ...result, status: "passed" }, true);
        expect(await Array.fromAsync(journal.results())).toEqual(expected.filter(Boolean));
        expect(await journal.find(keys[0])).toEqual(expected[0]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("a migration that fails leaves nothing behind, and a later release's database is refused", async () => {
    const create = ({ schema }) => schema.createTable("later").addColumn("id", "text").execute();
    const broken = (db) => create(db).then(() => Promise.reject(new Error("halfway")));
    await expect(migrate(database, { ...MIGRATIONS, "999-later": broken })).rejects.toThrow("halfway");
    await migrate(database, { ...MIGRATIONS, "999-later": create });
    await expect(openDatabase(where)).rejects.toThrow("from a later release");
  });
});

test("on SQLite, every other write waits for the disk, during a write that does not and after it has failed", async () => {
  using dir = project();
  await using database = await openDatabase({ data: join(dir.path, "data") });
  const [NORMAL, FULL] = [1, 2];
  const setting = async (db) => (await sql`select synchronous from pragma_synchronous`.execute(db)).rows[0].synchronous;
  const failing = database.withoutSync(async (db) => {
    await Bun.sleep(20);
    throw await setting(db);
  });
  await Bun.sleep(5);
  expect(await Promise.all([failing.catch((thrown) => thrown), setting(database.db)])).toEqual([NORMAL, FULL]);
});
