import { describe, expect, test } from "bun:test";
import { DATABASES, until } from "../support/service.ts";
import { codes, recorded, sharedService, times } from "./fixtures.ts";

/** An operator's check that does what the row's output says. With "once", only the first time that it sees that output. */
const CHECK = `import { existsSync, writeFileSync } from "node:fs";
export default ({ output }) => {
  const marker = new URL(output, import.meta.url);
  if (output.endsWith("once") && existsSync(marker)) return false;
  writeFileSync(marker, "");
  if (output.startsWith("exit")) process.exit(0);
  while (output.startsWith("spin"));
  return true;
};`;

const files = { "proofmark.yaml": "evaluators: { obey: { module: obey.mjs } }", "obey.mjs": CHECK };

const obeying = (output) =>
  recorded(1, 0, {
    dataset: { kind: "fixed", rows: [{ input: "q", output }] },
    evaluators: [{ kind: "custom", params: { ref: "obey" } }],
  });

/** Only uploaded data: each check expands a schema into tens of thousands of references, within its time limit. */
function heavySpec() {
  const level = (n) => ({ allOf: times(2, () => ({ $ref: `#/$defs/d${n}` })) });
  const $defs = { d0: { type: "string" }, ...Object.fromEntries(times(16, (n) => [`d${n + 1}`, level(n)])) };
  return recorded(1, 0, {
    dataset: { kind: "fixed", rows: times(5000, (n) => ({ input: `q${n}`, output: '"text"' })) },
    evaluators: times(50, () => ({ kind: "matches_schema", params: { schema: { $defs, $ref: "#/$defs/d16" } } })),
  });
}

describe.each(DATABASES)("threads on %s", (database) => {
  const shared = sharedService(database, { files, ownProcess: true });

  test("the API and other gates answer while an uploaded run keeps its thread busy", async () => {
    const { service } = shared;
    await Promise.all([service.put("heavy", heavySpec()), service.put("light", recorded(3))]);
    const id = await service.begin("heavy");
    const status = async () => (await service.get(`/v1/runs/${id}`)).body.status;
    await until(async () => (await status()) === "running");
    const waits = [];
    for (let count = 0; count < 21; count++) {
      const started = performance.now();
      expect((await service.get("/healthz")).status).toBe(200);
      waits.push(performance.now() - started);
    }
    expect(waits.sort((a, b) => a - b)[10]).toBeLessThan(100);
    expect((await service.gate("light")).status).toBe(200);
    expect(await status()).toBe("running");
    await service.post(`/v1/runs/${id}/cancel`);
    expect(codes(await service.finished(id))).toEqual(["interrupted"]);
  });

  test("a check that never returns times its gate out, and holds up neither the API nor later gates", async () => {
    const { service } = shared;
    await Promise.all([service.put("spin", obeying("spin")), service.put("next", recorded(3))]);
    const hanging = service.gate("spin", { timeout_ms: 4000 });
    await until(() => service.dir.exists("spin"));
    expect([(await service.get("/healthz")).status, (await service.get("/readyz")).status]).toEqual([200, 200]);
    await service.put("meanwhile", recorded(1));
    const next = service.gate("next");
    const { status, body } = await hanging;
    expect([status, codes(body)]).toEqual([504, ["gate_timeout"]]);
    expect((await next).status).toBe(200);
    expect((await service.get(`/v1/runs/${body.id}`)).body.verdict).toBe("fail");
    expect(service.server.logs()).toContainEqual(expect.objectContaining({ msg: "thread hung", thread: "gate" }));
  });

  test("a job whose thread exits runs again, and is decided by its checks", async () => {
    const { service } = shared;
    await service.put("once", obeying("exit-once"));
    expect(await service.gate("once")).toMatchObject({ status: 422, body: { classification: "regression" } });
  });

  test("a job that always ends its thread never passes, and moves to a thread of its own", async () => {
    const { service } = shared;
    await service.put("always", obeying("exit"));
    const id = await service.begin("always");
    await until(() => service.server.logs().some(({ thread }) => thread === `job ${id}`));
    await service.post(`/v1/runs/${id}/cancel`);
    expect(await service.finished(id)).toMatchObject({ verdict: "fail", classification: "harness_error" });
  });
});
