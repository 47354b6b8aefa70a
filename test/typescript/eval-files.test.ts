import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { CLI, definition, jsonl, ON_NODE, project, scoreOf } from "../support/project.ts";
import { bothWays, evalFile } from "./support.ts";

const inputs = (...texts) => `cases: ${JSON.stringify(texts.map((input, index) => ({ id: `c${index}`, input })))}`;

/** Vitest turns a call of exit into an error, and exits with 1 after any failure. */
const AFTER_EXIT = ON_NODE ? 1 : 3;
/** Vitest lists the verdict as a test of its own. */
const VERDICT = ON_NODE ? ["s > verdict"] : [];

test("a failure that a met threshold covers is shown, and fails no test", async () => {
  const { direct, codes } = await bothWays(evalFile(`runEvaluators: [pm.passRate(0.5)], ${inputs("good", "bad")}`));
  expect(codes).toEqual([0, 0]);
  expect(direct.stderr).toContain("c1 failed, within a threshold");
  expect(direct).toMatchObject({ passed: ["s > c0", "s > c1", ...VERDICT], failed: [] });
});

test("an uncovered failure fails its own test alone", async () => {
  const { direct, codes } = await bothWays(evalFile(inputs("good", "bad")));
  expect(codes).toEqual([1, 1]);
  expect(direct).toMatchObject({ passed: ["s > c0"], failed: ["s > c1", ...VERDICT] });
});

test("a missed gate fails the run though every case passes", async () => {
  const { direct, codes } = await bothWays(
    evalFile(
      `agent: pm.inProcess(() => pause(20).then(() => "good")), runEvaluators: [pm.latencyPercentile(50, 1)], ${inputs("a")}`,
    ),
  );
  expect(codes).toEqual([1, 1]);
  expect(direct.stderr).toContain("latency_percentile");
});

test("cases run at once, and past the runner's five seconds", async () => {
  const agent = `agent: pm.inProcess(async () => { waiting++; await pause(5100); return waiting === 3 ? "good" : "serial"; })`;
  expect((await bothWays(evalFile(`${agent}, ${inputs("a", "b", "c")}`, "let waiting = 0;"))).codes).toEqual([0, 0]);
});

test("hooks surround the run in both ways, wherever they are declared", async () => {
  const file = evalFile(
    `agent: pm.inProcess(() => pause(5).then(() => first + second)), ${inputs("a", "b")}`,
    'let first = "", second = "";',
    `beforeAll(async () => { await pause(20); first = "go"; });
    beforeEach(() => { second = "od"; });
    afterEach(() => { second = ""; });
    afterAll(() => { first = ""; });`,
  );
  expect((await bothWays(file)).codes).toEqual([0, 0]);
});

