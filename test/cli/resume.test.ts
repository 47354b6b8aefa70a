import { expect, test } from "bun:test";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { CLI, definition, jsonl, project, scoreOf } from "../support/project.ts";

const ROWS = Array.from({ length: 6 }, (_, index) => ({ id: `c${index}`, input: `question ${index}` }));
const GOOD = { kind: "contains", params: { value: "good" } };
const JUDGED = { judge_model: "j", evaluators: [GOOD, { kind: "rubric", params: { criteria: "Fine." } }] };
const PRICES =
  "models:\n  m: { eur_per_million: { input: 100, output: 0 } }\n  j: { eur_per_million: { input: 10, output: 0 } }\n";
const never = () => new Promise(() => {});
const asked = (gateway, model = "m") =>
  gateway.requests.filter((request) => request.model === model).map(({ text }) => text);

const suite = (spec = {}) =>
  definition({
    subject: { kind: "model", ref: "m" },
    dataset: { kind: "file", path: "rows.jsonl" },
    evaluators: [GOOD],
    concurrency: 1,
    ...spec,
  });
const setUp = (gateway, spec = {}) =>
  project({ "a.yaml": suite(spec), "rows.jsonl": jsonl(ROWS), "proofmark.yaml": PRICES }, gateway.env);

test.concurrent.each(["SIGKILL", "SIGINT", "SIGTERM"])(
  "after %s just past a failing case, resume repeats nothing and still fails",
  async (signal) => {
    using gateway = scriptedGateway((_request, index) => {
      if (index !== 3) return index === 2 ? "bad" : "good";
      child.kill(signal);
      return never();
    });
    using dir = setUp(gateway);
    const child = dir.spawn([CLI, "run"]);
    expect(await child.exited).not.toBe(0);
    const [id] = dir.runIds();
    expect(JSON.parse(dir.read(`runs/${id}/run.json`)).verdict).toBe("fail");
    appendFileSync(join(dir.path, `runs/${id}/cases.jsonl`), '{"id":"c3","candi');

    const { run, cases, exitCode } = await dir.run("--resume");
    expect([exitCode, run.id, run.candidates[0].cases]).toEqual([
      1,
      id,
      { total: 6, passed: 5, failed: 1, errored: 0 },
    ]);
    expect(cases.map((each) => each.id).sort()).toEqual(ROWS.map((row) => row.id));
    expect(asked(gateway).slice(4)).toEqual(["question 3", "question 4", "question 5"]);
    expect(readdirSync(join(dir.path, "runs", id)).sort()).toEqual(["cases.jsonl", "run.json"]);
  },
);

test.concurrent("a run that is still going cannot be resumed beside it", async () => {
  const { promise: held, resolve: release } = Promise.withResolvers();
  const { promise: reached, resolve: reach } = Promise.withResolvers();
  using gateway = scriptedGateway((_request, index) => {
    if (index !== 2) return "good";
    reach();
    return held;
  });
  using dir = setUp(gateway);
  const first = dir.run();
  await reached;
  const second = await dir.run("--resume");
  expect([second.exitCode, second.run.reasons.map(({ code }) => code)]).toEqual([2, ["folder_in_use"]]);
  release("good");
  const { exitCode, cases } = await first;
  expect([exitCode, cases.length, asked(gateway).length]).toEqual([0, 6, 6]);
});

test("a timeout fails the gate, and counts the unrun cases as errored", async () => {
  using gateway = scriptedGateway((_request, index) => (index < 2 ? "good" : never()));
  using dir = setUp(gateway, { metrics: [{ kind: "pass_rate", min: 0.1 }] });
  const { run, exitCode } = await dir.run("--timeout", "3s");
  expect([exitCode, run.reasons.map(({ code }) => code)]).toEqual([3, ["gate_timeout"]]);
  expect(run.candidates[0].cases).toEqual({ total: 6, passed: 2, failed: 0, errored: 4 });
});

test.concurrent("when only the judge failed, resume keeps the subject's answer", async () => {
  let broken = true;
  using gateway = scriptedGateway(({ model, text }) =>
    model === "m" ? "good" : broken && text.includes("question 4") ? "prose" : { reasoning: "Ok.", score: 9 },
  );
  using dir = setUp(gateway, JUDGED);
  expect((await dir.run()).exitCode).toBe(3);
  broken = false;
  const { exitCode, cases } = await dir.run("--resume", dir.runIds()[0]);
  expect([exitCode, cases.length, asked(gateway).length]).toEqual([0, 6, 6]);
});

