import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { definition, ON_NODE, project } from "../support/project.ts";
import { asserting, bothWays, evalFile, moduleSuite } from "./support.ts";

const IMPORT_ASSERT = 'import assert from "node:assert";';
const SLOW_SERVER = `import { createServer } from "node:http";
  const server = createServer((_, response) => pause(2500).then(() => response.end("no")));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.url = "http://127.0.0.1:" + server.address().port;`;

test.each([
  ["in forEach", '(run) => { [1].forEach(async () => run.expect(await pause(20), "x")); }'],
  ["a microtask later", "(run) => { void Promise.resolve().then(() => 0).then(() => run.toComplete()); }"],
  ["on a tool, from a timer", '(run) => { const tool = run.tool("t"); setTimeout(() => tool.toBeCalled(), 2500); }'],
  ["after a slow request", '(run) => { fetch(server.url).then(({ ok }) => run.expect(!ok, "x")); }'],
  ["from a long timer", "(run) => { setTimeout(() => run.toComplete(), 5000); }"],
  ["with its error caught", "(run) => { pause(50).then(() => run.toComplete()).catch(() => {}); }"],
])("an assertion made %s, after assert returned, is an error of its case", async (_how, body) => {
  const { codes, viaCli } = await bothWays(asserting(body, SLOW_SERVER));
  expect(codes).toEqual([1, 2]);
  expect(viaCli.cases).toMatchObject([{ id: "a", status: "errored", error: { code: "assertion_too_late" } }]);
});

test.each([
  ["assert", asserting("() => { pause(200).then(() => assert.equal(1, 2)); }", IMPORT_ASSERT)],
  ["a timer of assert", asserting('() => { setTimeout(() => { throw new Error("x"); }, 200); }')],
  [
    "a custom check",
    evalFile(
      "evaluators: [pm.custom(() => { pause(200).then(() => assert.equal(1, 2)); return true; })]",
      IMPORT_ASSERT,
    ),
  ],
  ["the agent", evalFile('agent: pm.inProcess(() => { pause(200).then(() => JSON.parse("{")); return "good"; })')],
])("a late rejection from %s is an error, and is one again on a resume", async (_where, file) => {
  using dir = project({ "x.eval.ts": file });
  const first = await dir.run();
  expect(first.cases).toMatchObject([{ status: "errored", error: { code: "uncaught_error" } }]);
  expect([first.run.verdict, (await dir.run("--resume")).run.verdict]).toEqual(["fail", "fail"]);
  const { direct } = await bothWays(file);
  expect([direct.exitCode, direct.stdout]).toEqual([1, expect.stringContaining("classification=harness_error")]);
});

test.each([
  ["a custom check", "input", '{ pause(200).then(() => { throw new Error("late"); }); return true; }'],
  ["an agent", '{ pause(200).then(() => { throw new Error("late"); }); return input; }', "true"],
])("in a Definition, a late rejection from %s is an error of its case", async (_who, agent, check) => {
  using dir = project({
    "agent.ts": `import { setTimeout as pause } from "node:timers/promises"; export default (input) => ${agent};`,
    "check.ts": `import { setTimeout as pause } from "node:timers/promises"; export default () => ${check};`,
    "s.yaml": definition(moduleSuite({ evaluators: [{ kind: "custom", params: { module: "check.ts" } }] })),
  });
  const { run, cases } = await dir.run();
  expect(run.verdict).toBe("fail");
  expect(cases).toMatchObject([{ error: { code: "uncaught_error", message: expect.stringContaining("late") } }]);
});

test.each([
  "null",
  "0",
  '""',
  "run.raw.finalText.match(/yes/)",
  "[true, false]",
  "({ pass: false })",
  "[{ pass: true }, { pass: false }]",
  "[1, 2].map(async (n) => n === 1)",
  '({ name: "similarity", score: 0 })',
  'new Error("too long")',
  "pm.z.number().safeParse(run.raw.finalText)",
  'expect(1, "a label").toBe(2)',
  'expect(() => {}, "a label").toThrow()',
  'expect(1, "a label").toBeEven2()',
  'await expect(Promise.resolve(1), "a label").resolves.toBe(2)',
  'expect.unreachable("a label")',
  "expect.soft(1).toBe(2)",
  'assert.equal(1, 2, "a label")',
  'Promise.reject(Object.assign(new Error("a label"), { name: "AssertionError" }))',
  'Promise.reject(Object.assign(new Error("a label"), { matcherResult: { pass: false } }))',
])("an assert that ends in %s fails on merit", async (expression) => {
  const matcher = 'expect.extend({ toBeEven2: () => ({ pass: false, message: () => "odd" }) });';
  const before = IMPORT_ASSERT + (expression.includes("toBeEven2") ? matcher : "");
  const { codes, viaCli } = await bothWays(asserting(`async (run) => ${expression}`, before));
  expect([...codes, viaCli.cases[0].status]).toEqual([1, 1, "failed"]);
});

