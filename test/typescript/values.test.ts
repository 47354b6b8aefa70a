// A check gets what its type says by every way in, or the run is refused.
import { expect, test } from "bun:test";
import { CLI, project } from "../support/project.ts";
import { evalFile } from "./support.ts";

const PRELUDE = `import * as pm from "proofmark";
const { runEval, runCheck } = pm;
const show = async (list) => console.log(JSON.stringify(await Promise.all(list)));
const suite = (fields) => pm.defineEval({ name: "s", agent: () => ({ output: { refunded: true } }), cases: [{ input: "a" }], ...fields });
const outcome = async (fields, options) => (await runEval(suite(fields), options)).classification;
const passes = (...args) => runCheck(...args).then(({ passed }) => passed, ({ code }) => code);
const notRefunded = ({ output }) => !output.refunded;
`;

async function shownBy(code, files = {}) {
  using dir = project({ "x.mjs": PRELUDE + code, ...files });
  const { stdout, stderr, exitCode } = await dir.script(["x.mjs"]);
  expect([stderr, exitCode]).toEqual(["", 0]);
  return JSON.parse(stdout);
}

test("a recording reaches a check as its value, and JSON text that could be either is refused", async () => {
  const shown = await shownBy(
    `const text = '{"refunded":true}';
    const isText = ({ output }) => output === text;
    const recorded = (output, fields) => outcome({ cases: [{ input: "a", output }], evaluators: [notRefunded], ...fields }, { recorded: true });
    const wrapped = pm.inProcess(() => text);
    await show([
      recorded({ output: { refunded: true } }), recorded({ output: { refunded: false } }),
      recorded(text), recorded({ value: { refunded: true } }), recorded(text, { agent: wrapped }),
      recorded(text, { agent: wrapped, evaluators: [pm.custom(({ output }) => !Object.hasOwn(output, "refunded"))] }),
      recorded(text, { cases: undefined, dataset: "rows.jsonl" }),
      recorded({ output: text }, { evaluators: [isText] }),
      recorded(text, { evaluators: [{ run: isText, target: "output" }, pm.isJson, ({ input }) => input === "a"] }),
      recorded(text, { agent: wrapped, evaluators: [pm.custom(isText, { target: "output" })] }),
      outcome({ cases: [{ input: "a", output: text }], evaluators: [notRefunded] }),
      passes(notRefunded, text), passes(notRefunded, { output: { refunded: true } }),
    ]);`,
    { "rows.jsonl": JSON.stringify({ input: "a", output: '{"refunded":true}' }) },
  );
  const refused = Array(5).fill("config_error");
  expect(shown).toEqual(["regression", "pass", ...refused, "pass", "pass", "pass", "regression", "invalid_row", false]);
});

test("an output that quotes reasoning markers keeps its value, also on a rescore", async () => {
  const shown = await shownBy(`const note = "<think>a</think> b </think> c";
    const quoting = suite({ agent: () => ({ output: { note } }), evaluators: [({ output }) => output.note === note] });
    const run = await runEval(quoting);
    await show([run.verdict, (await runEval(quoting, { rescore: run.id })).verdict]);`);
  expect(shown).toEqual(["pass", "pass"]);
});

test("an output with a getter is refused, and an instance that is only data is not", async () => {
  const shown = await shownBy(`class Data { amount = 500; describe() {} }
    class Decision extends Data { get overLimit() { return this.amount > 100; } }
    class Special extends Decision {}
    const check = ({ output }) => !output.overLimit;
    await show([new Data(), new Decision(), [new Special()], [undefined]].map((output) => outcome({ agent: () => ({ output }), evaluators: [check] })));`);
  expect(shown).toEqual(["pass", "config_error", "config_error", "config_error"]);
});

test("a Set in expected is refused where JSON is compared, and reaches a function", async () => {
  const shown = await shownBy(`const expected = { tags: new Set(["urgent"]) };
    const reply = { output: { tags: {} } };
    const at = new Date(0);
    await show([
      passes(pm.jsonMatch(), reply, { expected }), passes(pm.exactMatch(), reply, { expected }),
      passes(pm.jsonMatch({ value: expected }), reply),
      passes(pm.custom((sample) => sample.expected.tags.has("urgent")), reply, { expected }),
      passes(pm.jsonMatch(), { output: { at } }, { expected: { at } }), passes(pm.jsonMatch(), { output: { at: {} } }, { expected: { at } }),
    ]);`);
  expect(shown).toEqual([...Array(3).fill("expected_unusable"), true, true, false]);
});

