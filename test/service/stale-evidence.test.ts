import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { DATABASES, startService } from "../support/service.ts";

const answering = (output) => ({
  subject: { kind: "system" },
  dataset: { kind: "fixed", rows: [{ input: "q", expected: "yes", output }] },
  evaluators: ["contains"],
});

describe.each(DATABASES)("on %s", (database) => {
  test("an Idempotency-Key answers only for the Definition and baseline that its run had", async () => {
    await using service = await startService({ database });
    const gate = (name, body = {}) => service.gate(name, body, { headers: { "idempotency-key": name } });
    const uploadWith = (name, output) => {
      const form = new FormData();
      const spec = { ...answering(""), dataset: { kind: "file", path: "rows.jsonl" } };
      form.set("definition", new File([JSON.stringify({ kind: "evaluation", metadata: { name }, spec })], "a.json"));
      form.set("rows.jsonl", new File([JSON.stringify({ input: "q", expected: "yes", output })], "rows.jsonl"));
      return service.request("PUT", `/v1/evaluations/${name}`, form);
    };
    const recreate = (output) => async (name) => {
      await service.request("DELETE", `/v1/evaluations/${name}`);
      await uploadWith(name, output);
    };
    const changes = {
      definition: (name) => service.put(name, answering("no")),
      file: (name) => uploadWith(name, "no"),
      recreated: recreate("no"),
      restored: recreate("yes"),
      baseline: (name, run_id) => service.request("PUT", `/v1/evaluations/${name}/baseline`, { run_id }),
    };
    for (const [name, change] of Object.entries(changes)) {
      await uploadWith(name, "yes");
      const first = await gate(name);
      await uploadWith(name, "yes");
      expect([first.status, (await gate(name)).body.id]).toEqual([200, first.body.id]);
      await change(name, first.body.id);
      const { status, body } = await gate(name);
      expect([name, status, body.code]).toEqual([name, 409, "idempotency_key_reused"]);
    }
    await service.request("DELETE", "/v1/evaluations/baseline");
    expect((await gate("baseline")).status).toBe(404);
  });

  test("only an admin can run an older version, with a key or without", async () => {
    await using service = await startService({ database });
    const pipeline = { token: service.tokens.gate, headers: { "idempotency-key": "pinned" } };
    await service.put("g", answering("yes"));
    expect((await service.gate("g", { version: 1 }, pipeline)).status).toBe(200);
    await service.put("g", answering("no"));
    const { token } = pipeline;
    const replies = [
      await service.gate("g", { version: 1 }, pipeline),
      await service.gate("g", { version: 1 }, { token }),
      await service.post("/v1/evaluations/g/runs", { version: 1 }, { token }),
      await service.gate("g", { version: 2 }, { token }),
      await service.gate("g", { version: 1 }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 422, 200]);
  });

  test("a gate that finds its judge changed judges the cases again that it had from the cache", async () => {
    let judge = { model: "judge-1", score: 9 };
    using gateway = scriptedGateway(() => {
      const message = { content: JSON.stringify({ reasoning: "", score: judge.score }) };
      return Response.json({ model: judge.model, choices: [{ message, finish_reason: "stop" }] });
    });
    await using service = await startService({ database, env: gateway.env });
    const judged = (length) => ({
      subject: { kind: "system" },
      judge_model: "judge",
      dataset: { kind: "fixed", rows: Array.from({ length }, (_, id) => ({ id, input: `q${id}`, output: "a" })) },
      evaluators: ["tone"],
    });
    await service.put("judged", judged(150));
    expect((await service.gate("judged")).status).toBe(200);
    judge = { model: "judge-2", score: 0 };
    await service.put("judged", judged(151));
    const { body } = await service.gate("judged");
    expect(body.candidates[0].cases).toEqual({ total: 151, passed: 0, failed: 151, errored: 0 });
    expect(body.provenance.judgesChanged).toEqual(["judge"]);
  });
});

test.if(DATABASES.includes("postgres"))(
  "a queued run does not run a Definition uploaded in place of its own",
  async () => {
    await using service = await startService({ database: "postgres", args: ["--no-worker"] });
    await service.put("g", answering("no"));
    const id = await service.begin("g");
    await service.request("DELETE", "/v1/evaluations/g");
    await service.put("g", answering("yes"));
    await service.launch("worker");
    expect((await service.finished(id)).reasons[0].code).toBe("run_changed");
  },
);
