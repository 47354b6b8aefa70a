import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { project } from "../support/project.ts";
import { startService } from "../support/service.ts";
import { answers, codesOf, marks, NO_REGRESSION, rerun, suite } from "./suites.ts";

const FILE = "suite.baseline.json";
const REDUCED = [4, ["baseline_reduced"]];
const PASS = [0, []];
const outcomeOf = ({ exitCode, run }) => [exitCode, codesOf(run)];
const right = (count, more = {}) => answers(marks(count), more);

async function accepted(rows, spec = NO_REGRESSION, env = {}) {
  const dir = project(suite(rows, spec), env);
  expect(await dir.cli("baseline", "accept", "suite.yaml")).toMatchObject({ exitCode: 0 });
  return dir;
}

describe("recorded candidates", () => {
  const MISSING = [2, ["recordings_missing"]];
  const lenient = { thresholds: { overall_score: 0.9 } };
  const [old, fresh] = [right(20, { model: "old" }), right(20, { model: "new" })];

  test.each([
    ["a regression gate", { baseline: "old", ...NO_REGRESSION }],
    ["a baseline and no regression gate", { baseline: "old", ...lenient }],
    ["no baseline", lenient],
    ["declared candidates", { candidates: ["old", "new"], ...lenient }],
  ])("one that lacks a case cannot pass with %s", async (_name, spec) => {
    using dir = project();
    const lacking = await rerun(dir, [...old, ...fresh.slice(0, 19)], spec);
    expect(outcomeOf(lacking)).toEqual(MISSING);
    expect(lacking.run.reasons[0].message).toMatch(/"new" lacks 1 of the 20 cases of .*"old": c19/);
    expect(outcomeOf(await dir.run("suite.yaml", "--candidate", "new"))).toEqual(MISSING);
    expect(outcomeOf(await dir.run("suite.yaml", "--case", "c3"))).toEqual(PASS);
    expect(outcomeOf(await rerun(dir, [...old, ...fresh.toReversed()], spec))).toEqual(PASS);
  });

  test("other cases do not make up for the missing ones", async () => {
    using dir = project();
    const others = fresh.map((row) => ({ ...row, id: `other-${row.id}` }));
    expect(outcomeOf(await rerun(dir, [...old, ...others], { baseline: "old", ...lenient }))).toEqual(MISSING);
    expect(outcomeOf(await rerun(dir, [...old, ...fresh.with(0, others[0])], lenient))).toEqual(MISSING);
    expect(outcomeOf(await rerun(dir, [...old, ...fresh, ...others], { baseline: "old", ...lenient }))).toEqual(PASS);
  });

  test("a log in which each model met other questions still passes", async () => {
    using dir = project();
    const others = fresh.map((row, index) => (index < 2 ? row : { ...row, id: `other-${row.id}` }));
    expect(outcomeOf(await rerun(dir, [...old, ...others], lenient))).toEqual(PASS);
  });

  test("fewer trials of every case pass, and fewer of some do not", async () => {
    using dir = project();
    const trials = (rows, count) =>
      [1, 2, 3].slice(0, count).flatMap((trial) => rows.map((row) => ({ ...row, trial })));
    const spec = { baseline: "old", ...NO_REGRESSION };
    expect(outcomeOf(await rerun(dir, [...trials(old, 3), ...trials(fresh, 2)], spec))).toEqual(PASS);
    const ragged = await rerun(dir, [...trials(old, 3), ...trials(fresh, 3).slice(1)], spec);
    expect(ragged.run.reasons[0].message).toMatch(/lacks trials of 1 case .*: c0/);
  });

  test("a tag that only the baseline's row has does not hide the case from a shard", async () => {
    using dir = project();
    const tagged = (row) => ({ ...row, tags: ["billing"] });
    const rows = [...old.map(tagged), tagged(fresh[0]), ...fresh.slice(1)];
    expect(outcomeOf(await rerun(dir, rows, { baseline: "old", ...lenient }, "--tag", "billing"))).toEqual(MISSING);
  });
});