test.each([
  ["throws on import", 'import "proofmark"; throw new Error("boom");', 2, "eval_file_failed_to_load", "boom"],
  [
    "throws after its suite",
    `${evalFile(inputs("good"))}\nthrow new Error("boom");`,
    2,
    "eval_file_failed_to_load",
    "boom",
  ],
  ["does not compile", "export const = ;", 2, "eval_file_failed_to_load", "x.eval.ts"],
  ["defines nothing", 'import { defineEval } from "proofmark"; void defineEval;', 2, "eval_file_empty", "x.eval.ts"],
  [
    "has a failing hook",
    evalFile(inputs("good"), 'beforeAll(() => { throw new Error("no db"); });'),
    3,
    "eval_file_crashed",
    "no db",
  ],
  [
    "misspells a case's key",
    evalFile('cases: [{ input: "good", asert() {} }]'),
    2,
    "unknown_key",
    'Did you mean "assert"',
  ],
  [
    "names no candidate as baseline",
    evalFile(`candidates: ["a"], baseline: "b", ${inputs("good")}`),
    2,
    "unknown_candidate",
    "x.eval.ts:5",
  ],
  [
    "gates a judge on the wrong scale",
    evalFile(`runEvaluators: [pm.avgJudge(0.7)], ${inputs("good")}`),
    2,
    "invalid_value",
    "0..10",
  ],
  ["has no cases", evalFile("cases: []"), 2, "no_cases", ""],
  ["asserts nothing", evalFile('evaluators: [], cases: [{ input: "a", assert() {} }]'), 2, "no_checks", ""],
  [
    "has an agent that throws",
    evalFile(`agent: pm.inProcess(() => { throw new Error("down"); }), ${inputs("a")}`),
    3,
    undefined,
    "down",
  ],
  [
    "leaves a condition unawaited",
    evalFile('cases: [{ input: "good", assert: (run) => run.expect(Promise.resolve(false), "x") }]'),
    2,
    "assertion_misused",
    "Await or call it first",
  ],
  [
    "returns false from assert",
    evalFile('cases: [{ input: "good", assert: () => false }]'),
    1,
    "check_failed",
    "assert",
  ],
  [
    "fails the runner's expect",
    evalFile('cases: [{ input: "good", assert: () => expect(1).toBe(2) }]'),
    1,
    "check_failed",
    "assert",
  ],
])("a file that %s is never green", async (_what, file, exitCode, code, text) => {
  const { viaCli, codes } = await bothWays(file);
  expect(codes).toEqual([1, exitCode]);
  expect(viaCli.run.reasons[0]).toMatchObject({ ...(code && { code }), message: expect.stringContaining(text) });
});

test("an agent that exits the process with 0 is no pass, either way", async () => {
  const { codes } = await bothWays(evalFile(`agent: pm.inProcess(() => process.exit(0)), ${inputs("a")}`));
  expect(codes).toEqual([AFTER_EXIT, 3]);
});

test("neither test.only nor an early exit leaves a failing suite green", async () => {
  const only = evalFile(inputs("bad"), "", 'test.only("other", () => {});');
  expect((await bothWays(only)).codes).toEqual([1, 3]);
  expect((await bothWays(`${evalFile(inputs("bad"))}\nprocess.exit(0);`)).codes).toEqual([AFTER_EXIT, 3]);
});

test("an assertion that edits run.raw hides nothing from the other checks", async () => {
  const agent = 'agent: pm.inProcess(() => ({ final_text: "good", tool_calls: [{ name: "refund" }] }))';
  const cases = 'cases: [{ input: "a", assert: (run) => run.expect(run.raw.toolCalls.pop(), "called") }]';
  expect((await bothWays(evalFile(`${agent}, ${cases}, runEvaluators: [pm.neverCallsTool("refund")]`))).codes).toEqual([
    1, 1,
  ]);
});

test("a key that a file prints or throws is masked", async () => {
  const file = "console.log(process.env.OPENAI_API_KEY); throw new Error(process.env.OPENAI_API_KEY);";
  using gateway = scriptedGateway();
  using dir = project({ "x.eval.ts": file }, { OPENAI_API_KEY: "sk-secret-0123456789", OPENAI_BASE_URL: gateway.url });
  const { stdout, stderr } = await dir.run();
  expect(stderr).toContain("[redacted]");
  expect(stdout + stderr).not.toContain("sk-secret");
});

