import { expect, test } from "bun:test";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { commitAll } from "../support/git.ts";
import { CLI, definition, project } from "../support/project.ts";

const ROWS = ["a", "b", "c"].map((id) => ({ id, input: id, expected: "yes", tags: id === "a" ? "first" : "rest" }));
const suite = (spec = {}, name = "suite") =>
  definition(
    {
      subject: { kind: "agent", module: "../src/agent.ts" },
      dataset: { kind: "fixed", rows: ROWS },
      evaluators: ["contains"],
      concurrency: 1,
      ...spec,
    },
    name,
  );

/** Does for each case what `mood.json` says, and leaves files behind as agents do. */
const AGENT = `import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { word } from "./word.ts";
export default (input, { model }) => {
  appendFileSync("calls.txt", input);
  writeFileSync("scratch-" + crypto.randomUUID() + ".py", "");
  const moods = JSON.parse(readFileSync("mood.json", "utf8"));
  const mood = moods[input] ?? moods[model + " " + input];
  if (mood === "kill") process.kill(Number(readFileSync("pid", "utf8")), "SIGKILL");
  if (mood === "kill") return new Promise(() => {});
  if (mood === "throw") throw new Error("down");
  return mood ?? word;
};`;

function setUp({ git = false, spec = {} } = {}) {
  const files = { "evals/a.yaml": suite(spec), "src/agent.ts": AGENT, "src/word.ts": 'export const word = "yes";' };
  const dir = project({ ...files, "prompt.md": "Be brief.", "report.md": "" });
  if (git) commitAll(dir);
  const feel = (moods) => dir.write("mood.json", JSON.stringify(moods));
  feel({});
  return Object.assign(dir, {
    feel,
    runUntilKilled(...flags) {
      const child = dir.spawn([CLI, "run", ...flags]);
      dir.write("pid", String(child.pid));
      return child.exited;
    },
  });
}

const idsOf = ({ cases }) => [...new Set(cases.map(({ id }) => id))].sort();
const edit = (name) => (dir) => dir.write(name, `${dir.read(name)}\n// Edited.`);

test.concurrent.each([
  ["a new commit", true, commitAll, "The commit"],
  ["a tracked file", true, edit("prompt.md"), "prompt.md"],
  ["a deleted tracked file", true, (dir) => rmSync(join(dir.path, "prompt.md")), "prompt.md"],
  ["a module that the agent imports, outside git", false, edit("src/word.ts"), "src/word.ts"],
])("a resume refuses %s, and stores nothing", async (_what, git, change, named) => {
  using dir = setUp({ git });
  dir.feel({ b: "throw" });
  const { run } = await dir.run();
  dir.feel({});
  change(dir);
  const refused = await dir.run("--resume");
  expect([refused.exitCode, refused.run.reasons[0].code]).toEqual([2, "run_changed"]);
  expect(refused.run.reasons[0].message).toContain(named);
  expect([dir.runIds(), JSON.parse(dir.read(`runs/${run.id}/run.json`))]).toEqual([[run.id], run]);
});

test.concurrent("a resume refuses a second edit of a modified file, and accepts its undoing", async () => {
  using dir = setUp({ git: true });
  dir.write("prompt.md", "First edit.");
  await dir.run();
  dir.write("prompt.md", "Other edit.");
  expect((await dir.run("--resume")).exitCode).toBe(2);
  dir.write("prompt.md", "First edit.");
  expect((await dir.run("--resume")).exitCode).toBe(0);
});

test.concurrent.each([
  ["untracked", ""],
  ["ignored", "build\n"],
])("a finished pass is not resumed once its %s agent has changed", async (_what, ignored) => {
  using dir = project({ ".gitignore": ignored, "a.yaml": suite({ subject: { kind: "agent", cmd: ["build/agent"] } }) });
  commitAll(dir);
  const build = (answer) => {
    dir.write("build/agent", `#!/bin/sh\necho '{"final_text": "${answer}"}'`);
    chmodSync(join(dir.path, "build/agent"), 0o755);
  };
  build("yes");
  expect((await dir.run()).exitCode).toBe(0);
  build("no");
  expect((await dir.run("--resume")).run.reasons[0].message).toContain("build/agent");
});

