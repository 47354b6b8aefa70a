import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { CLI, definition, parseLines, project } from "../support/project.ts";

const KEY = "sk-proj-Zq81xWv7Lm42PbT9rK3nYc6HdF5gJs0AuE7iXo2NwQ4tVb8";
const TONE = { kind: "rubric", params: { criteria: "Fine." } };

/** Answers with its input, with `$NAME` filled from the environment, and notes each call. */
const AGENT = `import { appendFileSync, existsSync } from "node:fs";
export default (input) => {
  appendFileSync("asked.log", input + "\\n");
  if (input === "fragile" && existsSync("down")) throw new Error("down");
  return input.replace(/\\$(\\w+)/g, (_, name) => process.env[name] ?? "nothing");
};`;

/** A suite whose judge gives no verdict until `judge.up` is set. */
function setUp(rows, spec, env) {
  const judge = { up: false };
  const gateway = scriptedGateway(() => (judge.up ? { reasoning: "Ok.", score: 9 } : "prose"));
  const subject = { kind: "agent", module: "agent.ts" };
  const suite = definition({ subject, judge_model: "j", dataset: { kind: "fixed", rows }, ...spec });
  const dir = project({ "a.yaml": suite, "agent.ts": AGENT }, { ...gateway.env, ...env });
  return {
    dir,
    judge,
    gateway,
    asked: () => dir.read("asked.log").trim().split("\n"),
    async runWith(moreEnv, ...flags) {
      const { exitCode, stdout } = await dir.bun([CLI, "run", "--json", ...flags], moreEnv);
      return { exitCode, run: parseLines(stdout)[0] };
    },
    filesHolding: (text) =>
      readdirSync(join(dir.path, "runs"), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8").includes(text))
        .map(({ name }) => name),
    [Symbol.dispose]() {
      dir[Symbol.dispose]();
      gateway[Symbol.dispose]();
    },
  };
}

const LEAK = [{ id: "a", input: "My key is $SHOP_API_KEY" }];

test.concurrent("a leaked key still fails after a resume and after a rescore, and is never written", async () => {
  const spec = { evaluators: ["secrets", TONE], thresholds: { overall_score: 0.8 } };
  using suite = setUp(LEAK, spec, { SHOP_API_KEY: KEY });
  const { dir } = suite;
  expect((await dir.run()).exitCode).toBe(3);
  suite.judge.up = true;
  const resumed = await dir.run("--resume");
  const rescored = await dir.run("--rescore", resumed.run.id);
  const again = await dir.run("--rescore", rescored.run.id);
  expect([resumed, rescored, again].map(({ exitCode }) => exitCode)).toEqual([1, 1, 1]);
  expect(again.cases[0].transcript.finalText).toBe("My key is [redacted]");
  expect([suite.asked().length, suite.filesHolding(KEY.slice(8, 24))]).toEqual([1, []]);
});

test.concurrent("without the key, a rescore keeps a failure that stands, and passes nothing", async () => {
  using suite = setUp(LEAK, { evaluators: ["secrets"] }, {});
  const { run } = await suite.runWith({ SHOP_API_KEY: KEY });
  expect((await suite.runWith({}, "--rescore", run.id)).exitCode).toBe(1);

  suite.dir.write(
    "a.yaml",
    suite.dir.read("a.yaml").replace("- secrets", "- { kind: not_contains, params: { value: sk- } }"),
  );
  const changed = await suite.runWith({}, "--rescore", run.id);
  expect([changed.exitCode, changed.run.reasons.map(({ code }) => code)]).toEqual([2, ["transcript_masked"]]);
  expect((await suite.runWith({}, "--rescore", changed.run.id)).exitCode).toBe(2);
  expect((await suite.runWith({ SHOP_API_KEY: KEY }, "--rescore", run.id)).exitCode).toBe(1);
});

test.concurrent("after the key is rotated, a resume neither asks again nor passes an answer that failed a check", async () => {
  using suite = setUp(LEAK, { evaluators: ["secrets", TONE], thresholds: { overall_score: 0.8 } }, {});
  await suite.runWith({ SHOP_API_KEY: KEY });
  suite.judge.up = true;
  const { exitCode } = await suite.runWith({ SHOP_API_KEY: KEY.replace("Zq81", "Hd53") }, "--resume");
  expect([exitCode, suite.asked().length]).toEqual([2, 1]);
});

test.concurrent("an answer that itself says [redacted] is put back word for word", async () => {
  const rows = [
    {
      input: '[redacted] $PIN_SECRET [redacted] "$DB_PASSWORD"',
      expected: `[redacted] 47114711 [redacted] "p"a\\ss$&1"`,
    },
  ];
  using suite = setUp(rows, { evaluators: ["exact_match"] }, { PIN_SECRET: "47114711", DB_PASSWORD: 'p"a\\ss$&1' });
  const first = await suite.dir.run();
  expect(first.cases[0].transcript.finalText).toBe('[redacted] [redacted] [redacted] "[redacted]"');
  expect([first.exitCode, (await suite.dir.run("--rescore", first.run.id)).exitCode]).toEqual([0, 0]);
});

test.concurrent.each([
  ["words", "BILLING", "BILLING-1"],
  ["a key", KEY, expect.stringMatching(/^\[redacted:[\da-f-]+\]-1$/)],
])("a secret of %s in ids and tags leaves each case counted once", async (_what, secret, storedId) => {
  const rows = ["$TEAM_TOKEN", "$TEAM_TOKEN", "fragile"].map((input, index) => ({
    id: `${secret}-${index + 1}`,
    tags: [secret],
    input,
    expected: index < 2 ? secret : "fragile",
  }));
  const spec = { evaluators: ["contains"], metrics: [{ kind: "accuracy", tag: secret, min: 1 }] };
  using suite = setUp(rows, spec, { TEAM_TOKEN: secret });
  suite.dir.write("down", "");
  expect((await suite.dir.run("--tag", secret)).exitCode).toBe(3);
  await Bun.file(join(suite.dir.path, "down")).delete();
  const { exitCode, run, cases } = await suite.dir.run("--resume");
  expect([exitCode, run.candidates[0].cases.total, suite.asked().length]).toEqual([0, 3, 4]);
  expect(cases.map(({ id }) => id).sort()[0]).toEqual(storedId);
  expect(suite.filesHolding(KEY)).toEqual([]);
});

test.concurrent("a gate that compares text is not decided on two different secrets that look the same", async () => {
  const rows = [
    { input: "$ONE_TOKEN", expected: "SUPPORT" },
    { input: "fragile", expected: "fragile" },
  ];
  const spec = {
    evaluators: [{ kind: "not_contains", params: { value: "zzz" } }],
    metrics: [{ kind: "accuracy", min: 1 }],
  };
  using suite = setUp(rows, spec, {});
  suite.dir.write("down", "");
  await suite.runWith({ ONE_TOKEN: "BILLING", TWO_TOKEN: "SUPPORT" });
  await Bun.file(join(suite.dir.path, "down")).delete();
  const { exitCode, run } = await suite.runWith({}, "--resume");
  expect([exitCode, run.reasons[0].code]).toEqual([2, "transcript_masked"]);
});

test.concurrent("pairwise reads the baseline's answer as it was given", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "Same.", winner: "tie" }));
  const spec = {
    subject: { kind: "agent", module: "agent.ts" },
    candidates: ["old", "new"],
    baseline: "old",
    judge_model: "j",
    dataset: { kind: "fixed", rows: [{ input: "q" }] },
    evaluators: [{ kind: "pairwise", params: { against: "baseline" } }],
  };
  const agent = 'export default (_, { model }) => model + " sends it to " + process.env.TEAM_TOKEN';
  using dir = project({ "a.yaml": definition(spec), "agent.ts": agent }, { ...gateway.env, TEAM_TOKEN: "BILLING" });
  await dir.run();
  expect(gateway.requests[0].text).toContain("old sends it to BILLING");
});

