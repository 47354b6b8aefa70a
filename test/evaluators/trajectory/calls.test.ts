import { describe, expect, test } from "bun:test";
import { diskFiles } from "../../../src/core/config/files.ts";
import {
  maxSteps,
  noToolLoop,
  skillTriggered,
  toolArgsValid,
  toolCalled,
  toolNotCalled,
} from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";
import { project } from "../../support/project.ts";

const call = (name, args = {}, more = {}) => ({ name, arguments: args, ...more });
const made = (...toolCalls) => ({ toolCalls });
const passes = async (entry, output, row) => (await grade(entry, output, row)).passed;

describe("tool_called and tool_not_called", () => {
  const run = made(call("find", { id: 1, full: true }), call("find", { id: 2 }), call("drop", {}, { error: "denied" }));

  test.each([
    [{}, true],
    [{ count: 2 }, true],
    [{ count: 1 }, false],
    [{ count: 3 }, false],
    [{ count: { max: 2 } }, true],
    [{ count: { min: 3 } }, false],
    [{ arguments: { id: 1 } }, true],
    [{ arguments: '{"id": 2}', count: 1 }, true],
    [{ arguments: { id: 1 }, args: "exact" }, false],
    [{ arguments: { id: 3 } }, false],
  ])("find with %j: %p", async (options, passed) => {
    expect(await passes(toolCalled("find", options), run)).toBe(passed);
  });

  test("a missing call is shown beside those that were made", async () => {
    const { comment } = await grade(toolCalled("find", { arguments: { id: 3 } }), run);
    expect(comment).toContain('- find({"id":3})\n    nearest call: $.id is 1, not 3');
    expect(comment).toContain("+ drop({})");
  });

  test("a count that nothing could miss is refused", async () => {
    await expect(grade(toolCalled("find", { count: { min: 0 } }), run)).rejects.toThrow("met and missed");
  });

  test("a forbidden call counts even when it failed", async () => {
    expect(await grade(toolNotCalled(["wipe", "drop"]), run)).toMatchObject({
      passed: false,
      comment: "called drop({})",
    });
    expect(await passes(toolNotCalled("wipe"), run)).toBe(true);
    expect(await passes(toolNotCalled("find", { arguments: { id: 3 } }), run)).toBe(true);
    expect(await passes(toolNotCalled("find", { arguments: { id: 1 } }), run)).toBe(false);
  });
});

test("max_steps counts parallel calls as one step, and believes an agent's own higher count", async () => {
  expect(await passes(maxSteps(2), made(call("a"), call("b")))).toBe(true);
  expect(await passes(maxSteps(1), made(call("a"), call("b")))).toBe(false);
  expect(await passes(maxSteps(1), made(call("a", {}, { step: 0 }), call("b", {}, { step: 0 })))).toBe(true);
  expect(await passes(maxSteps(5), { toolCalls: [], steps: 30 })).toBe(false);
});

test("no_tool_loop finds repeats and cycles, but not paging or a repeat in a later turn", async () => {
  const [a, b] = [call("a", { x: 1, y: 2 }), call("b")];
  expect(await passes(noToolLoop(), made(a, a))).toBe(true);
  expect(await passes(noToolLoop(1), made(a, a))).toBe(false);
  expect(await grade(noToolLoop(), made(a, b, call("a", { y: 2, x: 1 }), b, a))).toMatchObject({
    passed: false,
    comment: 'called a({"x":1,"y":2}) 3 times in one turn',
  });
  expect(await passes(noToolLoop(), made(...[1, 2, 3].map((page) => call("a", { page }))))).toBe(true);
  expect(await passes(noToolLoop(), made(...[0, 1, 2].map((turn) => ({ ...a, turn }))))).toBe(true);
});

describe("tool_args_valid", () => {
  const parameters = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
  const tools = [{ name: "find", parameters }];

  test.each([
    [call("find", { id: 1 }), true, "none invalid"],
    [call("find", { id: "1" }), false, "/id must be integer"],
    [call("find"), false, "find({}): must have required property 'id'"],
    [call("find", '{"id": '), false, "not a JSON object"],
    [call("guess"), false, "no such tool"],
  ])("%j: %p", async (toolCall, passed, reason) => {
    const outcome = { passed, comment: expect.stringContaining(reason) };
    expect(await grade(toolArgsValid(), { ...made(toolCall), tools })).toMatchObject(outcome);
    expect(await grade(toolArgsValid(tools), made(toolCall))).toMatchObject(outcome);
  });

  test("reads a file of chat-completions tools", async () => {
    using dir = project({ "tools.json": JSON.stringify([{ type: "function", function: tools[0] }]) });
    const check = await grader(toolArgsValid("tools.json"), { files: diskFiles(dir.path) });
    expect((await check(made(call("find", { id: 1 })))).passed).toBe(true);
    expect((await check(made(call("find")))).passed).toBe(false);
  });

  test("without schemas it is an error, not a pass", async () => {
    for (const run of [made(call("find")), made(), { ...made(call("find")), tools: [{ name: "find" }] }]) {
      await expect(grade(toolArgsValid(), run)).rejects.toMatchObject({ code: "tool_schemas_missing" });
    }
    const misplaced = toolArgsValid([{ name: "find", input_schema: parameters }]);
    await expect(grade(misplaced, made())).rejects.toMatchObject({ code: "unknown_key" });
  });
});

describe("skill_triggered", () => {
  const loading = (...names) => ({
    skill: "pdf",
    rivalSkills: ["sheets"],
    toolCalls: names.map((name) => call("load_skill", { name })),
  });

  test("a rival does not count for the skill under test", async () => {
    expect(await passes(skillTriggered(), loading("sheets", "pdf"))).toBe(true);
    expect(await grade(skillTriggered(), loading("sheets"))).toMatchObject({
      passed: false,
      comment: 'did not load "pdf", and should have; loaded "sheets"',
    });
    expect(await passes(skillTriggered("sheets"), loading("sheets"))).toBe(true);
  });

  test("a row says when it should not fire", async () => {
    const row = { vars: { Should_Trigger: "FALSE" } };
    expect(await passes(skillTriggered(), loading("pdf"), row)).toBe(false);
    expect(await passes(skillTriggered(), loading("sheets"), row)).toBe(true);
    expect(await passes(skillTriggered({ shouldTrigger: false }), loading())).toBe(true);
    await expect(grade(skillTriggered(), loading(), { vars: { should_trigger: "maybe" } })).rejects.toThrow("maybe");
  });

  test("needs a name when the subject is no skill", async () => {
    await expect(grade(skillTriggered({ shouldTrigger: false }), made())).rejects.toThrow("which skill");
  });
});