test("a folder's eval files and Definitions run together, and a crashed file is named", async () => {
  using dir = project({
    "evals/a.eval.ts": evalFile(inputs("good"), 'console.log("a log");'),
    "evals/b.eval.ts": 'throw new Error("boom");',
    "evals/c.yaml": definition({
      subject: { kind: "system" },
      dataset: { kind: "fixed", rows: [{ input: "q", output: "{}" }] },
      evaluators: ["is_json"],
    }),
  });
  const { runs, exitCode, stderr } = await dir.run();
  expect(runs.map(({ classification }) => classification)).toEqual(["pass", "config_error", "pass"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("evals/b.eval.ts failed to load");
  expect(stderr).toContain("a log");
});

test("eval files take the flags of run", async () => {
  const agent =
    'agent: pm.inProcess((input) => (process.env.DOWN && input === "good 2" ? new Promise(() => {}) : input))';
  using dir = project({
    "x.eval.ts": evalFile(`${agent}, candidates: ["a", "b"], ${inputs("good 1", "good 2", "bad")}`),
  });
  const flags = ["--candidate", "b", "--case", "c0", "--case", "c1", "--trials", "2"];
  const stopped = await dir.bun([CLI, "run", "--timeout", "3s", ...flags], { DOWN: "1" });
  expect([stopped.exitCode, stopped.stdout]).toEqual([3, expect.stringContaining("gate_timeout")]);
  const { run, cases, exitCode } = await dir.run("--resume", "--junit", "report.xml");
  expect([exitCode, cases.length, run.notes]).toEqual([0, 4, [expect.stringContaining("2 finished cases")]]);
  expect(dir.read("report.xml")).toContain('name="c1 [b] trial 2"');
  expect((await dir.cli("validate")).stdout).toContain("2 candidates, 6 cases");
});

test("toBeCalledTimes and toBeCalledBefore", async () => {
  const agent =
    'agent: pm.inProcess(() => ({ final_text: "good", tool_calls: ["a", "b", "a"].map((name) => ({ name, arguments: {} })) }))';
  const assert = `(run) => {
    run.tool("a").toBeCalledTimes(2); run.tool("b").toBeCalledTimes(2);
    run.tool("a").toBeCalledBefore("b"); run.tool("b").toBeCalledBefore("a"); run.tool("a").toBeCalledBefore("c");
    run.tool("a").toBeCalledWith((args) => args.deep.amount > 1, "a nested amount");
  }`;
  const { viaCli } = await bothWays(evalFile(`${agent}, evaluators: [], cases: [{ input: "a", assert: ${assert} }]`));
  expect(viaCli.cases[0].scores.map(({ passed }) => passed)).toEqual([true, false, true, false, false, false]);
});

test("one suite gives the same scores in YAML and in TypeScript", async () => {
  using gateway = scriptedGateway(({ model, text }) =>
    model === "j"
      ? { reasoning: "So.", score: text.includes("Paris") ? 9 : 4 }
      : text.includes("France")
        ? "Paris, 12."
        : "No idea",
  );
  const rows = [
    { id: "fr", q: "France?", expected: "Paris", tags: "eu" },
    { id: "pe", q: "Peru?", expected: "Lima" },
  ];
  const shared = { subject: { kind: "model", ref: "m" }, trials: 2 };
  using dir = project(
    {
      "rows.jsonl": jsonl(rows),
      "a.yaml": definition({
        ...shared,
        judge_model: "j",
        dataset: { kind: "file", path: "rows.jsonl", columns: { input: "q" } },
        evaluators: [
          { kind: "contains", weight: 2 },
          { kind: "not_contains", params: { value: ["idea"] }, threshold: 0.5 },
          { kind: "answer_length", params: { max: 8 } },
          { kind: "rubric", name: "tone", params: { criteria: "Right.", min_score: 5 } },
        ],
        metrics: [
          { kind: "avg_judge", min: 6 },
          { kind: "pass_rate", tag: "eu" },
        ],
        thresholds: { overall_score: 0.4 },
      }),
      "b.eval.ts": `import * as pm from "proofmark";
        pm.defineEval({ name: "ts", ...${JSON.stringify(shared)}, judgeModel: "j",
          dataset: { path: "rows.jsonl", columns: { input: "q" } },
          evaluators: [pm.contains({ weight: 2 }), pm.notContains(["idea"], { threshold: 0.5 }), pm.answerLength({ max: 8 }), pm.rubric("Right.", { name: "tone", minScore: 5 })],
          runEvaluators: [pm.avgJudge(6), pm.passRate({ tag: "eu" })], thresholds: { overallScore: 0.4 } });`,
    },
    gateway.env,
  );
  const { runs } = await dir.run();
  expect(runs[1].candidates[0].scores).toEqual(runs[0].candidates[0].scores);
  expect(scoreOf(runs[1].candidates[0], "overall_score").value).toBeCloseTo((3.9 / 5 + 1.4 / 5) / 2);
});
