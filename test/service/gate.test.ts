import { describe, expect, test } from "bun:test";
import { CALL_ERRORS } from "../../src/core/error-codes/calls.ts";
import { explainForApi } from "../../src/service/remedies.ts";
import { failure } from "../support/gateway.ts";
import { definition } from "../support/project.ts";
import { DATABASES, until } from "../support/service.ts";
import { codes, live, never, recorded, sharedService, times } from "./fixtures.ts";

const models = {
  down: () => failure(503),
  unpaid: () => failure(401, { code: "invalid_api_key" }),
  silent: never,
  half: ({ text }) => (/[02468]$/.test(text) ? "yes" : never()),
};

describe.each(DATABASES)("the gate on %s", (database) => {
  const shared = sharedService(database, { models, files: { "proofmark.yaml": "calls: { retries: 0 }" } });

  test.each([
    [200, "pass", live("good", 3)],
    [422, "regression", recorded(3, 1)],
    [400, "config_error", live("unpaid", 3)],
    [503, "harness_error", live("down", 3)],
  ])("answers %d for %s", async (status, classification, spec) => {
    await shared.service.put(classification, spec);
    const { body, ...reply } = await shared.service.post(`/v1/evaluations/${classification}/gate`);
    expect([reply.status, body.classification, body.format]).toEqual([status, classification, 1]);
    expect((await shared.service.get(reply.headers.get("location"))).body).toMatchObject(body);
  });

  test("gives the verdict and the cases of a local run", async () => {
    const { service } = shared;
    const spec = recorded(40, 9, { thresholds: { overall_score: 0.8 }, metrics: [{ kind: "pass_rate", min: 0.5 }] });
    service.dir.write("same.yaml", definition(spec, "same"));
    const local = await service.dir.run("same.yaml");
    await service.put("same", spec);
    const { body } = await service.gate("same");
    expect([body.classification, body.reasons, body.candidates]).toEqual([
      "regression",
      local.run.reasons,
      local.run.candidates,
    ]);
    const byId = (cases) => Object.groupBy(cases, ({ id }) => id);
    expect(byId(await service.cases(body.id))).toEqual(byId(local.cases));
  });

  test("a timeout is a 504 that keeps the finished cases and errors the rest", async () => {
    await shared.service.put("half", live("half", 10));
    const { status, body } = await shared.service.gate("half", { timeout_ms: 3000 });
    expect([status, body.verdict, codes(body)]).toEqual([504, "fail", ["gate_timeout"]]);
    expect(body.candidates[0].cases).toEqual({ total: 10, passed: 5, failed: 0, errored: 5 });
  });

  test("a misspelt field is refused, so the default version is never gated in its place", async () => {
    await shared.service.put("strict", recorded(1));
    const { body } = await shared.service.gate("strict", { subjectVersion: "v2" });
    expect(body).toMatchObject({
      status: 400,
      code: "unknown_key",
      detail: expect.stringContaining("subject_version"),
    });
    for (const sent of ["{", "[]", "null", { timeout_ms: 0 }, { timeout_ms: 1e12 }, { subject_version: "v2" }]) {
      expect([sent, (await shared.service.gate("strict", sent)).status]).toEqual([sent, 400]);
    }
  });

  test("a version is never lost or changed on its way, and null is no value", async () => {
    const { service } = shared;
    await service.put("versioned", live("m", 1, { subject: { kind: "model", ref: "m-{version}", version: "1.1" } }));
    for (const [path, body] of [
      ["gate?subject_version=2"],
      ["runs?subject_version=2"],
      ["gate", '{"subject_version": 1.10}'],
      ["gate", '{"subject_version": ""}'],
    ]) {
      expect([path, body, (await service.post(`/v1/evaluations/versioned/${path}`, body)).status]).toEqual([
        path,
        body,
        400,
      ]);
    }
    expect((await service.gate("versioned", { subject_version: 7 })).body.candidates[0].model).toBe("m-7");
    expect((await service.gate("versioned", { subject_version: null, timeout_ms: null })).status).toBe(200);
  });

  test("no answer points to a flag of a local run", async () => {
    const { service } = shared;
    const dataset = { kind: "fixed", rows: [{ input: "q", expected: "yes", output: "yes" }] };
    await service.put("flags", live("down", 1, { dataset }));
    const { body } = await service.gate("flags");
    const refused = await service.request("PUT", "/v1/evaluations/flags/baseline", { run_id: body.id });
    expect([codes(body), body.notes.length, refused.status]).toEqual([["gateway_error"], 1, 400]);
    expect(JSON.stringify([body, await service.cases(body.id), refused.body])).not.toContain(" --");
    for (const { hint = "", remedy } of Object.values(CALL_ERRORS)) {
      expect(explainForApi({ message: hint, remedy })).not.toContain("--");
    }
  });

  test("requests with one Idempotency-Key share one run", async () => {
    const { service, gateway } = shared;
    await service.put("once", live("counted", 2));
    const keyed = (key, token) => ({ headers: { "idempotency-key": key }, token });
    const replies = await Promise.all(times(5, () => service.gate("once", {}, keyed("a"))));
    replies.push(await service.gate("once", {}, keyed("a")));
    expect(new Set(replies.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect(gateway.requests.filter(({ model }) => model === "counted")).toHaveLength(2);
    const changed = await service.gate("once", { subject_version: "v2" }, keyed("a"));
    expect(changed.body).toMatchObject({ status: 409, code: "idempotency_key_reused" });
    const others = [keyed("a", service.tokens.gate), keyed(""), keyed("")];
    for (const options of others) replies.push(await service.gate("once", {}, options));
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(4);
  });

  test("50 simultaneous gates each get their own verdict", async () => {
    await Promise.all([shared.service.put("even", recorded(100)), shared.service.put("odd", recorded(100, 1))]);
    const replies = await Promise.all(times(50, (n) => shared.service.gate(n % 2 ? "odd" : "even")));
    const outcomes = replies.map(({ status, body }) => [status, body.candidates[0].cases.passed]);
    expect(outcomes).toEqual(times(50, (n) => (n % 2 ? [422, 99] : [200, 100])));
  });

  test("it is answered while background work asks for every slot and socket", async () => {
    const { service } = shared;
    await Promise.all([
      service.put("stuck", live("silent", 300, { concurrency: 300 })),
      service.put("quick", live("good", 1)),
    ]);
    const ids = await Promise.all(times(6, () => service.begin("stuck")));
    await until(() => shared.gateway.requests.filter(({ model }) => model === "silent").length >= 192);
    expect((await service.gate("quick")).status).toBe(200);
    for (const id of ids) await service.post(`/v1/runs/${id}/cancel`);
    for (const id of ids) expect(codes(await service.finished(id))).toEqual(["interrupted"]);
  });

  test("a regression gate compares with the accepted run", async () => {
    const { service } = shared;
    const publish = (wrong) =>
      service.put("base", recorded(60, wrong, { thresholds: { regression: { max_drop: 0.1 } } }));
    const accept = (run_id) => service.request("PUT", "/v1/evaluations/base/baseline", { run_id });
    await publish(5);
    const refused = await service.gate("base");
    expect([refused.status, codes(refused.body)]).toEqual([400, ["baseline_missing"]]);
    expect((await accept(refused.body.id)).body.code).toBe("run_not_acceptable");
    const first = await service.gate("base", { without_baseline: true });
    expect(first.status).toBe(400);
    expect((await accept(first.body.id)).status).toBe(200);
    expect((await service.get("/v1/evaluations/base/baseline")).body.run_id).toBe(first.body.id);
    expect((await service.gate("base")).status).toBe(200);
    await publish(30);
    expect(await service.gate("base")).toMatchObject({ status: 422, body: { classification: "regression" } });
    await publish(8);
    expect(await service.gate("base")).toMatchObject({ status: 422, body: { classification: "inconclusive" } });
    await service.request("DELETE", "/v1/evaluations/base/baseline");
    expect(codes((await service.gate("base")).body)).toEqual(["baseline_missing"]);
  });
});

describe("a long gate", () => {
  const shared = sharedService("sqlite", {
    ownProcess: true,
    models: { slow: () => Bun.sleep(14_000).then(() => "yes") },
  });

  test("is answered although its connection was silent for long", async () => {
    await shared.service.put("long", live("slow", 1));
    expect((await shared.service.post("/v1/evaluations/long/gate")).status).toBe(200);
  });
});
