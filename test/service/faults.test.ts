import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { noPostgres, startPostgres } from "../support/postgres.ts";
import { CLI, definition, project } from "../support/project.ts";
import { DATABASES, startService, until } from "../support/service.ts";
import { codes, live, never, recorded, times } from "./fixtures.ts";

const CASES = 10_000;
const CONCURRENCY = 48;
const SPEC = live("m", CASES, { concurrency: CONCURRENCY, thresholds: { overall_score: 0.85 } });

/** A model that gets every tenth question wrong, and waits at a given call until the test has done its harm. */
function pausingGateway() {
  let pause = { at: Infinity };
  const gateway = scriptedGateway(async ({ text }, index) => {
    if (index >= pause.at) await pause.over.promise;
    return text.endsWith("7") ? "no" : "yes";
  });
  const stops = [];
  const advance = () => {
    pause.over?.resolve();
    pause = { at: stops.shift() ?? Infinity, over: Promise.withResolvers() };
  };
  return Object.assign(gateway, {
    /** Does each harm once that many calls have come. */
    async disturb(start, harms) {
      stops.push(...Object.keys(harms).map(Number));
      advance();
      const id = await start();
      for (const [calls, harm] of Object.entries(harms)) {
        await until(() => gateway.requests.length > calls, `call ${calls}`);
        await harm();
        advance();
      }
      return id;
    },
  });
}

/** The verdict is that of a local run over the answers that the model gives. */
async function expectUndisturbed(service, id) {
  const run = await service.finished(id);
  const rows = SPEC.dataset.rows.map((row) => JSON.stringify({ ...row, output: row.id.endsWith("7") ? "no" : "yes" }));
  service.dir.write("answers.jsonl", rows.join("\n"));
  service.dir.write("calm.yaml", definition({ ...SPEC, dataset: { kind: "file", path: "answers.jsonl" } }));
  const calm = (await service.dir.run("calm.yaml", "--recorded")).run;
  const decided = ({ classification, reasons, candidates: [{ cases, scores }] }) => ({
    classification,
    reasons,
    cases,
    scores,
  });
  expect(decided(run)).toEqual(decided(calm));
  expect(decided(run)).toMatchObject({ classification: "pass", cases: { total: CASES, passed: 9000, errored: 0 } });
  expect((await service.cases(id)).map((each) => each.id)).toEqual(SPEC.dataset.rows.map((row) => row.id));
}

test("on SQLite, a run survives kills and a deploy, repeating only the calls under way", async () => {
  using gateway = pausingGateway();
  await using service = await startService({ ownProcess: true, env: gateway.env });
  await service.put("big", SPEC);
  const restart = (signal) => () => service.server.kill(signal).then(service.start);
  const harms = { 2000: restart("SIGKILL"), 5000: restart("SIGTERM"), 8000: restart("SIGKILL") };
  await expectUndisturbed(service, await gateway.disturb(() => service.begin("big"), harms));
  expect(gateway.requests.length).toBeLessThanOrEqual(CASES + 3 * CONCURRENCY);
}, 180_000);

test.skipIf(noPostgres)(
  "on PostgreSQL, a run survives the killing of both workers, the API and the database",
  async () => {
    using gateway = pausingGateway();
    await using service = await startService({ database: "postgres", env: gateway.env, args: ["--no-worker"] });
    const workers = await Promise.all([service.launch("worker"), service.launch("worker")]);
    await service.put("big", SPEC);
    const replace = (worker) => () => worker.kill().then(() => service.launch("worker"));
    const id = await gateway.disturb(() => service.begin("big"), {
      1000: replace(workers[0]),
      2000: () => service.server.kill().then(service.start),
      3000: () => service.cluster.stop().then(service.cluster.start),
      4000: replace(workers[1]),
    });
    await expectUndisturbed(service, id);
    expect(gateway.requests.length).toBeLessThanOrEqual(CASES + 2 * CONCURRENCY);
  },
  180_000,
);

