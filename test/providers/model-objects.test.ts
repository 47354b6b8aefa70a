import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { project, ROOT, scoreOf } from "../support/project.ts";
import { anthropic } from "./dialects/anthropic.ts";
import { KEY, providerServer } from "./server.ts";

const VERDICT = JSON.stringify({ reasoning: "Right.", score: 9 });

/** A project whose eval file has a real model of the AI SDK in `claude`, and can make small ones with `model`. */
function suite(config, url = "http://127.0.0.1:1") {
  const dir = project({
    "suite.eval.ts": `
      import { createAnthropic } from "@ai-sdk/anthropic";
      import { contains, defineEval, firstTokenPercentile, rubric } from "proofmark";
      const claude = createAnthropic({ baseURL: "${url}/v1", apiKey: "${KEY}" })("claude-sonnet-4-5");
      const model = (specificationVersion, doGenerate) => ({ specificationVersion, provider: "own", modelId: "m", doGenerate });
      const saying = (text, finishReason = "stop") => async () =>
        ({ content: [{ type: "text", text }], finishReason, usage: { inputTokens: 9, outputTokens: 1, totalTokens: 12 }, warnings: [] });
      export default defineEval({ name: "suite", cases: [{ input: "Capital?", expected: "Paris" }], evaluators: [contains()], ${config} });`,
  });
  symlinkSync(join(ROOT, "node_modules/@ai-sdk"), join(dir.path, "node_modules/@ai-sdk"));
  return dir;
}

test.concurrent("a model object is a subject with tools, and a judge, under our retries and prices", async () => {
  let calls = 0;
  using server = providerServer(anthropic, ({ wantsJson, results }) => {
    if (calls++ === 0) return { error: "overloaded" };
    if (wantsJson) return { text: VERDICT };
    return results.length > 0 ? { text: results[0] } : { call: { name: "lookup", args: {} } };
  });
  using dir = suite(
    `subject: { kind: "model", model: claude, tools: [{ name: "lookup", result: "Paris" }], params: { provider_options: { anthropic: { metadata: { userId: "tester" } } } } },
     judgeModel: claude, evaluators: [contains(), rubric({ criteria: "Correct." })], runEvaluators: [firstTokenPercentile(50, 60000)]`,
    server.url,
  );
  const { exitCode, run, cases } = await dir.run();
  expect([exitCode, run.candidates[0].name]).toEqual([0, "anthropic.messages/claude-sonnet-4-5"]);
  expect(cases[0].transcript).toMatchObject({
    finalText: "Paris",
    steps: 2,
    usage: { inputTokens: 2000 },
    firstTokenMs: expect.any(Number),
  });
  expect(cases[0].transcript.costEur).toBeGreaterThan(0);
  expect(scoreOf(cases[0], "rubric").value).toBe(0.9);
  expect(server.requests[0].body.metadata).toEqual({ user_id: "tester" });
  // The object's settings are hidden from us, so its verdicts are not cached.
  expect((await dir.run()).run.candidates[0].spend.judge.calls).toBe(1);
});

test.concurrent("objects with one id are separate candidates, also with an older interface", async () => {
  using dir = suite(`subject: { kind: "model" },
    candidates: [model("v2", saying("Paris")), model("v2", saying("Paris", "length")), model("v2", saying("Paris", "other")), { name: "wrong", model: model("v3", saying("Rome", { unified: "stop" })) }]`);
  const { cases } = await dir.run();
  expect(Object.fromEntries(cases.map(({ candidate, status }) => [candidate, status]))).toEqual({
    "own/m": "passed",
    "own/m#2": "failed",
    "own/m#3": "failed",
    wrong: "failed",
  });
  expect(cases[0].transcript.usage).toEqual({ inputTokens: 9, outputTokens: 3 });
});

test.concurrent("the input of Anthropic's model for AI SDK 5 includes its cache", async () => {
  using dir = suite(`subject: { ...model("v2", async () => ({
    ...(await saying("Paris")()),
    usage: { inputTokens: 300, cachedInputTokens: 600, outputTokens: 50, totalTokens: 350 },
    providerMetadata: { anthropic: { cacheCreationInputTokens: 100 } },
  })), provider: "anthropic.messages" }`);
  const usage = { inputTokens: 1000, cachedInputTokens: 600, outputTokens: 50 };
  expect((await dir.run()).cases[0].transcript.usage).toMatchObject(usage);
});

test.concurrent.each([
  ["quota_spent", "subject: claude"],
  ["parameter_refused", `subject: { kind: "model", model: claude, params: { thinking: {} } }`],
  ["invalid_candidate", `agent: () => "Paris", candidates: [claude]`],
  ["invalid_value", `subject: model("v1", saying("Paris"))`],
])("%s stops the run", async (code, config) => {
  using server = providerServer(anthropic, () => ({ error: "quota_spent" }));
  using dir = suite(config, server.url);
  const { exitCode, run } = await dir.run();
  expect([exitCode, run.reasons[0].code]).toEqual([2, code]);
});

test.concurrent.each([
  ["gateway_timeout", "() => new Promise(() => {})"],
  ["gateway_error", `async () => { throw new Error("Broken.") }`],
])("an object that hangs or throws errors its case: %s", async (code, generate) => {
  using dir = suite(`subject: model("v4", ${generate})`);
  dir.write("proofmark.yaml", "calls: { timeout_ms: 500, retries: 0 }");
  expect((await dir.run()).cases).toMatchObject([{ status: "errored", error: { code } }]);
});