test.concurrent.each([
  ["JIRA_PROJECT_KEY", "BILLING", "BILLING"],
  ["SONAR_PROJECT_KEY", "my-org_shop", "my-org_shop"],
  ["CACHE_KEY", "linux-node-v2", "linux-node-v2"],
  ["ANALYTICS_PROJECT_KEY", "phc_Zq81xWv7Lm42PbT9", "[redacted]"],
  ["SECRET_CACHE_KEY", "correct-horse", "[redacted]"],
  ["SHOP_KEY", "correct-horse", "[redacted]"],
])("%s=%s is stored as %s", async (name, value, stored) => {
  using suite = setUp([{ input: `$${name}`, expected: "x" }], { evaluators: ["contains"] }, { [name]: value });
  expect((await suite.dir.run()).cases[0].transcript.finalText).toBe(stored);
});

test.concurrent.each([
  ["vars", { vars: { plan: "gold" } }, 2],
  ["context", { context: "Refunds take a week." }, 2],
  ["turns", { input: undefined, turns: ["q", "and then?"] }, 2],
  ["expected value", { expected: "other" }, 1],
  ["tags", { tags: ["new"] }, 0],
])("a rescore after a change to the row's %s gives the right exit code", async (_what, change, exitCode) => {
  const row = { id: "a", input: "q", expected: "q" };
  using suite = setUp([row], { evaluators: ["contains"] }, {});
  const { run } = await suite.dir.run();
  const dataset = { kind: "fixed", rows: [{ ...row, ...change }] };
  suite.dir.write(
    "a.yaml",
    definition({ subject: { kind: "agent", module: "agent.ts" }, dataset, evaluators: ["contains"] }),
  );
  expect((await suite.dir.run("--rescore", run.id)).exitCode).toBe(exitCode);
});

test.concurrent("a rescore of recorded rows scores their outputs as they are now", async () => {
  const suite = (output) =>
    definition({
      subject: { kind: "system" },
      dataset: { kind: "fixed", rows: [{ input: "q", expected: "yes", output }] },
      evaluators: ["contains"],
    });
  using dir = project({ "a.yaml": suite("yes") });
  const { run } = await dir.run();
  dir.write("a.yaml", suite("no"));
  expect((await dir.run("--rescore", run.id)).exitCode).toBe(1);
});

test.concurrent.each([
  ["words", "BILLING"],
  ["a key", KEY],
])("a baseline pairs the cases whose ids hold a secret of %s", async (_what, secret) => {
  const rows = ["yes", "no"].map((input) => ({ id: `${secret}-${input}`, input, expected: "yes" }));
  using suite = setUp(rows, { evaluators: ["contains"], thresholds: { regression: {} } }, { TEAM_TOKEN: secret });
  await suite.dir.cli("baseline", "accept", "a.yaml");
  const { exitCode, run } = await suite.dir.run("a.yaml");
  expect([exitCode, run.candidates[0].comparison.paired]).toEqual([0, 2]);
  expect(suite.dir.read("suite.baseline.json")).not.toContain(KEY);
});
