import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { CLI, project, scoreOf } from "../support/project.ts";
import { answers, codesOf, marks, NO_REGRESSION, rerun, suite } from "./suites.ts";

const FILE = "suite.baseline.json";

async function accepted(rows, spec = NO_REGRESSION, env = {}) {
  const dir = project(suite(rows, spec), env);
  expect(await dir.cli("baseline", "accept", "suite.yaml")).toMatchObject({ exitCode: 0 });
  return dir;
}

test("a missing baseline costs no call, and accepting then runs the evaluation with the same flags", async () => {
  using gateway = scriptedGateway(({ text }) => (text.endsWith("0") ? "a private answer" : "right"));
  const spec = { ...NO_REGRESSION, subject: { kind: "model", ref: "m" } };
  using dir = project(suite(answers(marks(6)), spec), gateway.env);
  const refused = await dir.run("suite.yaml", "--trials", "2");
  expect([refused.exitCode, gateway.requests.length]).toEqual([2, 0]);
  expect(refused.run.reasons[0].remedy).toEqual({ action: "accept_baseline" });
  expect(refused.stderr).toContain("proofmark baseline accept");

  expect((await dir.cli("baseline", "accept")).stdout).toContain(`Commit ${FILE}`);
  expect(dir.read(FILE)).not.toMatch(/private|question/);
  expect(JSON.parse(dir.read(FILE)).cases[0]).toMatchObject({ candidate: "m", id: "c0", score: 0, trials: 2 });

  const { exitCode, run } = await dir.run("suite.yaml");
  expect(exitCode).toBe(0);
  expect(scoreOf(run.candidates[0], "regression").comment).toMatch(/smallest drop .* is about \d+ points/);
  const otherModel = await rerun(dir, answers(marks(6)), { ...spec, subject: { kind: "model", ref: "newer" } });
  expect(otherModel.run.candidates[0]).toMatchObject({
    classification: "pass",
    comparison: { baseline: "m", paired: 6 },
  });
});

test("the file changes only in the lines of the cases that changed, whatever the order of the rows", async () => {
  using dir = await accepted(answers("1111"));
  const before = dir.read(FILE).split("\n");
  await rerun(dir, answers("1011").reverse(), NO_REGRESSION);
  await dir.cli("baseline", "accept");
  const changed = dir
    .read(FILE)
    .split("\n")
    .filter((line, index) => line !== before[index]);
  expect(changed.filter((line) => line.includes('"id"'))).toEqual([expect.stringContaining('"id":"c1","score":0')]);
});

test.each([
  ["four cases that all broke", marks(4), marks(0, 4), {}, 4, /About 5 cases would settle it.*too few cases/],
  ["five that all broke", marks(5), marks(0, 5), {}, 1, /real drop.*p = 0.0313/],
  ["a small drop that is significant", marks(400), marks(395, 5), {}, 1, /1.25 points under/],
  ["a drop of exactly 5 points", marks(60), marks(57, 3), {}, 0, /could be noise/],
  ["a larger one", marks(59), marks(56, 3), {}, 4, /more than the 5 points.*About \d+ cases/],
  ["a stricter alpha", marks(5), marks(0, 5), { alpha: 0.01 }, 4, /About [78] cases/],
  ["few identical results", marks(10), marks(10), { max_drop: 0.02 }, 4, /up to 32.4 points.*About 200 cases/],
  ["many identical results", marks(200), marks(200), { max_drop: 0.02 }, 0, /ruled out/],
  ["a real drop within max_drop", marks(1000), marks(994, 6), { max_drop: 0.02 }, 0, /ruled out/],
  ["a real drop that may exceed it", marks(100), marks(94, 6), { max_drop: 0.1 }, 1, /real drop/],
])("%s", async (_name, before, after, regression, exitCode, sentence) => {
  using dir = await accepted(answers(before));
  const result = await rerun(dir, answers(after), { thresholds: { regression } });
  expect(result.exitCode).toBe(exitCode);
  expect(scoreOf(result.run.candidates[0], "regression").comment).toMatch(sentence);
});