test.each([
  ["a generator", "function* (run) { run.toComplete(); }"],
  ["a label before its condition", '(run) => run.expect("is short", false)'],
  ["an async predicate", '(run) => run.tool("t").toBeCalledWith(async () => false)'],
  ["a thenable", '(run) => run.expect({ then() {} }, "x")'],
  ["a promise whose error is caught", '(run) => { try { run.expect(Promise.resolve(false), "x"); } catch {} }'],
  ["an assertion that is returned and not called", "(run) => run.toComplete"],
])("%s is a config error, and neither a failure nor a pass", async (_what, body) => {
  const agent = 'agent: pm.inProcess(() => ({ final_text: "good", tool_calls: [{ name: "t", arguments: {} }] }))';
  const { codes, viaCli } = await bothWays(evalFile(`${agent}, cases: [{ input: "a", assert: ${body} }]`));
  expect([...codes, viaCli.cases[0].error.code]).toEqual([1, 2, "assertion_misused"]);
});

test("a bug in assert is an error, and neither a failure nor a pass", async () => {
  const { codes, viaCli } = await bothWays(asserting("() => (1).toFixed(1000)"));
  expect([...codes, viaCli.cases[0].error.code]).toEqual([1, 3, "evaluator_failed"]);
});

const another = 'pm.defineEval({ ...suite, name: "late" })';
const LATE = [
  ["after a timer", `pause(1500).then(() => ${another});`],
  ["after a slow request", `${SLOW_SERVER} fetch(server.url).then(() => ${another});`],
  ["with the error caught", `pause(700).then(() => ${another}).catch(() => {});`],
  ["in a hook", `beforeAll(() => { try { ${another} } catch {} });`],
];
test.each(LATE)("a suite that is defined %s fails the file, whose hooks still run", async (_when, code) => {
  const { codes, reasons, direct } = await bothWays(
    evalFile("", "", `${code}\nafterAll(() => console.log("cleaned"));`),
  );
  expect(codes).toEqual([1, 2]);
  expect(reasons).toContain("suite_defined_late");
  expect(direct.stdout).toContain("cleaned");
});

test.each(LATE.slice(0, 3))("a suite that is defined %s fails a file with no hooks too", async (_when, code) => {
  using dir = project({ "x.eval.ts": evalFile("", "", code) });
  const { exitCode, runs } = await dir.run();
  expect([exitCode, runs.at(-1).reasons[0].code]).toEqual([2, "suite_defined_late"]);
});

test.each([
  ["skipped", `describe.skip("d", () => { ${another} });`],
  ["left out by test.only", `describe("d", () => { ${another} }); test.only("t", () => {});`],
])("a suite that is %s fails the file", async (_how, code) => {
  expect((await bothWays(evalFile("", "", code))).codes).toEqual([1, 3]);
});

test("-t does not keep a failing suite from failing", async () => {
  using dir = project({ "x.eval.ts": evalFile('cases: [{ input: "bad" }]', "", 'test("other", () => {});') });
  expect((await dir.bun(["test", "./x.eval.ts", "-t", "other"])).exitCode).toBe(1);
});

test.each(["exit(0)", 'process.getBuiltinModule("process").exit()', "early(0)"])(
  "an agent that calls %s is a harness error",
  async (call) => {
    const before = 'import { exit } from "node:process"; const early = process.exit;';
    expect((await bothWays(evalFile(`agent: pm.inProcess(() => ${call})`, before))).codes).toEqual([
      ON_NODE ? 1 : 3,
      3,
    ]);
  },
);

test("under proofmark run, so is one that exits without an exit event", async () => {
  using dir = project({ "x.eval.ts": evalFile("agent: () => process.reallyExit(0)") });
  expect((await dir.run()).exitCode).toBe(3);
});

test.each([
  ["an agent", "export default () => process.exit(0);", "export default () => true;"],
  ["an agent's module", "process.reallyExit(0);", "export default () => true;"],
  ["a custom check", "export default (input) => input;", "export default () => process.exit(0);"],
])("in a Definition, %s that exits is a harness error, and the next suite runs", async (_who, agent, check) => {
  using dir = project({
    "agent.ts": agent,
    "check.ts": check,
    "a.yaml": definition(moduleSuite({ evaluators: [{ kind: "custom", params: { module: "check.ts" } }] }), "a"),
    "b.eval.ts": evalFile(""),
  });
  const { exitCode, runs } = await dir.run();
  expect(exitCode).toBe(3);
  expect(runs).toMatchObject([{ suite: "a", reasons: [{ code: "module_crashed" }] }, { verdict: "pass" }]);
});

