import { expect, test } from "bun:test";
import { completion, failure, scriptedGateway } from "../support/gateway.ts";
import { definition, project } from "../support/project.ts";

const suiteOf = (count, evaluators = ["contains"]) =>
  definition({
    subject: { kind: "model", ref: "m" },
    judge_model: "judge",
    dataset: { kind: "fixed", rows: Array.from({ length: count }, (_, id) => ({ input: `q${id}`, expected: "ok" })) },
    evaluators,
  });

test.concurrent.each([1, 5, 200])(
  "with no retries, a constant 429 is asked once for each of %d cases",
  async (count) => {
    using gateway = scriptedGateway(() => failure(429));
    using dir = project({ "a.eval.yaml": suiteOf(count), "proofmark.yaml": "calls: { retries: 0 }" }, gateway.env);
    const { exitCode, run } = await dir.run();
    const asked = gateway.requests.map(({ text }) => text);
    expect(asked).toEqual([...new Set(asked)]);
    expect(exitCode).toBe(3);
    for (const { code } of run.reasons) expect(code).toMatch(/throttl/);
  },
);

test.concurrent("a request that is rejected for what it is makes a config error, and the other cases run", async () => {
  using gateway = scriptedGateway(({ text }) => (text === "q0" ? failure(400, { message: "Some new wording" }) : "ok"));
  using dir = project({ "a.eval.yaml": suiteOf(3) }, gateway.env);
  const { exitCode, run } = await dir.run("--concurrency", "1");
  expect([exitCode, run.reasons[0].code]).toEqual([2, "request_rejected"]);
  expect(run.candidates[0].cases).toMatchObject({ passed: 2, errored: 1 });
});

test.concurrent("a judge that always runs into its token cap makes a config error", async () => {
  using gateway = scriptedGateway(({ model }) => (model === "m" ? "ok" : completion("{", { finish_reason: "length" })));
  using dir = project({ "a.eval.yaml": suiteOf(1, ["tone"]) }, gateway.env);
  const { exitCode, run } = await dir.run();
  expect([exitCode, run.reasons[0].code]).toEqual([2, "reply_cut_off"]);
});