test.concurrent.each([true, false])("what a run itself wrote does not hold back its resume (git: %p)", async (git) => {
  using dir = setUp({ git });
  dir.feel({ b: "throw" });
  const first = await dir.run("--markdown", "report.md", "--junit", "junit.xml");
  dir.feel({});
  const { exitCode, run } = await dir.run("--resume");
  expect([exitCode, dir.read("calls.txt"), run.provenance.gitCommit]).toEqual([
    0,
    "abcb",
    first.run.provenance.gitCommit,
  ]);
});

test.concurrent("a resume refuses another gateway or other params, and takes a new key or timeout", async () => {
  let isDown = true;
  using gateway = scriptedGateway(({ text }) => (isDown && text === "b" ? failure(503) : "yes"));
  using other = scriptedGateway(() => "yes");
  using dir = project({ "a.yaml": suite({ subject: { kind: "model", ref: "m" } }) }, gateway.env);
  const resume = async (config, env = {}) => {
    dir.write("proofmark.yaml", JSON.stringify(config));
    return (await dir.bun([CLI, "run", "--resume"], env)).exitCode;
  };
  dir.write("proofmark.yaml", "calls: { retries: 0 }");
  expect((await dir.run()).exitCode).toBe(3);
  isDown = false;
  expect(await resume({}, other.env)).toBe(2);
  expect(await resume({ gateways: { m: { base_url: other.url } } })).toBe(2);
  expect(await resume({ models: { m: { params: { temperature: 2 } } } })).toBe(2);
  expect(await resume({ calls: { timeout_ms: 99_000 } }, { KONTINENT_API_KEY: "sk-renewed-0123456789" })).toBe(0);
  expect(other.requests).toEqual([]);
});

test.concurrent("a resume refuses a bot whose URL now leads elsewhere", async () => {
  using first = scriptedGateway(() => "yes");
  using second = scriptedGateway(() => "no");
  const subject = { kind: "bot", url: "\u0024{BOT_URL}/chat", request: { q: "{{ input }}" } };
  using dir = project({ "a.yaml": suite({ subject }) });
  const run = async ({ url }, ...flags) => (await dir.bun([CLI, "run", ...flags], { BOT_URL: url })).exitCode;
  expect([await run(first), await run(first, "--resume"), await run(second, "--resume")]).toEqual([0, 0, 2]);
});

test.concurrent("a rescore keeps the commit and the age of the answers that it scores", async () => {
  using dir = setUp({ git: true });
  const old = await dir.run();
  dir.write("src/word.ts", 'export const word = "no";');
  commitAll(dir);
  const today = await dir.run();
  const rescored = await dir.run("--rescore", old.run.id);
  const twice = await dir.run("--rescore", rescored.run.id);
  expect([twice.exitCode, twice.run.provenance.gitCommit]).toEqual([0, old.run.provenance.gitCommit]);
  expect((await dir.cli("report", "--latest")).exitCode).toBe(1);
  expect(idsOf(await dir.run("--failed"))).toEqual(["a", "b", "c"]);

  dir.write("evals/a.yaml", suite({ evaluators: [{ kind: "contains", params: { value: "no" } }] }));
  await dir.run("--rescore", today.run.id);
  rmSync(join(dir.path, "runs", dir.runIds().at(-2)), { recursive: true });
  expect((await dir.cli("report", "--latest")).exitCode).toBe(0);
});

test.concurrent("a rescore cannot stand for a candidate or a version that was not called", async () => {
  using dir = setUp({ spec: { candidates: ["x"] } });
  const { run } = await dir.run();
  expect((await dir.run("--rescore", run.id, "--subject-version", "v2")).exitCode).toBe(2);
  dir.write("evals/a.yaml", suite({ candidates: ["x", "y"] }));
  expect((await dir.run("--rescore", run.id)).run.reasons[0].message).toContain('the candidate "y"');
  expect((await dir.run("--rescore", run.id, "--candidate", "x")).exitCode).toBe(0);
});

