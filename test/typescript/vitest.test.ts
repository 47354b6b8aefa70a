import { describe, expect, test } from "bun:test";
import { noNode } from "../support/node.ts";
import { CLI } from "../support/project.ts";
import { evalFile, forVitest, testsIn, vitestProject } from "./support.ts";

const file = (fields, before, after) => forVitest(evalFile(fields, before, after));
const ONE_FAILS = 'cases: [{ id: "a", input: "good" }, { id: "b", input: "bad" }]';
/** Each case passes, and the gate does not. */
const MISSED_GATE = "agent: (input) => pause(20).then(() => input), runEvaluators: [pm.latencyPercentile(50, 1)]";

describe.skipIf(noNode)("under Vitest", () => {
  test.each(["forks", "threads", "vmForks", "vmThreads"])("in the pool %s, each case has its test", async (pool) => {
    using dir = vitestProject({
      "a.eval.ts": file(ONE_FAILS),
      "b.eval.ts": file(`name: "gate", ${MISSED_GATE}`),
      "c.eval.ts": file('name: "exit", agent: () => process.exit(0)'),
      "d.eval.ts": file(
        'name: "own", evaluators: [async ({ vars }) => vars.n === 1], cases: [{ id: "a", input: { q: 1 }, vars: { n: 1 } }]',
      ).replace("pm.inProcess((input) => input)", "({ q }) => ({ output: { q } })"),
    });
    const result = await dir.vitest(`--pool=${pool}`);
    const { passed, failed } = testsIn(result);
    expect(passed.sort()).toEqual(["gate > a", "own > a", "own > verdict", "s > a"]);
    expect(failed.sort()).toEqual(["exit > a", "exit > verdict", "gate > verdict", "s > b", "s > verdict"]);
    expect([result.exitCode, dir.runIds().length]).toEqual([1, 4]);
    expect(result.stdout).toContain("KONTINENT_EVAL_RESULT suite=own classification=pass\n");
  });

  test.each([
    ["a name filter that matches nothing", ["-t", "nothing"]],
    ["a name filter that matches a passing case", ["-t", "s.* a$"]],
    ["a line number", ["x.eval.ts:6"]],
    ["concurrent, shuffled and retried tests", ["--sequence.concurrent", "--sequence.shuffle", "--retry=2"]],
  ])("a failing suite fails, and runs once, with %s", async (_what, args) => {
    using dir = vitestProject({ "x.eval.ts": file(ONE_FAILS, "", 'test("other", () => {});') });
    const result = await dir.vitest(...args);
    expect([result.exitCode, dir.runIds().length]).toEqual([1, 1]);
    expect(testsIn(result).failed).toContain("s > verdict");
  });

  test("files that share a worker each get their own suites", async () => {
    using dir = vitestProject({ "a.eval.ts": file('name: "a"'), "b.eval.ts": file(`name: "b", ${MISSED_GATE}`) });
    const result = await dir.vitest("--no-isolate", "--no-file-parallelism");
    expect(testsIn(result).failed).toEqual(["b > verdict"]);
    expect(
      dir
        .runIds()
        .map((id) => JSON.parse(dir.read(`runs/${id}/run.json`)).file)
        .sort(),
    ).toEqual(["a.eval.ts", "b.eval.ts"]);
  });

  test('a suite from "proofmark" fails its file, unless the file calls runEval', async () => {
    const plain = (before, after) => evalFile("", before, after).replace('"bun:test"', '"vitest"');
    const inTest = (body) => `import * as pm from "proofmark"; import { expect, test } from "vitest";
      const config = { name: "s", agent: () => "a", cases: [{ input: "q", evaluators: [() => false] }] };
      test("t", async () => { ${body} });`;
    using dir = vitestProject({
      "alone.eval.ts": plain(),
      "beside.test.ts": plain("", 'test("other", () => {});'),
      "forgotten.test.ts": inTest("pm.defineEval(config);"),
      "run.test.ts": inTest('expect((await pm.runEval(pm.defineEval(config))).verdict).toBe("fail");'),
    });
    const { stderr, exitCode } = await dir.vitest("--passWithNoTests");
    const failed = [...stderr.matchAll(/^ FAIL +(\S+)/gm)].map(([, name]) => name);
    expect([exitCode, failed.sort()]).toEqual([1, ["alone.eval.ts", "beside.test.ts", "forgotten.test.ts"]]);
    expect(stderr).toContain('Import defineEval from "proofmark/vitest"');
  });

  test("an error that no case caused is still Vitest's to report", async () => {
    const stray = 'const { promise, resolve } = Promise.withResolvers(); promise.then(() => JSON.parse("{"));';
    using dir = vitestProject({
      "x.eval.ts": file("agent: (input) => (resolve(), pause(200).then(() => input))", stray),
    });
    const { exitCode, stderr } = await dir.vitest();
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Unhandled Rejection")]);
  });

  test("a hook that skips the verdict fails the file", async () => {
    using dir = vitestProject({ "x.eval.ts": file("", "beforeEach((context) => context.skip());") });
    const { exitCode, stderr } = await dir.vitest();
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("The suite s did not run")]);
  });

  test("fake timers do not hang a run", async () => {
    using dir = vitestProject({ "x.eval.ts": file("", 'import { vi } from "vitest"; vi.useFakeTimers();') });
    expect(testsIn(await dir.vitest())).toEqual({ passed: ["s > a", "s > verdict"], failed: [] });
  });
});

