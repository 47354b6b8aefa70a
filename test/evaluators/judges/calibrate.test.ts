import { expect, test } from "bun:test";
import { failure, scriptedGateway } from "../../support/gateway.ts";
import { definition, jsonl, project } from "../../support/project.ts";
import { noShared, sharedRows, sharedText } from "../../support/shared.ts";
import { shown } from "./support.ts";

const QUALITY = { name: "quality", kind: "rubric", params: { criteria: "Good." } };
const CONFIG = "calls: { retries: 0 }\nmodels: { judge: { eur_per_million: { input: 1, output: 1 } } }\n";

/** Each row's output is the score that the judge gives it, or "down". */
const rowsOf = (...pairs) =>
  pairs.map(([label, score], at) => ({ id: `r${at}`, input: `q${at}`, output: `${score}`, label }));
const echo = (request) =>
  shown(request).answer === "down" ? failure(500) : { reasoning: "so I think", score: Number(shown(request).answer) };

const MIXED = rowsOf(
  ["pass", 9],
  ["pass", 8],
  ["pass", 8],
  ["pass", 2],
  ["fail", 7],
  ["fail", 6],
  ["fail", 1],
  ["fail", 0],
);

async function calibrate(rows, flags = [], { evaluators = [QUALITY], handler = echo, files = {}, text = false } = {}) {
  using gateway = scriptedGateway(handler);
  const dataset = { kind: "file", path: "rows.jsonl" };
  const suite = definition({ subject: { kind: "model", ref: "live" }, judge_model: "judge", dataset, evaluators });
  using dir = project(
    { "eval.yaml": suite, "rows.jsonl": jsonl(rows), "proofmark.yaml": CONFIG, ...files },
    gateway.env,
  );
  const result = await dir.cli("calibrate", "eval.yaml", ...(text ? [] : ["--json"]), ...flags);
  const report = text || !result.stdout ? undefined : JSON.parse(result.stdout);
  return { ...result, report, judge: report?.judges[0], requests: gateway.requests };
}

test("reports agreement, the best pass mark, the worst disagreements and the cost", async () => {
  const { exitCode, report, judge, requests } = await calibrate([...MIXED, { input: "later", output: "5" }]);
  expect(exitCode).toBe(0);
  expect(report.labels).toMatchObject({ passed: 4, failed: 4, unlabelled: 1 });
  expect(judge).toMatchObject({ model: "judge", agreement: 0.625, kappa: 0.25, sensitivity: 0.75, specificity: 0.5 });
  expect(judge.best).toEqual({ minScore: 8, kappa: 0.75 });
  expect(judge.disagreements.map(({ id }) => id)).toEqual(["r3", "r4", "r5"]);
  expect(judge.spend.eur).toBeCloseTo((8 * 120) / 1e6, 12);
  expect(requests.map(({ model }) => model)).toEqual(Array(8).fill("judge"));
});

test("compares judge models in one table, and gates each on kappa", async () => {
  const handler = (request) => (request.model === "lenient" ? { reasoning: "fine", score: 10 } : echo(request));
  const evaluators = [{ ...QUALITY, params: { criteria: "Good.", model: "pinned" } }];
  const flags = ["--judge-model", "judge", "--judge-model", "lenient", "--min-kappa", "0.25"];
  const { exitCode, stdout } = await calibrate(MIXED, flags, { handler, evaluators, text: true });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/\| judge +\| 8\/8 +\| 62.5% .*\| 0.250 .*€0.00096/);
  expect(stdout).toMatch(/\| lenient +\| 8\/8 +\| 50% .*\| 0.000 .*unknown/);
  expect(stdout).toContain("judge: kappa 0.250 meets 0.25");
  expect(stdout).toContain("lenient: kappa 0.000 is under 0.25");
});

test("the table leaves out the columns that are unknown for every judge", async () => {
  const { stdout } = await calibrate(rowsOf(["pass", 9]), ["--judge-model", "unpriced"], { text: true });
  expect(stdout).toContain("| sensitivity");
  expect(stdout).not.toMatch(/\| (specificity|cost)/);
});

test("a judge's error is no agreement, and sets the gate aside unless it is missed anyway", async () => {
  const agreeing = await calibrate(rowsOf(["pass", 9], ["fail", 1], ["fail", "down"]), ["--min-kappa", "0.5"]);
  expect(agreeing.exitCode).toBe(3);
  expect(agreeing.judge).toMatchObject({ judged: 2, errored: 1, trueNegatives: 1 });
  const hopeless = await calibrate(rowsOf(["pass", 1], ["fail", 9], ["fail", "down"]), ["--min-kappa", "0.5"]);
  expect(hopeless.exitCode).toBe(1);
});