test.concurrent("--latest keeps a regression that only a refusal, a mistake or recorded outputs have followed", async () => {
  const dataset = { kind: "fixed", rows: ROWS.map((row) => ({ ...row, output: "yes" })) };
  using dir = setUp({ spec: { dataset } });
  dir.feel({ a: "no" });
  await dir.run();
  expect((await dir.run("--recorded")).exitCode).toBe(0);
  edit("src/agent.ts")(dir);
  expect((await dir.run("--resume")).exitCode).toBe(2);
  dir.write("evals/a.yaml", suite({ evaluators: ["contians"] }));
  expect((await dir.run()).exitCode).toBe(2);
  expect((await dir.cli("report", "--latest")).exitCode).toBe(1);
  dir.write("evals/a.yaml", suite({ dataset }));
  dir.feel({});
  await dir.run();
  expect((await dir.cli("report", "--latest")).exitCode).toBe(0);
});

test.concurrent("--failed takes the cases that a kill left unrun, or short of a trial or a candidate", async () => {
  using dir = setUp({ spec: { candidates: ["x", "y"], trials: 2 } });
  dir.feel({ "y b": "kill" });
  await dir.runUntilKilled();
  const [killed] = dir.runIds();
  dir.feel({});
  expect(idsOf(await dir.run("--failed", killed))).toEqual(["b", "c"]);
  rmSync(join(dir.path, "runs", dir.runIds()[1]), { recursive: true });
  expect(idsOf(await dir.run("--failed"))).toEqual(["b", "c"]);
});

test.concurrent("--failed looks past narrowed runs, and takes new rows and new suites", async () => {
  using dir = setUp();
  dir.feel({ a: "no", b: "no" });
  await dir.run();
  dir.feel({ b: "no" });
  await dir.run("--case", "a");
  expect(idsOf(await dir.run("--failed"))).toEqual(["b"]);
  dir.feel({});
  expect((await dir.run("--failed")).exitCode).toBe(0);
  const nothing = await dir.cli("run", "--failed");
  expect([nothing.exitCode, nothing.stderr]).toEqual([2, expect.stringContaining("no_cases")]);

  dir.write("evals/b.yaml", suite({}, "second"));
  expect((await dir.run("--failed")).runs.map((run) => run.suite)).toEqual(["second"]);
  dir.write("evals/a.yaml", suite({ dataset: { kind: "fixed", rows: [...ROWS, { ...ROWS[0], id: "d" }] } }));
  const added = await dir.run("--failed");
  expect([added.runs.length, idsOf(added)]).toEqual([1, ["d"]]);
});

test.concurrent("--failed RUN keeps to that run's filter, and a run of failed cases can be resumed", async () => {
  using dir = setUp();
  dir.feel({ b: "no" });
  const { run } = await dir.run("--tag", "rest");
  expect(idsOf(await dir.run("--failed", run.id))).toEqual(["b"]);
  dir.feel({ b: "throw" });
  expect(idsOf(await dir.run("--failed"))).toEqual(["a", "b"]);
  dir.feel({});
  const resumed = await dir.run("--failed", "--resume");
  expect([resumed.exitCode, idsOf(resumed)]).toEqual([0, ["a", "b"]]);
});

test.concurrent("--failed does not pass over a suite that failed though its cases passed", async () => {
  using dir = setUp({ spec: { metrics: [{ kind: "latency_percentile", params: { p: 95 }, min: 1e6 }] } });
  dir.write("evals/b.yaml", suite({}, "second"));
  await dir.run();
  expect((await dir.run("--failed")).runs.map((run) => [run.suite, run.verdict])).toEqual([["suite", "fail"]]);
});

test.concurrent("a resume reads only the runs of its own suite", async () => {
  using dir = setUp();
  dir.write("runs/20200101-000000000-other-abcd/run.json", "damaged");
  await dir.run();
  expect((await dir.run("--resume")).exitCode).toBe(0);
});