describe("an accepted baseline", () => {
  test("lets a twentieth of its cases go, and no more", async () => {
    using dir = await accepted(right(40));
    expect(outcomeOf(await rerun(dir, right(38), NO_REGRESSION))).toEqual(PASS);
    const { exitCode, run } = await rerun(dir, right(37), NO_REGRESSION);
    expect([exitCode, run.candidates[0].gates]).toEqual([4, [{ name: "regression", outcome: "set_aside" }]]);
    expect(run.reasons[0].message).toContain("40 cases, 3 are gone or changed: c37, c38, c39");
    expect(outcomeOf(await rerun(dir, right(80), NO_REGRESSION))).toEqual(PASS);
  });

  const own = { evaluators: [{ kind: "not_contains", params: { value: "oops" } }] };
  const judged = { evaluators: [{ kind: "rubric", params: { criteria: "Kind." } }] };
  test.each([
    ["renamed", {}, (row) => ({ ...row, id: `new-${row.id}` })],
    ["given the wrong answer as expected", {}, (row) => ({ ...row, expected: "wrong", output: "wrong" })],
    ["stripped of their own check", own, (row) => ({ ...row, evaluators: undefined })],
    ["stripped of their own judge", judged, (row) => ({ ...row, evaluators: undefined })],
    ["given a blank cell that skips a check", {}, (row) => ({ ...row, word: "" })],
  ])("counts cases that were %s as gone", async (_name, more, change) => {
    using gateway = scriptedGateway(() => ({ reasoning: "fine", score: 9 }));
    const evaluators = ["contains", { name: "says", kind: "contains", params: { value: { column: "word" } } }];
    const spec = { ...NO_REGRESSION, judge_model: "j", evaluators };
    const rows = right(10, { word: "r", ...more });
    using dir = await accepted(rows, spec, gateway.env);
    expect(outcomeOf(await rerun(dir, [...rows.slice(0, 5), ...rows.slice(5).map(change)], spec))).toEqual(REDUCED);
    await dir.cli("baseline", "accept");
    expect(outcomeOf(await dir.run("suite.yaml"))).toEqual(PASS);
  });

  test("needs each of its evaluators, and welcomes more", async () => {
    const says = (value, more = {}) => ({ name: "says", kind: "contains", params: { value }, ...more });
    const checkedBy = (...more) => ({ ...NO_REGRESSION, evaluators: ["contains", ...more] });
    using dir = await accepted(right(10), checkedBy(says("right")));
    for (const spec of [checkedBy(), checkedBy(says("r")), checkedBy(says("right", { name: "other" }))]) {
      expect(outcomeOf(await rerun(dir, right(10), spec))).toEqual(REDUCED);
    }
    expect(outcomeOf(await rerun(dir, right(10), checkedBy("pii", says("right", { weight: 3 }))))).toEqual(PASS);
  });

  test("still calls a real drop a regression", async () => {
    using dir = await accepted(right(40));
    const result = await rerun(dir, answers(marks(10, 10)), NO_REGRESSION);
    expect(outcomeOf(result)).toEqual([1, ["baseline_drop", "baseline_reduced"]]);
  });

  test("needs each of its candidates, though a flag may narrow the run to one", async () => {
    const [a, b] = [right(6, { model: "a" }), right(6, { model: "b" })];
    using dir = await accepted([...a, ...b]);
    expect(outcomeOf(await dir.run("suite.yaml", "--candidate", "a"))).toEqual(PASS);
    expect((await rerun(dir, a, NO_REGRESSION)).run.reasons).toMatchObject([
      { code: "baseline_reduced", message: expect.stringMatching(/candidate.*: b\./) },
    ]);
  });

  test("needs the recorded trials of its cases", async () => {
    const rows = [1, 2].flatMap((trial) => right(10, { trial }));
    using dir = await accepted(rows);
    expect(outcomeOf(await rerun(dir, rows.toReversed(), NO_REGRESSION))).toEqual(PASS);
    expect(outcomeOf(await rerun(dir, rows.slice(0, 15), NO_REGRESSION))).toEqual(REDUCED);
  });

  test("counts a gated tag's cases by themselves, also in a file that holds no tags", async () => {
    const spec = { metrics: [{ kind: "regression", tag: "billing" }] };
    const rows = right(100).map((row, index) => (index < 4 ? { ...row, tags: ["billing"] } : row));
    using dir = await accepted(rows, spec);
    expect(outcomeOf(await rerun(dir, rows.slice(0, 98), spec))).toEqual(PASS);
    expect(outcomeOf(await rerun(dir, rows.with(0, right(1)[0]), spec))).toEqual(REDUCED);
    expect((await rerun(dir, rows.slice(2), spec)).run.reasons[0].message).toContain("4 cases tagged billing, 2 are");
    dir.write(FILE, dir.read(FILE).replaceAll(',"tags":["billing"]', ""));
    expect(outcomeOf(await dir.run("suite.yaml"))).toEqual(REDUCED);
    expect(outcomeOf(await rerun(dir, rows, spec))).toEqual(PASS);
  });

  test("is missed by every shard, by a smaller sample and by a run that may stop early", async () => {
    const rows = right(40).map((row, index) => ({ ...row, tags: [index % 2 ? "odd" : "even"] }));
    using dir = await accepted(rows);
    expect(outcomeOf(await dir.run("suite.yaml", "--tag", "odd"))).toEqual(PASS);
    expect(outcomeOf(await rerun(dir, rows.slice(10), NO_REGRESSION, "--tag", "odd"))).toEqual(REDUCED);
    const both = { thresholds: { regression: {}, overall_score: 0.1 } };
    expect(outcomeOf(await rerun(dir, rows.slice(10), both, "--early-stop"))).toEqual(REDUCED);
    const sampled = { ...NO_REGRESSION, dataset: { kind: "file", path: "cases.jsonl", sample: 10 } };
    expect(outcomeOf(await rerun(dir, rows, sampled))).toEqual(REDUCED);
    await dir.cli("baseline", "accept");
    expect(outcomeOf(await dir.run("suite.yaml"))).toEqual(PASS);
  });

  test("at a git ref gives the scores, while the working tree's says what may be gone", async () => {
    const spec = { ...NO_REGRESSION, evaluators: ["contains", "pii"] };
    using dir = await accepted(right(40), spec);
    const git = (...args) =>
      Bun.spawnSync(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: dir.path });
    git("init");
    git("add", FILE);
    git("commit", "-m", "accept");
    const gate = async (rows, changed = NO_REGRESSION) =>
      outcomeOf(await rerun(dir, rows, changed, "--baseline-ref", "HEAD"));
    expect(await gate(right(20))).toEqual(REDUCED);
    await dir.cli("baseline", "accept");
    expect(await gate(right(20))).toEqual(PASS);
    expect(await gate(right(10))).toEqual(REDUCED);
    expect(await gate(answers(marks(10, 10)))).toEqual([1, ["baseline_drop"]]);
    await dir.cli("baseline", "accept");
    expect(await gate(answers(marks(10, 10)))).toEqual([1, ["baseline_drop"]]);
    dir.write(FILE, "");
    expect(await gate(right(20))).toEqual(REDUCED);
  });
});

test("the service refuses a candidate with missing cases, and a gate whose baseline's cases are gone", async () => {
  await using service = await startService();
  const publish = (rows, more = {}) =>
    service.put("suite", {
      subject: { kind: "system" },
      dataset: { kind: "fixed", rows },
      evaluators: ["contains"],
      ...more,
    });
  const gate = async () => {
    const { status, body } = await service.gate("suite");
    return [status, codesOf(body)];
  };
  const accept = async () => {
    const { body } = await service.gate("suite", { without_baseline: true });
    await service.request("PUT", "/v1/evaluations/suite/baseline", { run_id: body.id });
  };
  const lacking = publish([...right(9, { model: "old" }), ...right(1, { model: "new" })], { baseline: "old" });
  await expect(lacking).rejects.toThrow("recordings_missing");
  await publish(right(20), NO_REGRESSION);
  await accept();
  await publish(right(10), NO_REGRESSION);
  expect(await gate()).toEqual([422, ["baseline_reduced"]]);
  await accept();
  expect(await gate()).toEqual([200, []]);
});