test.concurrent.each([
  ["Definition", (dir) => dir.write("a.yaml", suite({ thresholds: { overall_score: 0 } })), []],
  ["dataset", (dir) => dir.write("rows.jsonl", jsonl(ROWS.slice(1))), []],
  ["flag", () => {}, ["--trials", "2"]],
  ["filter", () => {}, ["--case", "c1"]],
])("resume refuses a changed %s, and leaves the run as it was", async (_what, change, flags) => {
  using gateway = scriptedGateway(() => "bad");
  using dir = setUp(gateway);
  const { run } = await dir.run();
  change(dir);
  const refused = await dir.run("--resume", "a.yaml", ...flags);
  expect([refused.exitCode, refused.run.reasons[0].code]).toEqual([2, "run_changed"]);
  expect(JSON.parse(dir.read(`runs/${run.id}/run.json`))).toEqual(run);
});

test.concurrent("a budget starts no call past its cap, and the run can be resumed", async () => {
  using gateway = scriptedGateway(() => "good");
  using dir = setUp(gateway, { concurrency: 16 });
  const capped = await dir.run("--budget", "0.03");
  expect([capped.exitCode, capped.run.reasons[0].code, gateway.requests.length]).toEqual([2, "budget_spent", 3]);
  const { exitCode, run } = await dir.run("--resume", "--budget", "1");
  expect([exitCode, gateway.requests.length]).toEqual([0, 6]);
  expect(run.candidates[0].spend.subject.eur).toBeCloseTo(0.06);
});

test.concurrent("a resumed command counts what its later suites have spent", async () => {
  let isDown = true;
  using gateway = scriptedGateway(({ text }) => (isDown && text.startsWith("question") ? failure(503) : "good"));
  using dir = setUp(gateway);
  const rows = ["x", "y", "z"].map((input) => ({ input }));
  dir.write("proofmark.yaml", `${PRICES}calls: { retries: 0 }`);
  dir.write("b.yaml", suite({ dataset: { kind: "fixed", rows } }).replace("name: suite", "name: later"));
  expect((await dir.run("--budget", "0.05")).exitCode).toBe(3);
  isDown = false;
  gateway.requests.length = 0;
  const capped = await dir.run("--budget", "0.05", "--resume");
  expect([capped.exitCode, gateway.requests.length]).toEqual([2, 2]);
  expect(capped.stdout).toContain("The budget of €0.05 is spent");
  // Nothing is counted twice, so the exact price of both suites is enough.
  expect([(await dir.run("--budget", "0.09", "--resume")).exitCode, gateway.requests.length]).toEqual([0, 6]);
});

test.concurrent("what a suite spent before its process ended is not spent again by the next", async () => {
  using gateway = scriptedGateway(() => "good");
  using dir = setUp(gateway, { evaluators: [{ kind: "custom", params: { module: "check.js" } }] });
  dir.write(
    "check.js",
    `export default ({ input }) => input !== "question 3" || process.kill(process.pid, "SIGKILL");`,
  );
  dir.write("b.yaml", suite().replace("name: suite", "name: later"));
  await dir.run("--budget", "0.05");
  // The call of the case that was under way is lost with the process.
  expect(gateway.requests).toHaveLength(5 + 1);
});

test.concurrent("a suite whose cost is only estimated leaves the rest of the budget to the next", async () => {
  const unparsed = failure(400, {
    code: "tool_use_failed",
    message: "Failed to call a function",
    failed_generation: "x",
  });
  using gateway = scriptedGateway((_request, index) => (index === 0 ? unparsed : "good"));
  using dir = setUp(gateway);
  dir.write("b.yaml", suite().replace("name: suite", "name: later"));
  const { stdout } = await dir.run("--budget", "1");
  expect(stdout).toContain("estimatedEur");
  expect(gateway.requests).toHaveLength(12);
});

test.concurrent("a spent quota stops the run at once", async () => {
  using gateway = scriptedGateway((_request, index) =>
    index === 0 ? "good" : failure(429, { code: "insufficient_quota" }),
  );
  using dir = setUp(gateway);
  const { exitCode, run } = await dir.run();
  expect([exitCode, gateway.requests.length, run.candidates[0].cases.errored]).toEqual([2, 2, 5]);
});