const LEAVE_OPEN = `import net from "node:net"; const leaveOpen = () => {
  setInterval(() => {}, 50);
  setTimeout(() => {}, 600_000);
  const server = net.createServer().listen(0, "127.0.0.1", () => net.connect(server.address().port, "127.0.0.1"));
};`;
test.each([
  ["the file", evalFile("", `${LEAVE_OPEN} leaveOpen();`)],
  ["the agent", evalFile('agent: pm.inProcess(() => { leaveOpen(); return "good"; })', LEAVE_OPEN)],
  ["assert", asserting("(run) => { leaveOpen(); run.toComplete(); }", LEAVE_OPEN)],
])("timers, a server and a connection that %s leaves open do not fail it", async (_who, file) => {
  expect((await bothWays(file)).codes).toEqual([0, 0]);
});

test.each([
  "(run) => run.raw.finalText.match(/good/)",
  "(run) => [1, 2].map(() => run.toComplete())",
  "(run) => Promise.all([1, 2].map(async () => run.expect(await pause(20).then(() => true), 'x')))",
  '(run) => { pause(100).then(() => console.log("sent")); expect(1, "a label").toBe(1); }',
])("%s passes", async (body) => {
  expect((await bothWays(asserting(body))).codes).toEqual([0, 0]);
});

test("a suite with a judge, and one in a describe, pass", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "So.", score: 9 }));
  const file = evalFile(
    'judgeModel: "j", evaluators: [pm.rubric("Good.")]',
    "",
    `describe("d", () => { ${another} });`,
  );
  expect((await bothWays(file, gateway.env)).codes).toEqual([0, 0]);
});

const WITH_TOOLS = '({ final_text: "good", tool_calls: [], tools: [{ name: "refund" }] })';
test.each([
  ['"good"', '(run) => run.tool("refund").toNotBeCalled()', "tool_calls_unknown"],
  ['"good"', '(run) => run.expect(run.raw.toolCalls.length === 0, "none")', "tool_calls_unknown"],
  ['"good"', '(run) => { try { run.tool("refund").toNotBeCalled(); } catch {} }', "tool_calls_unknown"],
  ['"good"', '(run) => { run.expect(false, "x"); run.tool("refund").toBeCalled(); }', "tool_calls_unknown"],
  [WITH_TOOLS, '(run) => run.tool("refnud").toBeCalledTimes(0)', "unknown_tool"],
  [WITH_TOOLS, '(run) => run.tool("refund").toBeCalledBefore("refnud")', "unknown_tool"],
])("on the reply %s, %s is a config error", async (reply, body, code) => {
  const fields = `agent: pm.inProcess(() => ${reply}), cases: [{ input: "a", assert: ${body} }]`;
  const { codes, viaCli } = await bothWays(evalFile(fields));
  expect([...codes, viaCli.cases[0].error.code]).toEqual([1, 2, code]);
});

test.each([
  [
    "sets the clock back",
    ON_NODE
      ? 'import { vi } from "bun:test"; vi.setSystemTime(new Date(0));'
      : 'import { setSystemTime } from "bun:test"; setSystemTime(new Date(0));',
  ],
  ["sends messages to its parent", 'process.send?.("{"); process.send?.({ done: "s" });'],
  ["has a concurrent suite", 'describe.concurrent("d", () => { pm.defineEval({ ...suite, name: "t" }); });'],
])("a file that %s passes", async (_what, code) => {
  const agent = "agent: pm.inProcess((input) => pause(2500).then(() => input))";
  expect((await bothWays(evalFile(agent, code))).codes).toEqual([0, 0]);
});

test("a late assertion leaves its case counted once, and the other cases as they were", async () => {
  const late = "(run) => { setTimeout(() => run.toComplete(), 100); }";
  const { viaCli, reasons, direct } = await bothWays(
    evalFile(`cases: [{ id: "a", input: "good", assert: ${late} }, { id: "b", input: "good" }]`),
  );
  expect(viaCli.run.candidates[0].cases).toEqual({ total: 2, passed: 1, failed: 0, errored: 1 });
  expect(reasons).toEqual(["assertion_too_late"]);
  expect(direct.failed).toContain("s > a");
});