describe.skipIf(noNode)("proofmark run on a file for Vitest", () => {
  const MOCKED = {
    "words.ts": 'export const first = "real";',
    "setup.ts": 'globalThis.second = "o";',
    "x.eval.ts": `import { contains, defineEval } from "proofmark/vitest";
      import { scriptedGateway } from "proofmark/testing";
      import { afterAll, beforeAll, vi } from "vitest";
      import { first } from "./words.ts";
      vi.mock("./words.ts", () => ({ first: "go" }));
      let third = "";
      beforeAll(() => { third = "d"; });
      afterAll(() => console.log("cleaned"));
      defineEval({ name: "s", agent: () => first + second + third, judgeModel: "j", gateway: await scriptedGateway({ score: 9 }),
        cases: [{ id: "a", input: "q", evaluators: [contains("good")], judge: { criteria: "Good." } }] });`,
  };
  const settings = { setupFiles: ["./setup.ts"], pool: "threads" };

  test.each([
    ["its config", settings],
    ["a project in its config", { projects: [{ test: { include: ["*.eval.ts"], ...settings } }] }],
  ])("applies its hooks, its mocks and the set-up of %s", async (_where, config) => {
    using dir = vitestProject(MOCKED, {}, config);
    const { exitCode, cases, stderr } = await dir.run("x.eval.ts", "--trials", "2");
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining("cleaned")]);
    expect(cases.map(({ transcript }) => transcript.finalText)).toEqual(["good", "good"]);
    expect((await dir.cli("validate", "x.eval.ts")).stdout).toContain("is valid");
    expect(dir.runIds()).toHaveLength(1);
  });

  test("stores what it has when it is interrupted", async () => {
    const agent = 'agent: (input) => input === "good" ? input : (console.log("waiting"), new Promise(() => {}))';
    using dir = vitestProject({ "x.eval.ts": file(`${agent}, concurrency: 1, ${ONE_FAILS}`) });
    await using child = dir.spawn([CLI, "run", "--json", "x.eval.ts"]);
    for await (const chunk of child.stderr.values({ preventCancel: true }))
      if (Buffer.from(chunk).includes("waiting")) break;
    child.kill("SIGTERM");
    const run = JSON.parse(await child.stdout.text());
    expect([await child.exited, run.reasons[0].code]).toEqual([3, "interrupted"]);
    expect(run.candidates[0].cases).toMatchObject({ passed: 1, errored: 1 });
  });
});

test.skipIf(noNode).each([
  ["is never run", "", 1],
  ["is run by a test", 'test("runs", async () => { await runEval(suite); });', 0],
  ["is run by a later hook", "afterAll(() => runEval(suite));", 0],
])("a plain suite that is defined in beforeAll and %s", async (_how, use, exitCode) => {
  const file = (around) => `import { contains, defineEval, runEval } from "proofmark";
    import { afterAll, beforeAll, describe, test } from "vitest";
    const body = () => {
      let suite;
      beforeAll(() => { suite = defineEval({ name: "s", agent: () => "a", cases: [{ input: "a" }], evaluators: [contains("a")] }); });
      test("other", () => {});
      ${use}
    };
    ${around}`;
  using dir = vitestProject({ "a.test.ts": file("body();"), "b.test.ts": file('describe("d", body);') });
  const result = await dir.vitest();
  expect(result.exitCode).toBe(exitCode);
  expect(result.stdout).toContain(exitCode ? "2 failed (2)" : "2 passed (2)");
  if (exitCode) expect(result.stderr).toContain("The suite s was defined and never run");
});

test.skipIf(noNode).each(["threads", "vmThreads"])("in the pool %s, an agent that spins is stopped", async (pool) => {
  using dir = vitestProject({ "x.eval.ts": file("agent: { timeout: 300, run() { for (;;); } }") }, {}, { pool });
  const { exitCode, stdout, stderr } = await dir.vitest();
  expect(exitCode).toBe(1);
  expect(stdout + stderr).toContain("subject_timeout");
});