test.each([
  [["Yes", " FAIL "], [], 1],
  [[true, false], [], 1],
  [[1, 0], [], 1],
  [[6, "5,5"], [], 1],
  [[10, 1], [], 1],
  [[9, 7], ["--label-pass", "8"], 1],
  [[1, 9], [], 0],
])("reads the labels %j %j", async ([first, second], flags, agreement) => {
  expect((await calibrate(rowsOf([first, 9], [second, 2]), flags)).judge.agreement).toBe(agreement);
});

test("the best pass mark of a negated judge is on the judge's own scale", async () => {
  const { judge } = await calibrate(rowsOf(["pass", 2], ["fail", 3]), [], { evaluators: [{ ...QUALITY, not: true }] });
  expect([judge.agreement, judge.best]).toEqual([0.5, { minScore: 3, kappa: 1 }]);
});

test("a label file names its evaluator, may repeat an id, and borrows its cases' context and columns", async () => {
  const evaluators = ["tone", { name: "own", kind: "rubric", params: { criteria: { column: "wish" } } }];
  const rows = [{ id: "a", input: "q", context: "The policy.", wish: "Cites the policy." }];
  const labels = [
    { id: "a", input: "q", expected: null, output: "9", label: "pass", evaluator: "own" },
    { id: "a", input: "q", expected: null, output: "1", label: "fail", evaluator: "own" },
    { id: "a", input: "q", expected: null, output: "1", label: "pass", evaluator: "tone" },
  ];
  const setup = { evaluators, files: { "labels.jsonl": jsonl(labels) } };
  const { judge, requests } = await calibrate(rows, ["--labels", "labels.jsonl", "--evaluator", "own"], setup);
  expect(judge).toMatchObject({ judged: 2, kappa: 1 });
  expect(shown(requests[0]).passage).toBe("The policy.");
  expect(requests[0].text).toContain("Cites the policy.");
});

test.each([
  ["no labels", [{ input: "q", output: "1" }], [], [QUALITY], 'No row has a label in the column "label"'],
  ["a label on the wrong scale", rowsOf(["pass", 1], [0.8, 1]), [], [QUALITY], "rows.jsonl:2: label cannot be 0.8"],
  ["a label without an output", [{ input: "q", label: "pass" }], [], [QUALITY], "has no output"],
  ["a gate on labels of one kind", rowsOf(["pass", 9]), ["--min-kappa", "0"], [QUALITY], "every label is pass"],
  [
    "labels for another judge",
    [{ ...MIXED[0], evaluator: "tone" }],
    ["--evaluator", "quality"],
    [QUALITY],
    "never names",
  ],
  ["two judges", MIXED, [], [QUALITY, "tone"], "could be for quality, tone"],
  ["a misspelt evaluator", MIXED, ["--evaluator", "qualty"], [QUALITY], 'Did you mean "quality"?'],
  ["a kappa out of range", MIXED, ["--min-kappa", "60"], [QUALITY], "from 0 to 1"],
])("refuses %s before any call", async (_, rows, flags, evaluators, message) => {
  const { exitCode, stderr, requests } = await calibrate(rows, flags, { evaluators });
  expect([exitCode, requests]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test.skipIf(noShared).each(["Natural", "GPTInst", "GPTOut"])("gives GPT-4's kappas on LLMBar %s", async (subset) => {
  const pairs = sharedRows("data/llmbar/pairs.jsonl").filter((pair) => pair.subset === subset);
  const replies = sharedRows("data/llmbar/replies.jsonl").filter(({ judge, swapped }) => judge === "GPT-4" && !swapped);
  const rows = pairs.map(({ id, output_1, label }) => ({ id, input: id, output: output_1, label: label === 1 }));
  const handler = (request) => {
    const { winner } = replies.find(({ id, prompt }) => id === shown(request).user && prompt === request.model);
    return { reasoning: "replayed", score: winner === 1 ? 10 : 0 };
  };
  const { report } = await calibrate(rows, ["--judge-model", "Vanilla", "--judge-model", "CoT"], { handler });
  const answers = JSON.parse(sharedText("data/llmbar/answers.json"));
  expect(report.judges).toHaveLength(2);
  for (const { model, kappa } of report.judges) {
    const answer = answers.find((each) => each.subset === subset && each.judge === "GPT-4" && each.prompt === model);
    expect(kappa).toBeCloseTo(answer.recomputed.kappa_unswapped_vs_label, 12);
  }
});
