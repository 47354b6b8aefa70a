import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseTranscript } from "../../../src/core/replies/wire.ts";
import { toolTrajectory } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";
import { noShared, sharedRows } from "../../support/shared.ts";

const MODES = ["exact", "in_order", "any_order"];
const call = (name, args = {}) => ({ name, arguments: args });
const made = (...toolCalls) => ({ toolCalls });

test.skipIf(noShared)("gives the right answer on the 200 tau-bench trials, in every mode", async () => {
  const trials = sharedRows("data/tau-bench-airline/trials.jsonl");
  const answers = sharedRows("data/tau-bench-airline/trajectory_answers.jsonl");
  expect(trials).toHaveLength(200);
  for (const mode of MODES) {
    for (const [args, key] of [
      ["exact", mode],
      ["ignore", `names_${mode}`],
    ]) {
      const check = await grader(toolTrajectory({ mode, args, empty: "any_calls" }));
      const found = [];
      for (const { messages, expected_actions } of trials) {
        const expected = expected_actions.map(({ name, kwargs }) => call(name, kwargs));
        found.push((await check(parseTranscript({ messages }), { expected })).passed);
      }
      expect(found).toEqual(answers.map((answer) => answer[key]));
    }
  }
});

test.each(MODES)("%s: a call expected twice and made once earns half, and fails", async (mode) => {
  const roll = call("roll", { sides: 6 });
  expect(await grade(toolTrajectory([roll, roll], { mode }), made(roll))).toMatchObject({ value: 0.5, passed: false });
});

test.each(MODES)("%s: an empty list expects no call", async (mode) => {
  const entry = toolTrajectory({ mode });
  expect(await grade(entry, made(call("wipe")), { expected: [] })).toMatchObject({ value: 0, passed: false });
  expect((await grade(entry, made(), { expected: "[]" })).passed).toBe(true);
});

test("parallel calls pass any_order in either order", async () => {
  const calls = ["weather", "time"].map((name) => ({ id: name, function: { name, arguments: "{}" } }));
  for (const tool_calls of [calls, calls.toReversed()]) {
    const transcript = parseTranscript({ messages: [{ role: "assistant", content: "", tool_calls }] });
    expect((await grade(toolTrajectory(["weather", "time"], { mode: "any_order" }), transcript)).passed).toBe(true);
  }
});

test("only exact mode counts further calls against the run", async () => {
  const run = made(call("a"), call("x"), call("b"), call("y"));
  expect(await grade(toolTrajectory(["a", "b"]), run)).toMatchObject({ value: 0.5, passed: false });
  expect((await grade(toolTrajectory(["a", "b"], { mode: "in_order" }), run)).passed).toBe(true);
  expect((await grade(toolTrajectory(["b", "a"], { mode: "in_order" }), run)).value).toBe(0.5);
  expect((await grade(toolTrajectory([]), run)).value).toBe(0);
  expect((await grade(toolTrajectory([]), made())).passed).toBe(true);
});

test("arguments compare as JSON, and subset allows further keys at any depth", async () => {
  const run = made(call("book", { seat: { row: 1, side: "A" }, bags: [1, 2] }));
  const passes = async (given, args) => (await grade(toolTrajectory([call("book", given)], { args }), run)).passed;
  expect(await passes({ bags: [1, 2], seat: { side: "A", row: 1 } }, "exact")).toBe(true);
  expect(await passes({ seat: { row: 1 } }, "exact")).toBe(false);
  expect(await passes({ seat: { row: 1 } }, "subset")).toBe(true);
  expect(await passes({ seat: { row: "1" } }, "subset")).toBe(false);
  expect(await passes({ bags: [1] }, "subset")).toBe(false);
});

test("a failure shows a diff, and where the nearest call went wrong", async () => {
  const expected = [call("find", { id: 7 }), call("refund", { id: 7, amount: 20 })];
  const { comment } = await grade(toolTrajectory(expected), made(expected[0], call("refund", { id: 7, amount: 200 })));
  expect(comment.split("\n").slice(1)).toEqual([
    '  find({"id":7})',
    '- refund({"id":7,"amount":20})',
    "    nearest call: $.amount is 200, not 20",
    '+ refund({"id":7,"amount":200})',
  ]);
});

test("the diff of a very long run stays short and keeps the missing call", async () => {
  const toolCalls = Array.from({ length: 5000 }, (_, page) => call("search", { page }));
  const { comment } = await grade(toolTrajectory(["answer"], { mode: "any_order" }), { toolCalls });
  expect(comment).toContain("- answer");
  expect(comment.length).toBeLessThan(1000);
});

test.each([
  '[{"name":"find","arguments":{"id":7}},{"name":"refund"}]',
  '[{"name":"find","arguments":"{\\"id\\":7}"},"refund"]',
  "find\r\nrefund\r\n",
  '{"name":"find","arguments":{"id":7}}\nrefund',
])("reads the expected calls from the cell %j", async (expected) => {
  expect((await grade(toolTrajectory(), made(call("find", { id: 7 }), call("refund")), { expected })).passed).toBe(
    true,
  );
  expect((await grade(toolTrajectory(), made(call("find", { id: 7 })), { expected })).value).toBe(0.5);
});

test.each([
  ["Your refund is on its way.", "invalid_value"],
  ['[{"name":"find"', "invalid_value"],
  [[{ name: "find", kwargs: { id: 7 } }], "unknown_key"],
  [" ", "expected_missing"],
  [undefined, "expected_missing"],
])("refuses the expected value %j", async (expected, code) => {
  await expect(grade(toolTrajectory(), made(), { expected })).rejects.toMatchObject({ code });
});

test("matches as many calls as an exhaustive search does", async () => {
  const anyCall = fc.record({ a: fc.constantFrom(1, 2), b: fc.constant(1) }, { requiredKeys: [] });
  const fits = (wanted, actual) => Object.entries(wanted).every(([key, value]) => actual[key] === value);
  const most = ([wanted, ...rest], actual, ordered) => {
    if (!wanted) return 0;
    const left = (at) => (ordered ? actual.slice(at + 1) : actual.toSpliced(at, 1));
    const taking = actual.map((each, at) => (fits(wanted, each) ? 1 + most(rest, left(at), ordered) : 0));
    return Math.max(most(rest, actual, ordered), ...taking);
  };
  for (const mode of ["in_order", "any_order"]) {
    const check = await grader(toolTrajectory({ mode, args: "subset" }));
    const lists = [fc.array(anyCall, { minLength: 1, maxLength: 6 }), fc.array(anyCall, { maxLength: 6 })];
    const property = fc.asyncProperty(...lists, async (wanted, actual) => {
      const [expected, toolCalls] = [wanted, actual].map((list) => list.map((args) => call("f", args)));
      const { value } = await check({ toolCalls }, { expected });
      expect(value).toBe(most(wanted, actual, mode === "in_order") / wanted.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  }
});
