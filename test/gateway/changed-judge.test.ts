import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { definition, jsonl, project } from "../support/project.ts";

const HOUR_MS = 3_600_000;

/** A project whose judge is `name`. `judge.model` is what its replies call it, and `judge.score` what it gives. */
function judgedBy(name, model) {
  const judge = { model, score: 9 };
  const gateway = scriptedGateway(({ response_format }, index) => {
    const content = response_format ? JSON.stringify({ reasoning: `Reply ${index}.`, score: judge.score }) : "Hello.";
    return Response.json({ model: judge.model, choices: [{ message: { content }, finish_reason: "stop" }] });
  });
  const dir = project({}, gateway.env);
  const rowsOf = (length) => Array.from({ length }, (_, id) => ({ id, input: `q${id}` }));
  return {
    judge,
    dir,
    /** The exit code, and the calls that the subject and the judge got. */
    async run(count, ...flags) {
      const dataset = { kind: "fixed", rows: rowsOf(count) };
      const subject = { kind: "agent", module: "agent.ts" };
      dir.write("agent.ts", 'import fs from "node:fs"; export default () => (fs.appendFileSync("calls", "."), "a");');
      dir.write("calls", "");
      dir.write("a.eval.yaml", definition({ subject, judge_model: name, dataset, evaluators: ["tone"] }));
      const result = await dir.run("a.eval.yaml", ...flags);
      return { ...result, answered: dir.read("calls").length, asked: gateway.requests.splice(0).length };
    },
    age(ms) {
      using database = new Database(join(dir.path, ".proofmark/cache/answers-v3.sqlite"));
      database.run(`UPDATE answers SET written_at = written_at - ${ms}; UPDATE judges SET seen_at = seen_at - ${ms}`);
    },
    [Symbol.dispose]() {
      gateway[Symbol.dispose]();
      dir[Symbol.dispose]();
    },
  };
}

test.concurrent.each([
  [9, 0, 1],
  [0, 9, 0],
])(
  "a run that finds the judge changed from %d to %d judges its cached cases again",
  async (before, after, exitCode) => {
    using suite = judgedBy("judge", "judge-1");
    suite.judge.score = before;
    await suite.run(3);
    expect(await suite.run(4)).toMatchObject({ asked: 1 });
    Object.assign(suite.judge, { model: "judge-2", score: after });
    const moved = await suite.run(5, "--concurrency", "1", "--markdown", "out.md");
    expect(moved).toMatchObject({ exitCode, asked: 5, answered: 5 });
    expect(moved.cases.map(({ score }) => score)).toEqual(Array(5).fill(after / 10));
    expect(moved.run.provenance.judgesChanged).toEqual(["judge"]);
    expect(suite.dir.read("out.md").includes("Cases that did not pass")).toBe(exitCode === 1);
    expect(await suite.run(5)).toMatchObject({ exitCode, asked: 0 });
  },
);

test.concurrent("a verdict lasts a week", async () => {
  using suite = judgedBy("judge", "judge-1");
  await suite.run(2);
  suite.age(7 * 23 * HOUR_MS);
  expect(await suite.run(2)).toMatchObject({ asked: 0 });
  suite.age(7 * HOUR_MS);
  expect(await suite.run(2)).toMatchObject({ asked: 2 });
});

test.concurrent.each([
  ["another model", { model: "judge-2" }, 3],
  ["another verdict", { score: 0 }, 3],
  ["nothing but other words", {}, 0],
])("after a --no-cache run in which a reply shows %s", async (_, change, asked) => {
  using suite = judgedBy("judge", "judge-1");
  await suite.run(1, "--no-cache");
  expect(suite.dir.exists(".proofmark/cache")).toBe(false);
  await suite.run(3);
  Object.assign(suite.judge, change);
  expect(await suite.run(1, "--no-cache")).toMatchObject({ asked: 1 });
  expect(await suite.run(3)).toMatchObject({ asked });
});

test.concurrent("a subject's reply shows that the name has moved, too", async () => {
  using suite = judgedBy("shared", "shared-1");
  await suite.run(2);
  suite.judge.model = "shared-2";
  const dataset = { kind: "fixed", rows: [{ input: "Hi", expected: "Hello" }] };
  suite.dir.write(
    "b.yaml",
    definition({ subject: { kind: "model", ref: "shared" }, dataset, evaluators: ["contains"] }),
  );
  await suite.dir.run("b.yaml");
  expect(await suite.run(2)).toMatchObject({ asked: 1 + 2 });
});

test.concurrent.each([
  ["name no model", undefined, 1],
  ["repeat the name", "judge-latest", 0],
  ["name the model", "judge-1", 0],
])("a -latest judge whose replies %s is asked one cached question again", async (_, model, askedAtOnce) => {
  using suite = judgedBy("judge-latest", model);
  await suite.run(6);
  expect(await suite.run(6)).toMatchObject({ exitCode: 0, asked: askedAtOnce });
  suite.age(HOUR_MS);
  expect(await suite.run(6)).toMatchObject({ exitCode: 0, asked: 1 });
  expect(await suite.run(6)).toMatchObject({ exitCode: 0, asked: askedAtOnce });
  suite.age(HOUR_MS);
  suite.judge.score = 0;
  expect(await suite.run(6)).toMatchObject({ exitCode: 1, asked: 6 });
});

test.concurrent("calibration does not mix the verdicts of two models", async () => {
  using suite = judgedBy("judge", "judge-1");
  await suite.run(3);
  Object.assign(suite.judge, { model: "judge-2", score: 0 });
  const labels = ["fail", "fail", "fail", "pass"].map((label, id) => ({ id, input: `q${id}`, output: "a", label }));
  suite.dir.write("labels.jsonl", jsonl(labels));
  const { stdout } = await suite.dir.cli("calibrate", "a.eval.yaml", "--labels", "labels.jsonl", "--json");
  expect(JSON.parse(stdout).judges[0].disagreements.map(({ id }) => id)).toEqual(["3"]);
});

test.concurrent("the earlier cache, which does not know its judges, is deleted", async () => {
  using suite = judgedBy("judge", "judge-1");
  suite.dir.write(".proofmark/cache/answers-v2.sqlite", "");
  await suite.run(1);
  expect(suite.dir.exists(".proofmark/cache/answers-v2.sqlite")).toBe(false);
});