test("added and edited cases must pass by themselves, and all three kinds are listed", async () => {
  using dir = await accepted(answers("110000"));
  const rows = answers("1100001").filter(({ id }) => id !== "c5");
  rows[1].input = "reworded";
  const passing = await rerun(dir, rows, NO_REGRESSION);
  expect(codesOf(passing.run)).toEqual(["baseline_reduced"]);
  expect(passing.run.candidates[0].comparison).toMatchObject({
    paired: 4,
    leftOut: { added: { ids: ["c6"] }, edited: { ids: ["c1"] }, removed: { ids: ["c5"] } },
  });
  rows[2].expected = "another";
  rows[5].output = "wrong";
  const failing = await rerun(dir, rows, NO_REGRESSION);
  expect(failing.run.reasons).toContainEqual(
    expect.objectContaining({ code: "check_failed", message: expect.stringContaining("(c2, c6)") }),
  );
  expect(failing.stderr).toContain("`proofmark baseline accept`");
  await dir.cli("baseline", "accept");
  expect((await dir.run("suite.yaml")).exitCode).toBe(0);
  const narrowed = await dir.run("suite.yaml", "--case", "c3");
  expect(narrowed.run.candidates[0].comparison).toMatchObject({ paired: 1, leftOut: { removed: { count: 0 } } });
});

test("a changed evaluator is left out: it can hide no drop, and its failures are not covered", async () => {
  const spec = (value, weight = 1) => ({
    ...NO_REGRESSION,
    evaluators: [
      { kind: "contains", weight },
      { name: "style", kind: "contains", params: { value } },
    ],
  });
  using dir = await accepted(answers(marks(8, 2)), spec("zzz"));
  const masked = await rerun(dir, answers(marks(2, 8)), spec("r"));
  expect(codesOf(masked.run)).toEqual(["baseline_drop", "baseline_reduced"]);
  expect(masked.run.candidates[0].comparison).toMatchObject({
    before: 0.8,
    after: 0.2,
    leftOut: { evaluators: ["style"] },
  });
  expect(codesOf((await rerun(dir, answers(marks(8, 2)), spec("yyy"))).run)).toEqual([
    "check_failed",
    "baseline_reduced",
  ]);
  const reweighted = await rerun(dir, answers(marks(8, 2)), spec("zzz", 3));
  expect(reweighted.run.candidates[0].comparison).toMatchObject({ before: 0.6, difference: 0 });
});

test("another judge leaves nothing to pair, which is found before it is called", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "fine", score: 7 }));
  const spec = { ...NO_REGRESSION, judge_model: "a", evaluators: [{ kind: "rubric", params: { criteria: "Kind." } }] };
  using dir = await accepted(answers("111"), spec, gateway.env);
  const { exitCode, run } = await dir.run("suite.yaml", "--judge-model", "b");
  expect([exitCode, gateway.requests.length]).toEqual([2, 3]);
  expect(run.reasons).toMatchObject([
    {
      code: "baseline_outdated",
      message: expect.stringMatching(/\(rubric\)\. Renew/),
      remedy: { action: "accept_baseline" },
    },
  ]);
});

test("a grade with no pass mark is gated by the comparison", async () => {
  const spec = { ...NO_REGRESSION, evaluators: [{ kind: "edit_similarity" }] };
  using dir = await accepted(answers(marks(8)), spec);
  expect((await dir.run("suite.yaml")).exitCode).toBe(0);
  expect(codesOf((await rerun(dir, answers(marks(8), { output: "righ" }), spec)).run)).toEqual(["baseline_drop"]);
  expect(codesOf((await rerun(dir, answers(marks(9)), spec)).run)).toEqual(["no_pass_mark"]);
});

test("a baseline excuses no hard failure, and errors set the comparison aside", async () => {
  const hard = { ...NO_REGRESSION, evaluators: [{ kind: "contains", fail_hard: true }] };
  using dir = await accepted(answers(marks(9, 1)), hard);
  expect(codesOf((await dir.run("suite.yaml")).run)).toEqual(["hard_check_failed"]);
  const rows = answers(marks(1, 9));
  rows[0].output = { final_text: "", error: "gateway down" };
  const { exitCode, run } = await rerun(dir, rows, NO_REGRESSION);
  expect([exitCode, run.candidates[0].gates]).toEqual([3, [{ name: "regression", outcome: "set_aside" }]]);
});

