import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { DATABASES, startService, until } from "../support/service.ts";
import { live, never, recorded, sharedService } from "./fixtures.ts";

describe.each(DATABASES)("operations on %s", (database) => {
  const models = {
    leaks: ({ headers }) => `yes ${headers.authorization}`,
    refuses: ({ headers, text }) => failure(400, { message: `${text} ${headers.authorization}` }),
  };
  const shared = sharedService(database, { models });

  test("no key is stored, and the log holds no key, token or row text", async () => {
    const { service, gateway } = shared;
    for (const model of Object.keys(models)) {
      await service.put(model, live(model, 2));
      await service.cases((await service.gate(model)).body.id, "search=question");
    }
    await service.gate("leaks", { subject_version: "question 1" });
    const tables = await Promise.all(
      ["runs", "results"].map((table) => service.db.selectFrom(table).selectAll().execute()),
    );
    expect(JSON.stringify(tables)).toContain("yes Bearer [redacted]");
    expect(JSON.stringify(tables)).not.toContain(gateway.env.KONTINENT_API_KEY);
    await until(() => service.server.logs().filter(({ msg }) => msg === "run finished").length === 3);
    for (const text of [gateway.env.KONTINENT_API_KEY, service.tokens.admin, "question"]) {
      expect(service.server.log()).not.toContain(text);
    }
  });

  test("a run whose name holds a secret still finishes", async () => {
    const name = `of-${shared.gateway.env.KONTINENT_API_KEY}`;
    await shared.service.put(name, recorded(1));
    expect((await shared.service.gate(name, { timeout_ms: 10_000 })).status).toBe(200);
  });

  test("metrics count verdicts, requests and the queue", async () => {
    await shared.service.put("counted", recorded(1, 1));
    await shared.service.gate("counted");
    const { text } = await shared.service.get("/metrics");
    expect(text).toContain(
      'proofmark_runs_finished_total{evaluation="counted",trigger="gate",classification="regression"} 1',
    );
    expect(text).toContain('proofmark_runs_unfinished{trigger="gate",status="queued"} 0');
    expect(text).toMatch(
      /duration_seconds_count\{method="POST",route="\/v1\/evaluations\/:name\/gate",status="422"\} \d/,
    );
  });

  test("retention deletes old runs with their cases, and keeps the baseline", async () => {
    const { service } = shared;
    await service.put("aging", recorded(2500));
    const [old, baseline, fresh] = await Promise.all([1, 2, 3].map(async () => (await service.gate("aging")).body.id));
    await service.request("PUT", "/v1/evaluations/aging/baseline", { run_id: baseline });
    const created_at = Date.now() - 91 * 86_400_000;
    await service.db.updateTable("runs").set({ created_at }).where("id", "in", [old, baseline]).execute();
    await service.server.kill("SIGTERM");
    await service.start();
    await until(async () => (await service.get(`/v1/runs/${old}`)).status === 404);
    expect(await service.db.selectFrom("results").select("position").where("run_id", "=", old).execute()).toEqual([]);
    for (const id of [baseline, fresh]) expect(await service.cases(id)).toHaveLength(2500);
  });
});

describe("on one machine", () => {
  const shared = sharedService("sqlite");

  test("the OpenAPI document describes the gate, and all its references resolve", async () => {
    const { body, text } = await shared.service.get("/openapi.json");
    const gate = body.paths["/v1/evaluations/{name}/gate"].post;
    expect(Object.keys(gate.responses)).toEqual(["200", "400", "422", "503", "504", "default"]);
    expect(gate.parameters.map(({ name }) => name)).toEqual(["name", "Idempotency-Key"]);
    expect(Object.keys(body.components.schemas.RunRequest.properties)).toContain("subject_version");
    for (const [, name] of text.matchAll(/#\/components\/schemas\/(\w+)/g))
      expect(body.components.schemas).toHaveProperty(name);
  });

  test("the service listens on loopback, and its data is private", () => {
    expect(new URL(shared.service.url).hostname).toBe("127.0.0.1");
    expect(statSync(join(shared.service.dir.path, "data")).mode & 0o077).toBe(0);
  });

  test("what cannot work is refused at the start", async () => {
    const { service } = shared;
    service.dir.write("bad.yaml", "gatways: {}");
    const attempts = [
      [["serve", "--port", "0", "--data", "data"], /Another server/],
      [["serve", "--port", new URL(service.url).port, "--data", "other"], /Cannot listen/],
      [["serve", "--config", "bad.yaml"], /bad\.yaml:1: .*gateways/],
      [["serve", "--no-worker"], /needs --database/],
      [["serve", "--database", "mysql://me:hunter2-secret@db"], /must begin with postgres/],
      [["worker"], /needs --database/],
    ];
    for (const [args, message] of attempts) {
      const { exitCode, stderr } = await service.cli(...args);
      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
      expect(stderr).not.toContain("hunter2");
    }
  });

  test("a file that is no whole backup, a database in use and a misspelt folder are refused", async () => {
    const { service } = shared;
    const backup = async (...args) => /\[(\w+)\]/.exec((await service.cli("backup", ...args)).stderr)?.[1];
    expect(await backup("create", "good.db", "--data", "data")).toBeUndefined();
    const whole = await Bun.file(join(service.dir.path, "good.db")).bytes();
    for (const content of ["", "not a database", whole.subarray(0, whole.length / 2)]) {
      service.dir.write("bad.db", content);
      expect(await backup("restore", "bad.db", "--data", "new")).toBe("backup_unusable");
    }
    expect(await backup("restore", "good.db", "--data", "data")).toBe("conflict");
    expect(await backup("create", "good.db", "--data", "data")).toBe("file_exists");
    expect(await backup("create", "other.db", "--data", "dtaa")).toBe("cannot_start");
  });
});

test.each(DATABASES.map((from, index) => [from, DATABASES.at(-1 - index)]))(
  "a backup of a running service on %s is restored on %s, where its unfinished run goes on",
  async (from, to) => {
    let answers = false;
    using gateway = scriptedGateway(({ text }) => (answers || text.endsWith(" 0") ? "yes" : never()));
    await using source = await startService({ ownProcess: true, database: from, env: gateway.env });
    await Promise.all([source.put("done", recorded(700, 1)), source.put("going", live("m", 100))]);
    const done = (await source.gate("done")).body;
    const going = await source.begin("going");
    await until(async () => (await source.get(`/v1/runs/${going}`)).body.progress?.passed === 1);
    const file = join(source.dir.path, "backups/one.db");
    expect(await source.cli("backup", "create", file, ...source.storeFlags)).toMatchObject({ exitCode: 0 });
    const cases = await source.cases(done.id);
    await source.server.kill();

    answers = true;
    await using target = await startService({ ownProcess: true, database: to, env: gateway.env });
    await target.server.kill();
    await target.db.deleteFrom("tokens").execute();
    expect(await target.cli("backup", "restore", file, ...target.storeFlags)).toMatchObject({ exitCode: 0 });
    Object.assign(target.tokens, source.tokens);
    await target.start();
    expect((await target.get(`/v1/runs/${done.id}`)).body).toMatchObject(done);
    expect(await target.cases(done.id)).toEqual(cases);
    expect((await target.finished(going)).candidates[0].cases).toMatchObject({ total: 100, passed: 100 });
    expect((await target.gate("done")).status).toBe(422);
  },
);
