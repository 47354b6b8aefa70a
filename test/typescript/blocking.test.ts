import { expect, test } from "bun:test";
import { CLI, definition, project } from "../support/project.ts";
import { evalFile, moduleSuite } from "./support.ts";

async function until(condition) {
  while (!condition()) await Bun.sleep(20);
}

/** Resolves once the process in the file has ended; a zombie has. */
function ended(dir, file) {
  const state = () => Bun.spawnSync(["ps", "-o", "stat=", "-p", dir.read(file).trim()]).stdout.toString();
  return until(() => /^(Z|$)/.test(state().trim())).then(() => true);
}

const SLEEP_SYNC = "const sleepSync = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);";

// A latency is right when no other case blocked the thread during the call. The agent counts that, and times nothing.
const COUNTING = `${SLEEP_SYNC}
  let blocks = 0, waiting = 0, peak = 0;
  const block = () => { blocks++; sleepSync(40); };
  async function wait(ms) {
    const before = blocks;
    peak = Math.max(peak, ++waiting);
    await pause(ms);
    waiting--;
    return JSON.stringify({ disturbed: blocks - before, peak });
  }`;

async function observe(fields) {
  const cases = 'Array.from({ length: 12 }, (_, index) => ({ input: "q" + index }))';
  const shared = `cases: ${cases}, evaluators: [pm.isJson()], runEvaluators: [pm.latencyPercentile(95, 60_000)]`;
  using dir = project({ "x.eval.ts": evalFile(`${shared}, ${fields}`, COUNTING) });
  return (await dir.run()).cases.map(({ transcript }) => ({ ...transcript, ...JSON.parse(transcript.finalText) }));
}

test.each([
  ["an agent that awaits and then blocks", "agent: pm.inProcess(() => wait(10).finally(block))"],
  ["an agent that blocks and then awaits", "agent: pm.inProcess(() => { block(); return wait(10); })"],
  [
    "an agent that blocks in every other case",
    "agent: pm.inProcess((input) => wait(10).finally(() => input.at(-1) % 2 || block()))",
  ],
  ["a slow check", "agent: pm.inProcess(() => wait(10)), evaluators: [pm.custom(() => { block(); return true; })]"],
])("%s is kept out of the other cases' latency", async (_what, fields) => {
  expect((await observe(fields)).map(({ disturbed }) => disturbed)).toEqual(Array(12).fill(0));
});

test("each call of a synchronous agent is timed before the next one starts", async () => {
  const agent = `pm.inProcess(async () => {
    const disturbed = waiting++;
    block();
    queueMicrotask(async () => { for (let hop = 0; hop < 20; hop++) await 0; waiting--; });
    return JSON.stringify({ disturbed });
  })`;
  expect((await observe(`agent: ${agent}`)).map(({ disturbed }) => disturbed)).toEqual(Array(12).fill(0));
});

test("a slow agent stays concurrent, and keeps its whole latency beside a check that blocks", async () => {
  const seen = await observe(
    "agent: pm.inProcess(() => wait(1000)), evaluators: [pm.custom(() => { block(); return true; })]",
  );
  expect(Math.max(...seen.map(({ peak }) => peak))).toBeGreaterThan(1);
  expect(Math.min(...seen.map(({ latencyMs }) => latencyMs))).toBeGreaterThanOrEqual(999);
});

const spinner = (pause) => `import { spawn } from "node:child_process";
  import { existsSync, renameSync, writeFileSync } from "node:fs";
  export default async (input) => {
    if (input === "good 1" || existsSync("pid")) return input;
    ${pause}
    writeFileSync("child", String(spawn("sleep", ["999"], { stdio: "ignore" }).pid));
    writeFileSync("pid.tmp", String(process.pid));
    renameSync("pid.tmp", "pid");
    for (;;);
  };`;
const AWAITS = "await new Promise((done) => setTimeout(done, 10));";

/** Its second case spins, the first time that it is run. */
function spinningProject(file, pause, timeout = "5m") {
  const rows = ["good 1", "good 2", "good 3"].map((input) => ({ input }));
  const subject = { kind: "agent", module: "agent.ts", timeout };
  const fields = `agent: pm.inProcess(agent, { timeout: "${timeout}" }), concurrency: 1, cases: ${JSON.stringify(rows)}`;
  const suite = file.endsWith(".ts")
    ? evalFile(fields, 'import agent from "./agent.ts";')
    : definition(moduleSuite({ subject, concurrency: 1, dataset: { kind: "fixed", rows } }), "s");
  return project({ "agent.ts": spinner(pause), [file]: suite });
}

async function expectStoppedAndResumable(dir, run, code) {
  const [stdout, exitCode] = await Promise.all([run.stdout.text(), run.exited]);
  expect(exitCode).toBe(3);
  expect(stdout).toContain(`[${code}]`);
  expect(stdout.match(/KONTINENT_EVAL_RESULT.*/g)).toEqual([
    "KONTINENT_EVAL_RESULT suite=s classification=harness_error",
  ]);
  expect([await ended(dir, "pid"), await ended(dir, "child")]).toEqual([true, true]);
  const resumed = await dir.run("--resume");
  expect([resumed.exitCode, resumed.cases.length, dir.runIds().length]).toEqual([0, 3, 1]);
  expect(resumed.run.notes.join()).toContain("Resumed");
}

