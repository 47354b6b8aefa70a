import { expect, test } from "bun:test";
import { completion, failure, scriptedGateway } from "../../support/gateway.ts";
import { definition, project, scoreOf } from "../../support/project.ts";
import { shown } from "./support.ts";

const RUBRIC = { kind: "rubric", params: { criteria: "Names the right river." } };
const ROW = { id: "river", input: "Which river?", context: "The Seine is in Paris.", output: "The Rhine." };
const CONFIG = "calls: { retries: 0 }\nmodels: { judge: { eur_per_million: { input: 1, output: 1 } } }\n";

const suite = (evaluator, rows = [ROW], more = {}) =>
  definition({
    subject: { kind: "system" },
    judge_model: "judge",
    dataset: { kind: "fixed", rows },
    evaluators: [evaluator],
    ...more,
  });

async function judged(handler, ...spec) {
  using gateway = scriptedGateway(handler);
  using dir = project({ "eval.yaml": suite(...spec), "proofmark.yaml": CONFIG }, gateway.env);
  return { ...(await dir.run("eval.yaml")), requests: gateway.requests };
}

function expectErrored({ exitCode, run, cases }, verdict = [3, "harness_error"]) {
  expect([exitCode, run.classification]).toEqual(verdict);
  expect(cases).toMatchObject([{ status: "errored", score: null }]);
}

test.each([
  ['{"reasoning":"names the wrong river"}'],
  ["I would give this 9 out of 10."],
  ['{"reasoning":"great","score":14}'],
  ['{"reasoning":"great","score":0.9}'],
  ['{"reasoning":"great","score":null}'],
])("the reply %s is asked for once more, and is then an error", async (reply) => {
  const result = await judged(() => reply, RUBRIC);
  expectErrored(result);
  expect(result.requests).toHaveLength(2);
});

test("a fenced reply counts as a bare one, and the run records its judge", async () => {
  const { exitCode, cases, run } = await judged(() => '```json\n{"reasoning":"wrong","score":2}\n```', RUBRIC);
  expect(exitCode).toBe(1);
  expect(scoreOf(cases[0], "rubric")).toMatchObject({ value: 0.2, passed: false, comment: "wrong" });
  expect(run.provenance).toMatchObject({ judgeModel: "judge", rubricVersion: expect.any(String) });
});

test("a reply that is cut off names the token cap, and its tokens are counted", async () => {
  const result = await judged(() => completion('{"reasoning":"The', { finish_reason: "length" }), RUBRIC);
  expectErrored(result, [2, "config_error"]);
  expect(result.cases[0].error.message).toContain("token cap");
  expect(result.run.candidates[0].spend.judge.eur).toBeCloseTo((result.requests.length * 120) / 1e6, 12);
});

test("claims left without a verdict are an error, not full marks", async () => {
  const claims = ["It is the Rhine.", "It is in Paris."];
  expectErrored(await judged((request) => (shown(request).answer ? { claims } : { verdicts: [] }), "faithfulness"));
});

test("negation inverts a verdict, but not an outage", async () => {
  const negated = { ...RUBRIC, not: true };
  expectErrored(await judged(() => failure(503), negated));
  expect((await judged(() => ({ reasoning: "wrong", score: 1 }), negated)).exitCode).toBe(0);
});

test("a verdict is cached until the tool calls or the rubric change", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "fine", score: 9 }));
  using dir = project({}, gateway.env);
  const callsAfter = async (rubric, tool) => {
    const row = { ...ROW, output: { final_text: "Done.", tool_calls: [{ name: tool, arguments: {} }] } };
    dir.write("rubric.md", rubric);
    dir.write("eval.yaml", suite({ kind: "rubric", params: { rubric_ref: "rubric.md" } }, [row]));
    expect((await dir.run("eval.yaml")).exitCode).toBe(0);
    return gateway.requests.length;
  };
  expect(await callsAfter("Careful.", "lookup")).toBe(1);
  expect(await callsAfter("Careful.", "lookup")).toBe(1);
  expect(await callsAfter("Careful.", "delete")).toBe(2);
  expect(await callsAfter("Quick.", "delete")).toBe(3);
});

test("text that looks like a template reaches the judge byte for byte", async () => {
  const text = `{{ 2+3 }} \${x} $& <b>&amp;`;
  const { requests } = await judged(() => ({ reasoning: "", score: 9 }), RUBRIC, [{ input: text, output: text }]);
  expect(shown(requests[0])).toEqual({ user: text, answer: text });
});

test("a judge without a model is a config error before any call", async () => {
  const { exitCode, run, requests } = await judged(() => "unused", RUBRIC, [ROW], { judge_model: undefined });
  expect([exitCode, run.reasons[0].code, requests]).toEqual([2, "judge_model_missing", []]);
});

test("pairwise asks nothing about the baseline itself, and fails a candidate that loses to it", async () => {
  const rows = ["old", "new"].map((model) => ({ ...ROW, model, output: `${model} answer` }));
  const prefersOld = (request) => ({ reasoning: "", winner: shown(request).answer_A === "old answer" ? "A" : "B" });
  const entry = { kind: "pairwise", params: { against: "baseline", must_win: true } };
  const { run, requests } = await judged(prefersOld, entry, rows.toReversed(), { baseline: "old" });
  const outcomes = Object.fromEntries(run.candidates.map(({ name, classification }) => [name, classification]));
  expect(outcomes).toEqual({ old: "pass", new: "regression" });
  expect(requests).toHaveLength(2);
});