test.concurrent("--failed runs only what did not pass", async () => {
  using gateway = scriptedGateway((_request, index) => (index === 4 ? "bad" : "good"));
  using dir = setUp(gateway);
  dir.write("b.yaml", suite().replace("name: suite", "name: clean"));
  const first = await dir.run();
  const { cases, run, exitCode } = await dir.run("--failed");
  expect(exitCode).toBe(0);
  expect([cases.map(({ id }) => id), run.narrowed.failed]).toEqual([["c4"], first.run.id]);
});

test.concurrent("--rescore applies changed evaluators and calls no subject", async () => {
  using gateway = scriptedGateway(() => "good enough");
  using dir = setUp(gateway, { trials: 2 });
  const first = await dir.run();
  dir.write(
    "a.yaml",
    suite({ trials: 2, evaluators: [{ kind: "contains", name: "new", params: { value: "perfect" } }] }),
  );
  const { run, exitCode } = await dir.run("--rescore", first.run.id);
  expect([exitCode, gateway.requests.length, scoreOf(run.candidates[0], "new").value]).toEqual([1, 12, 0]);
  dir.write("rows.jsonl", jsonl([{ id: "c0", input: "another question" }]));
  expect((await dir.run("--rescore", first.run.id)).run.reasons[0].code).toBe("transcript_missing");
});

test.concurrent("the estimate counts calls exactly, calls nothing, and learns the cost from a run", async () => {
  using gateway = scriptedGateway(({ model }) => (model === "m" ? "good" : { reasoning: "Ok.", score: 9 }));
  using dir = setUp(gateway, { ...JUDGED, trials: 2 });
  const estimate = async () => JSON.parse((await dir.cli("estimate", "--json")).stdout);
  expect([(await estimate()).total.calls, gateway.requests.length]).toEqual([24, 0]);
  await dir.run("--no-cache");
  expect(gateway.requests).toHaveLength(24);
  const { lines, total } = await estimate();
  const { subject, judge } = (await dir.run("--no-cache")).run.candidates[0].spend;
  expect(lines.map(({ basis }) => basis)).toEqual(["measured", "measured"]);
  expect(total.eur).toBeCloseTo(subject.eur + judge.eur);
});

test.concurrent("a bare --resume never takes an earlier command's pass for a suite that this one did not reach", async () => {
  let answer = () => "good";
  using gateway = scriptedGateway(({ model }) => answer(model));
  using dir = setUp(gateway);
  dir.write("b.yaml", suite({ subject: { kind: "model", ref: "other" } }).replace("name: suite", "name: second"));
  expect((await dir.run()).exitCode).toBe(0);
  answer = () => child.kill("SIGKILL") ?? never();
  const child = dir.spawn([CLI, "run"]);
  await child.exited;
  answer = (model) => (model === "other" ? "bad" : "good");
  expect((await dir.run("--resume")).runs.map(({ classification }) => classification)).toEqual(["pass", "regression"]);
  const calls = gateway.requests.length;
  expect([(await dir.run("--resume")).exitCode, gateway.requests.length]).toEqual([1, calls]);
});

test.concurrent("a budget over an unpriced model is no pass, and resumes once there is a price", async () => {
  using gateway = scriptedGateway(() => "good");
  using dir = setUp(gateway, { concurrency: 6 });
  dir.write("proofmark.yaml", "{}");
  expect((await dir.run("--budget", "1")).run.reasons[0].code).toBe("price_unknown");
  dir.write("proofmark.yaml", PRICES);
  expect((await dir.run("--budget", "1", "--resume")).exitCode).toBe(0);
});

test.concurrent("a changed evaluator that is derived from a built-in one is not resumed", async () => {
  const evaluator = (value) => `import { contains, defineEvaluator } from "proofmark";
export const derived = defineEvaluator({ ...contains.declaration, kind: "derived", create: () => () => ({ value: ${value}, comment: "" }) });`;
  using dir = project({
    "derived.ts": evaluator(true),
    "a.eval.ts": `import { defineEval, inProcess } from "proofmark";
import { derived } from "./derived.ts";
defineEval({ name: "a", agent: inProcess(() => "ok"), cases: [{ input: "q", evaluators: [derived("ok")] }] });`,
  });
  expect((await dir.run("a.eval.ts")).exitCode).toBe(0);
  expect((await dir.run("a.eval.ts", "--resume")).exitCode).toBe(0);
  dir.write("derived.ts", evaluator(false));
  expect((await dir.run("a.eval.ts", "--resume")).run.reasons[0].code).toBe("run_changed");
});