for (const file of ["s.eval.yaml", "s.eval.ts"]) {
  test.each([
    ["at once", "", "subject_timeout"],
    ["after an await", AWAITS, "thread_blocked"],
  ])(`${file}: an agent that spins %s is ended by its timeout`, async (_when, pause, code) => {
    using dir = spinningProject(file, pause, "1s");
    await expectStoppedAndResumable(dir, dir.spawn([CLI, "run"]), code);
  });

  test(`${file}: a spinning agent is ended by --timeout`, async () => {
    using dir = spinningProject(file, AWAITS);
    await expectStoppedAndResumable(dir, dir.spawn([CLI, "run", "--timeout", "5s"]), "gate_timeout");
  });

  test.each(["SIGINT", "SIGTERM"])(`${file}: a spinning agent is ended by %s`, async (signal) => {
    using dir = spinningProject(file, "");
    const run = dir.spawn([CLI, "run"]);
    await until(() => dir.exists("pid"));
    run.kill(signal);
    await expectStoppedAndResumable(dir, run, "interrupted");
  });

  test(`${file}: a spinning agent and its child end when the command is killed`, async () => {
    using dir = spinningProject(file, AWAITS);
    const run = dir.spawn([CLI, "run"]);
    await until(() => dir.exists("pid"));
    run.kill("SIGKILL");
    expect([await ended(dir, "pid"), await ended(dir, "child")]).toEqual([true, true]);
    expect((await dir.run("--resume")).run.notes.join()).toContain("1 finished case");
  });
}

test("under bun test, a spinning agent is ended by its timeout, and by a signal", async () => {
  const files = (timeout) => ({
    "s.eval.ts": evalFile(
      `agent: pm.inProcess(async () => { await Bun.write("pid", ""); for (;;); }, { timeout: "${timeout}" })`,
    ),
  });
  using timed = project(files("1s"));
  const { exitCode, stderr } = await timed.bun(["test", "./s.eval.ts"]);
  expect(exitCode).not.toBe(0);
  expect(stderr).toMatch(/\[thread_blocked\]\nKONTINENT_EVAL_RESULT suite=s classification=harness_error/);

  using signalled = project(files("5m"));
  const run = signalled.spawn(["test", "./s.eval.ts"]);
  await until(() => signalled.exists("pid"));
  run.kill("SIGTERM");
  expect(await run.exited).not.toBe(0);
});

test("an agent that blocks past its timeout and then answers has timed out", async () => {
  const agent = 'pm.inProcess(async () => { await 0; sleepSync(300); return "good"; }, { timeout: 100 })';
  using dir = project({ "x.eval.ts": evalFile(`agent: ${agent}`, SLEEP_SYNC) });
  expect((await dir.run()).cases).toMatchObject([{ error: { code: "subject_timeout" } }]);
});

// The pause lets the command line note the command, which it can do only once that has started.
const HANGS = ["sh", "-c", "sleep 999 & sleep 0.5; echo $! > pid.tmp; mv pid.tmp pid; wait"];
test.each([
  ["an agent", { "s.yaml": definition(moduleSuite({ subject: { kind: "agent", cmd: HANGS } })) }],
  ["an eval file's agent", { "s.eval.ts": evalFile(`agent: pm.subprocess({ cmd: ${JSON.stringify(HANGS)} })`) }],
  [
    "a custom check",
    {
      "agent.ts": "export default (input) => input;",
      "s.yaml": definition(moduleSuite({ evaluators: [{ kind: "custom", params: { cmd: HANGS } }] })),
    },
  ],
])("the command of %s ends when we are killed", async (_whose, files) => {
  using dir = project(files);
  const run = dir.spawn([CLI, "run"]);
  await until(() => dir.exists("pid"));
  run.kill("SIGKILL");
  expect(await ended(dir, "pid")).toBe(true);
});

test("a row's custom check that awaits and then spins is ended by its timeout", async () => {
  const evaluators = [{ kind: "custom", params: { module: "check.ts", timeout: "1s" } }];
  const dataset = { kind: "fixed", rows: [{ input: "a", output: "b", evaluators }] };
  using dir = project({
    "check.ts": "export default async () => { await new Promise(setImmediate); for (;;); };",
    "s.yaml": definition({ subject: { kind: "system" }, dataset }),
  });
  const { exitCode, runs } = await dir.run();
  expect([exitCode, runs]).toMatchObject([3, [{ reasons: [{ code: "thread_blocked" }] }]]);
});

test("a check that spins among many is stopped, and only its case is errored", async () => {
  const cases = 'Array.from({ length: 300 }, (_, index) => ({ id: "c" + index, input: "good" }))';
  const check = '{ timeout: "2s", run({ id }) { while (id === "c250"); return true; } }';
  using dir = project({ "x.eval.ts": evalFile(`cases: ${cases}, evaluators: [${check}]`) });
  const { run, cases: results } = await dir.run();
  expect(run.candidates[0].cases).toMatchObject({ passed: 299, errored: 1 });
  expect(results.find(({ error }) => error)).toMatchObject({
    id: "c250",
    error: { message: expect.stringContaining("timed out") },
  });
});