describe.each(DATABASES)("a deploy on %s", (database) => {
  test("fails the waiting gate, whose key then joins the same run on the next server", async () => {
    let answers = false;
    using gateway = scriptedGateway(({ text }) => (answers || text.endsWith("0") ? "yes" : never()));
    await using service = await startService({ ownProcess: true, database, env: gateway.env });
    await service.put("suite", live("m", 2));
    const keyed = { headers: { "idempotency-key": "deploy" } };
    const waiting = service.gate("suite", {}, keyed);
    await until(
      async () =>
        gateway.requests.length === 2 && (await service.db.selectFrom("results").selectAll().executeTakeFirst()),
    );
    expect(await service.server.kill("SIGTERM")).toBe(0);
    const cut = await waiting;
    expect([cut.status, cut.body.verdict, codes(cut.body)]).toEqual([503, "fail", ["shutting_down"]]);
    answers = true;
    await service.start();
    expect(await service.gate("suite", {}, keyed)).toMatchObject({ status: 200, body: { id: cut.body.id } });
    expect(gateway.requests).toHaveLength(3);
  });
});

test("a gate that is nearly done gets its verdict from a server that is stopping", async () => {
  const answer = Promise.withResolvers();
  using gateway = scriptedGateway(() => answer.promise);
  await using service = await startService({ ownProcess: true, env: gateway.env });
  await service.put("suite", live("m", 1));
  const waiting = service.gate("suite");
  await until(() => gateway.requests.length === 1);
  const exited = service.server.kill("SIGTERM");
  await until(() => service.server.log().includes('"stopping"'));
  answer.resolve("yes");
  expect([(await waiting).status, await exited]).toEqual([200, 0]);
});

test.skipIf(noPostgres)("processes that start together on an empty database all come up", async () => {
  await using cluster = await startPostgres();
  using dir = project();
  const database = await cluster.createDatabase();
  const greetings = times(4, async () => {
    await using worker = dir.spawn([CLI, "worker", "--database", database]);
    const { value } = await worker.stdout.getReader().read();
    return value ? Buffer.from(value).toString() : await worker.stderr.text();
  });
  expect(await Promise.all(greetings)).toEqual(times(4, () => "The Proofmark worker is ready\n"));
});

test("a run whose subject changed during a restart is not stitched together", async () => {
  using gateway = scriptedGateway(never);
  const config = (template) => `subjects:\n  support: { kind: prompt, model: m, template: ${template} }\n`;
  await using service = await startService({
    ownProcess: true,
    env: gateway.env,
    files: { "proofmark.yaml": config("One") },
  });
  await service.put("suite", live("", 1, { subject: { kind: "prompt", ref: "support" } }));
  const id = await service.begin("suite");
  await until(() => gateway.requests.length === 1);
  await service.server.kill();
  service.dir.write("proofmark.yaml", config("Two"));
  await service.start();
  expect(codes(await service.finished(id))).toEqual(["run_changed"]);
});

test("a run that keeps killing its worker is given up", async () => {
  using gateway = scriptedGateway(never);
  await using service = await startService({ ownProcess: true, env: gateway.env });
  await service.put("suite", live("m", 1));
  const id = await service.begin("suite");
  await until(() => gateway.requests.length === 1);
  await service.server.kill();
  await service.db.updateTable("jobs").set({ attempts: 10 }).execute();
  await service.start();
  expect(await service.finished(id)).toMatchObject({
    classification: "harness_error",
    reasons: [{ code: "worker_lost" }],
  });
});

describe.skipIf(noPostgres)("the gate fails closed", () => {
  test("with no worker, and a worker that comes later cannot turn that into a pass", async () => {
    await using service = await startService({ database: "postgres", args: ["--no-worker"] });
    await service.put("suite", recorded(1));
    const { status, body } = await service.gate("suite", { timeout_ms: 100 });
    expect([status, codes(body)]).toEqual([504, ["gate_timeout"]]);
    await service.launch("worker");
    expect((await service.gate("suite")).status).toBe(200);
    expect((await service.get(`/v1/runs/${body.id}`)).body.verdict).toBe("fail");
  });

  test("in a database outage, and works again after it", async () => {
    const answer = Promise.withResolvers();
    using gateway = scriptedGateway(() => answer.promise);
    await using service = await startService({ ownProcess: true, database: "postgres", env: gateway.env });
    await service.put("suite", live("m", 1));
    const waiting = service.gate("suite");
    await until(() => gateway.requests.length === 1);
    await service.cluster.stop();
    answer.resolve("yes");
    expect((await service.gate("suite")).body).toMatchObject({ status: 503, code: "database_unavailable" });
    expect([(await service.get("/healthz")).status, (await service.get("/readyz")).status]).toEqual([200, 503]);
    const { status, body } = await waiting;
    expect([status, body.verdict, codes(body)]).toEqual([503, "fail", ["database_unavailable"]]);
    await service.cluster.start();
    expect((await service.gate("suite")).status).toBe(200);
  });
});