test("a hard check that is made soft is no gain, and hides no drop", async () => {
  const spec = (fail_hard) => ({
    ...NO_REGRESSION,
    evaluators: [
      { kind: "contains", fail_hard },
      { name: "style", kind: "contains", weight: 9, params: { value: "r" } },
    ],
  });
  using dir = await accepted(answers(marks(10, 10)), spec(true));
  const { run } = await rerun(dir, answers(marks(4, 16)), spec(false));
  expect(run.candidates[0]).toMatchObject({ classification: "regression", comparison: { fixed: { count: 0 } } });
});

test("a run with errors, a part of the cases or no results is refused, and the file is kept", async () => {
  using dir = await accepted(answers("111"));
  const before = dir.read(FILE);
  for (const [start, flaw] of [
    [() => dir.run("suite.yaml", "--case", "c0"), "narrowed"],
    [() => rerun(dir, answers("111", { output: { final_text: "", error: "down" } }), NO_REGRESSION), "3 errored cases"],
    [() => rerun(dir, answers("111"), { treshold: 1 }), "treshold"],
  ]) {
    await start();
    expect(await dir.cli("baseline", "accept")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(flaw) });
  }
  expect(dir.read(FILE)).toBe(before);
});

test("a damaged baseline says what is wrong, and one that an editor saved still reads", async () => {
  using dir = await accepted(answers("110"));
  const text = dir.read(FILE);
  for (const [damaged, cause] of [
    [`<<<<<<< HEAD\n${text}`, "merge conflict"],
    [text.slice(0, 200), "not JSON"],
    [text.replace('"score":1', '"score":7'), "cases[0].score"],
    [text.replace('"contains":0', '"contains":"0"'), "cases[2].checks"],
    [text.replace('"cases": [', '"cases": [null,'), "cases[0]."],
    [text.replace('"candidate"', '"model"'), "cases[0].candidate"],
    [text.replace('"cases"', '"rows"'), "no valid cases"],
    [text.replace('"c1"', '"c0"'), "twice"],
    [text.replace('"format": 1', '"format": 2'), "later release"],
  ]) {
    dir.write(FILE, damaged);
    const { run } = await dir.run("suite.yaml");
    expect(run.reasons).toMatchObject([{ code: "baseline_invalid", message: expect.stringContaining(cause) }]);
  }
  dir.write(FILE, `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect((await dir.run("suite.yaml")).exitCode).toBe(0);
});

test("--baseline-ref keeps a change that rewrites the file from being compared with itself", async () => {
  const files = Object.entries(suite(answers(marks(8)), NO_REGRESSION)).map(([name, text]) => [`evals/${name}`, text]);
  using dir = project(Object.fromEntries(files));
  const git = (...args) =>
    Bun.spawnSync(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: dir.path });
  const gate = async (ref) => codesOf((await dir.run("evals", "--baseline-ref", ref)).run);
  git("init", "-b", "main");
  git("commit", "--allow-empty", "-m", "start");
  await dir.cli("baseline", "accept", "evals/suite.yaml");
  git("add", "evals");
  git("commit", "-m", "accept");
  dir.write("evals/cases.jsonl", suite(answers(marks(0, 8)))["cases.jsonl"]);
  await dir.cli("baseline", "accept", "evals/suite.yaml");
  expect((await dir.run("evals")).exitCode).toBe(0);
  expect(await gate("main")).toEqual(["baseline_drop"]);
  expect(await gate("main~1")).toEqual(["baseline_missing"]);
  expect(await gate("origin/main")).toEqual(["baseline_ref_unknown"]);
  expect(await gate("")).toEqual(["baseline_ref_unknown"]);
});

test("a bare `regression:` still gates, and a drop on the wrong scale is refused with its line", async () => {
  using dir = await accepted(answers(marks(6)));
  expect(codesOf((await rerun(dir, answers(marks(0, 6)), { thresholds: { regression: null } })).run)).toEqual([
    "baseline_drop",
  ]);
  const { run } = await rerun(dir, answers(marks(6)), { thresholds: { regression: { max_drop: 2 } } });
  expect(run.reasons[0].message).toMatch(/^suite.yaml:\d+: .*0.02 is two points/);
});

test("an eval file keeps its baseline beside it, and `bun test` excuses only the accepted failures", async () => {
  using dir = project({
    "evals/agent.eval.ts": `import { defineEval, inProcess, noRegression } from "proofmark";
defineEval({
  name: "my agent",
  agent: inProcess((input) => (Number(input) < Number(process.env.WRONG) ? "wrong" : "right")),
  runEvaluators: [noRegression()],
  cases: Array.from({ length: 10 }, (_, n) => ({ id: "c" + n, input: String(n), assert: (run) => run.expect(run.raw.finalText === "right", "is right") })),
});`,
  });
  expect((await dir.bun([CLI, "run", "evals"], { WRONG: "2" })).exitCode).toBe(2);
  const accepting = await dir.bun([CLI, "baseline", "accept"], { WRONG: "2" });
  expect(accepting.stdout).toMatch(/8 of 10 cases passed.*Commit evals\/my-agent-\w+.baseline.json/s);
  expect((await dir.bun(["test", "./evals/agent.eval.ts"], { WRONG: "2" })).exitCode).toBe(0);
  expect((await dir.bun([CLI, "run", "evals"], { WRONG: "8" })).exitCode).toBe(1);
  expect((await dir.bun(["test", "./evals/agent.eval.ts"], { WRONG: "8" })).stderr).toContain("8 fail");
});

test("a changed evaluator is left out even when it names its own Scores", async () => {
  const file = (
    strict,
  ) => `import { contains, defineEval, defineEvaluator, inProcess, noRegression, z } from "proofmark";
const parts = defineEvaluator({
  kind: "parts",
  summary: "Two named outcomes.",
  params: z.strictObject({ strict: z.boolean() }),
  create: ({ strict }) => () => ["head", "tail"].map((name) => ({ name, value: !strict, comment: "" })),
});
defineEval({
  name: "parts",
  agent: inProcess(() => "${strict ? "right" : "wrong"}"),
  evaluators: [contains(), parts({ strict: ${strict} })],
  runEvaluators: [noRegression()],
  cases: Array.from({ length: 6 }, (_, n) => ({ id: "c" + n, input: "q", expectedOutput: "right" })),
});`;
  using dir = project({ "a.eval.ts": file(true) });
  await dir.cli("baseline", "accept", "a.eval.ts");
  dir.write("a.eval.ts", file(false));
  const { run } = await dir.run("a.eval.ts");
  expect(run.candidates[0]).toMatchObject({ classification: "regression", comparison: { difference: -1 } });
});

test("a new judge model leaves out the cases' own judges, and their other checks still compare", async () => {
  using gateway = scriptedGateway(({ model }) => ({ reasoning: "so", score: { low: 6, high: 10, harsh: 2 }[model] }));
  const own = { evaluators: [{ kind: "rubric", params: { criteria: "Kind." } }] };
  const spec = (judge_model) => ({ ...NO_REGRESSION, judge_model });
  using dir = await accepted(answers(marks(8, 2), own), spec("low"), gateway.env);
  const same = await rerun(dir, answers(marks(8, 2), own), spec("high"));
  expect(same.run.candidates[0]).toMatchObject({
    classification: "inconclusive",
    comparison: { paired: 10, difference: 0, leftOut: { edited: { count: 0 }, evaluators: ["rubric"] } },
  });
  expect(codesOf((await rerun(dir, answers(marks(2, 8), own), spec("high"))).run)).toContain("baseline_drop");
  expect(codesOf((await rerun(dir, answers(marks(8, 2), own), spec("harsh"))).run)).toContain("check_failed");
  const edited = answers(marks(8, 2), own).with(0, { ...answers("1", own)[0], input: "reworded" });
  expect((await rerun(dir, edited, spec("high"))).run.candidates[0].comparison.leftOut.edited.ids).toEqual(["c0"]);
});

test("compare takes a baseline file for either side, and says when a run has no results", async () => {
  using dir = await accepted(answers(marks(8)));
  const { run } = await rerun(dir, answers(marks(2, 6)), NO_REGRESSION);
  const compare = async (...sides) => JSON.parse((await dir.cli("compare", "--json", ...sides)).stdout).comparisons;
  expect(await compare(FILE, run.id)).toMatchObject([{ difference: -0.75, pValue: 0.03125, broke: { count: 6 } }]);
  expect(await compare(`runs/${run.id}/run.json`, `${FILE}:default`)).toMatchObject([{ difference: 0.75 }]);
  expect((await dir.cli("compare", `${FILE}:other`, run.id)).stderr).toContain('no candidate "other"');
  const refused = await rerun(dir, answers("1"), { treshold: 1 });
  expect((await dir.cli("compare", FILE, refused.run.id)).stderr).toMatch(/has no results.*treshold/);
});
