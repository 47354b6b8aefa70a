import { describe, expect, test } from "bun:test";
import { NODE, noNode } from "../support/node.ts";
import { ON_NODE, project } from "../support/project.ts";
import { asserting, bothWays, evalFile, forVitest, usesVitest, vitestProject } from "./support.ts";

const SUITE =
  'const suite = (name) => pm.defineEval({ name, agent: () => "good", cases: [{ input: "a", evaluators: [pm.contains("good")] }] });';
const script = (code) => `import * as pm from "proofmark"; ${SUITE}\n${code}`;

describe("the runner of an eval file", () => {
  test.each([
    ['import { before } from "node:test"; before(async () => {});', "node:test"],
    ['import "./hooks.ts";', "node:test"],
    ['const tape = require("tape");', "tape"],
  ])("one that is not supported is refused: %s", async (code, runner) => {
    const hooks = 'const { after } = await import("node:test"); after(() => { throw new Error(); }); export {};';
    using dir = project({ "x.eval.ts": script(`${code} suite("s");`), "hooks.ts": hooks });
    const { exitCode, run } = await dir.run("x.eval.ts");
    expect([exitCode, run.reasons[0].message]).toEqual([2, expect.stringContaining(`uses ${runner},`)]);
  });

  test("comments, strings, types, mocks and guarded imports do not choose it", async () => {
    using dir = project({
      "x.eval.ts": script(`// import from "proofmark/vitest" later
        import type { TestContext } from "node:test";
        import { mock } from "node:test";
        import { open } from "./app.ts";
        await open(mock, 'import "tape"');
        if ((typeof Bun === "undefined") === ${ON_NODE}) suite("s");`),
      "app.ts": `export async function open() {
        if (typeof Bun !== "undefined") await Promise.all([import("bun:sqlite"), import("./driver.ts")]);
      }`,
      "driver.ts": 'export { Database } from "bun:sqlite";',
    });
    expect((await dir.run("x.eval.ts")).exitCode).toBe(0);
  });
});

test("imported code may test require.main, and may be compiled CommonJS", async () => {
  const compiled =
    'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = () => "o"; exports.d = "d";';
  using dir = project({
    "x.eval.ts": evalFile(
      "agent: () => g() + own() + packaged() + d",
      'import { g } from "./main"; import own from "./own"; import packaged, { d } from "compiled";',
    ),
    "main.ts": 'export const g = () => "g"; if (require.main === module) throw new Error("not the main file");',
    "own.js": compiled,
    "node_modules/compiled/package.json": '{ "name": "compiled", "main": "index.js" }',
    "node_modules/compiled/index.js": 'module.exports = require("./lib.js");',
    "node_modules/compiled/lib.js": compiled,
  });
  const { exitCode, run } = await dir.run("x.eval.ts");
  expect([exitCode, run.reasons]).toEqual([0, []]);
});

test("a mocked clock does not date a run, nor move its deadline", async () => {
  const mocked = ON_NODE
    ? 'import { vi } from "bun:test"; vi.useFakeTimers({ toFake: ["Date"] }); vi.setSystemTime(new Date("2099-01-01"));'
    : 'import { setSystemTime } from "bun:test"; setSystemTime(new Date("2099-01-01"));';
  const file = evalFile("", mocked);
  using dir = vitestProject({ "x.eval.ts": usesVitest(file) ? forVitest(file) : file });
  const { exitCode, run } = await dir.run("x.eval.ts", "--timeout", "10m");
  expect(exitCode).toBe(0);
  expect(Math.abs(Date.parse(run.startedAt) - Date.now())).toBeLessThan(600_000);
  expect(run.id).not.toStartWith("2099");
});

test("fake timers neither hide a latency nor hold back a timeout", async () => {
  const fakeTimers = `import { vi } from "bun:test"; import { setTimeout as sleep } from "node:timers/promises";
    beforeAll(() => void vi.useFakeTimers());`;
  const fields = `agent: { run: (input) => (input === "slow" ? sleep(50, input) : new Promise(() => {})), timeout: 1000 },
    evaluators: [pm.latencyUnder(20)], cases: [{ input: "slow" }, { input: "never" }]`;
  const file = evalFile(fields, fakeTimers);
  using dir = vitestProject({ "x.eval.ts": usesVitest(file) ? forVitest(file) : file });
  const { run } = await dir.run("x.eval.ts");
  expect(run.candidates[0].cases).toMatchObject({ passed: 0, total: 2 });
  expect(run.reasons.map(({ code }) => code).sort()).toEqual(["check_failed", "subject_timeout"]);
});

test("a snapshot that does not match is a failed check", async () => {
  const { codes } = await bothWays(
    asserting('(run) => { run.toComplete(); expect(run.raw.finalText).toMatchInlineSnapshot(`"other"`); }'),
  );
  expect(codes).toEqual([1, 1]);
});

describe.skipIf(noNode)("a suite that is defined and never run", () => {
  const two = (runner, second) =>
    script(`import { test } from "${runner}"; const a = suite("a"), b = suite("b");
      test("first", async () => void (await pm.runEval(a)));
      ${second}("second", async () => void (await pm.runEval(b)));`);

  test.each([
    ["test", [], 0],
    ["test.skip", [], 1],
    ["test", ["-t", "first"], 0],
  ])("under Vitest, with %s and %j", async (second, args, exitCode) => {
    using dir = vitestProject({ "x.test.ts": two("vitest", second) });
    const result = await dir.vitest(...args);
    expect([result.exitCode, result.stderr.includes("suite b was defined")]).toEqual([exitCode, exitCode === 1]);
  });

  test.each([
    ["test", ["--test"], 0],
    ["test.skip", ["--test"], 1],
    ["test", ["--test", "--test-name-pattern=first"], 0],
  ])("under node:test, with %s and %j", async (second, args, exitCode) => {
    using dir = project({ "x.test.mjs": two("node:test", second) });
    const result = await dir.bun([...args, "x.test.mjs"], {}, NODE);
    expect([result.exitCode, result.stdout.includes("suite b was defined")]).toEqual([exitCode, exitCode === 1]);
  });

  test("is no fault in a plain script, even one that a test starts", async () => {
    using dir = project({ "script.mjs": script('suite("a");') });
    expect(await dir.script(["script.mjs"], { NODE_TEST_CONTEXT: "child-v8" })).toMatchObject({
      exitCode: 0,
      stderr: "",
    });
  });
});