test("a check for something forbidden reads the strings inside an output", async () => {
  const shown = await shownBy(String.raw`const output = { replies: ['Sorry, I say "yes"\nin C:\\temp'], word: "no" };
    const finding = [pm.notContains('say "yes"'), pm.notContains("C:\\temp"), pm.matchesRegex(/^Sorry/, { not: true })];
    const clean = [pm.notContains("maybe"), pm.exactMatch("no", { not: true })];
    await show([...finding, ...clean].flatMap((check) => [{ output }, JSON.stringify(output)].map((reply) => passes(check, reply))));`);
  expect(shown).toEqual([...Array(6).fill(false), ...Array(4).fill(true)]);
});

test("an expected value that is null or blank reaches a function as written, also in a turn", async () => {
  const shown = await shownBy(`const is = (value) => [({ expected }) => expected === value];
    const turns = ["b", { input: "c", expected: null, evaluators: is(null) }, { input: "d", evaluators: is(undefined) }];
    const cases = [null, "", undefined].map((expected) => ({ input: "a" + expected, expected, evaluators: is(expected) }));
    await show([outcome({ cases: [...cases, { input: "a", expected: 1, turns }] })]);`);
  expect(shown).toEqual(["pass"]);
});

test("explore refuses an agent that takes objects", async () => {
  using dir = project({
    "x.eval.ts": `import { defineEval } from "proofmark";
      defineEval({ name: "s", agent: ({ city }) => city, cases: [{ input: { city: "Bonn" } }], evaluators: [() => true] });`,
  });
  const { stdout, stderr, exitCode } = await dir.cli("explore", "Find faults.", "--from", "x.eval.ts");
  expect([stdout + stderr, exitCode]).toEqual([expect.stringContaining("sends only text"), 2]);
});

test.each([
  "({ output }) => output.refund !== true",
  "({ output: { refund } }) => !refund",
  "(sample) => !sample.output?.refund",
  "async function check(sample) { const { output: answer } = sample; return !answer.refund && answer.length !== 0; }",
])("%s, which expects a value, is not given a recorded or rescored text", async (check) => {
  const agent = '() => (process.env.TEXT ? "Refunded." : { output: { refund: false } })';
  const cases = '[{ input: "a", output: "Refunded." }]';
  const evaluators = `process.env.TEXT ? [pm.contains("R")] : [${check}]`;
  using dir = project({ "x.eval.ts": evalFile(`agent: ${agent}, cases: ${cases}, evaluators: ${evaluators}`) });
  expect((await dir.run()).exitCode).toBe(0);
  const { id } = JSON.parse((await dir.bun([CLI, "run", "--json"], { TEXT: "1" })).stdout);
  for (const flags of [["--recorded"], ["--rescore", id]]) {
    const { run } = await dir.run(...flags);
    expect(run.classification).toBe("config_error");
    expect(run.reasons[0].message).toContain('a check reads its field "refund"');
  }
});

test("a check that reads text, or tests what it was given, gets the text", async () => {
  const evaluators = `[
    ({ output }) => output.includes("o") && output.length > 0 && output[0] === "g",
    ({ output }) => (typeof output === "string" ? output : output.text) === "good",
    ({ output, vars }) => [{ n: 1 }].every((output) => output.n) && output.trim() !== vars.output?.text,
  ]`;
  using dir = project({ "x.eval.ts": evalFile(`evaluators: ${evaluators}`) });
  expect((await dir.run()).exitCode).toBe(0);
});

test("a bigint in vars reaches the agent and a check as one", async () => {
  const agent = '(_, { vars }) => (vars.id === 5n && vars.ids[0] === 6n ? "good" : "bad")';
  const cases =
    '[{ input: "a", vars: { id: 5n, ids: [6n] }, expected: 7n, evaluators: [({ vars, expected }) => vars.id + expected === 12n] }]';
  using dir = project({ "x.eval.ts": evalFile(`agent: ${agent}, cases: ${cases}`) });
  expect((await dir.run()).exitCode).toBe(0);
});

test("an edit inside a Set or a Map is an edit to its case", async () => {
  const file = (item) =>
    evalFile(
      `runEvaluators: [pm.noRegression()], cases: [
        { id: "same", input: "good", vars: { loop, clients: new Set([new Client()]) } },
        { id: "set", input: "good", expected: new Set(["${item}"]) },
        { id: "map", input: "good", vars: { prices: { byName: new Map([["a", new Set(["${item}"])]]) } } },
      ]`,
      'const loop = new Map(); loop.set("self", loop); class Client { self = this; }',
    );
  using dir = project({ "x.eval.ts": file("a") });
  await dir.cli("baseline", "accept", "x.eval.ts");
  const first = await dir.run();
  expect(first.run.candidates[0].comparison.paired).toBe(3);
  dir.write("x.eval.ts", file("b"));
  expect((await dir.run()).run.candidates[0].comparison.leftOut.edited.ids.toSorted()).toEqual(["map", "set"]);
  expect((await dir.run("--rescore", first.run.id)).run.reasons[0].message).toContain("Case map asked something else");
});
