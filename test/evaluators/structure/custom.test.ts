import { describe, expect, test } from "bun:test";
import { prepareCheck } from "../../../src/evaluators/check.ts";
import { parseCheckSpec } from "../../../src/evaluators/entry.ts";
import { custom } from "../../../src/evaluators/index.ts";
import { grade, grader, scopeAt } from "../../support/grade.ts";
import { definition, project } from "../../support/project.ts";

const replying = (reply, options = {}) =>
  grade(
    custom(() => reply, options),
    "answer",
  );
const script = (source) => [process.execPath, "-e", source];

describe("a function", () => {
  test.each([
    [true, { value: 1, dataType: "BOOLEAN", passed: true }],
    [0.4, { value: 0.4, dataType: "NUMERIC", passed: undefined }],
    [Promise.resolve({ passed: false, comment: "rude" }), { value: 0, passed: false, comment: "rude" }],
    [
      { value: 0.4, passed: true },
      { value: 0.4, passed: true },
    ],
    [
      { name: "x", value: 0, dataType: "BOOLEAN", source: "EVALUATOR", comment: "" },
      { name: "custom", passed: false },
    ],
    [
      { value: "polite", dataType: "CATEGORICAL", passed: true },
      { value: 1, details: { label: "polite" } },
    ],
  ])("may give %p", async (reply, score) => {
    expect(await replying(reply)).toMatchObject(score);
  });

  test.each([
    [undefined],
    [null],
    ["true"],
    [Number.NaN],
    [{}],
    [[1]],
    [{ value: 1, pass: false }],
    [{ value: false, passed: true }],
  ])("%p is an error, negated or not", async (reply) => {
    await expect(replying(reply, { not: true })).rejects.toMatchObject({ code: "custom_no_score" });
  });

  test("a number off the scale is an error", async () => {
    await expect(replying(7)).rejects.toMatchObject({ code: "score_out_of_range" });
  });

  test("min marks a grade, and overrules no failure", async () => {
    expect((await replying(0.7, { min: 0.7 })).passed).toBe(true);
    expect((await replying(0.6, { min: 0.7 })).passed).toBe(false);
    expect((await replying({ value: 0.9, passed: false }, { min: 0.7 })).passed).toBe(false);
  });

  test("is stopped when it loops or never settles", async () => {
    const loop = () => {
      for (;;);
    };
    for (const run of [loop, () => new Promise<never>(() => {})]) {
      await expect(grade(custom(run, { timeout: 30 }), "")).rejects.toThrow("timed out after 30 ms");
    }
  });

  test("cannot change what other checks see", async () => {
    const vars = { list: [1] };
    await grade(
      custom((sample) => Reflect.set(sample.vars, "list", [])),
      "",
      { vars },
    );
    expect(vars).toEqual({ list: [1] });
  });
});

describe("a command", () => {
  test("reads the sample as JSON, and its last line is the score", async () => {
    const cmd = script(`const { output, expected, options } = await Bun.stdin.json();
      console.log("a log line"); console.log(JSON.stringify({ value: output === expected, comment: options.say }))`);
    const score = await grade(custom({ cmd, options: { say: "hello" } }), "$(x)", { expected: "$(x)" });
    expect(score).toMatchObject({ passed: true, comment: "hello" });
  });

  test.each([
    ["console.log(true); process.exit(1)", "process_failed"],
    ["console.log('True')", "custom_no_score"],
    ["0", "custom_no_score"],
  ])("%s is an error", async (source, code) => {
    await expect(grade(custom({ cmd: script(source) }), "")).rejects.toMatchObject({ code });
  });

  test("is ended at its timeout", async () => {
    await expect(grade(custom({ cmd: ["sleep", "30"], timeout: "50ms" }), "")).rejects.toThrow("timed out");
  });
});

describe("a module", () => {
  const files = {
    "short.ts": "export const short = ({ output, options }) => output.length <= options.max;",
    "broken.ts": "throw new Error('no database');",
    "declared.ts": `import { defineEvaluator, z } from "proofmark";
      export default defineEvaluator({ kind: "ends", summary: "", params: z.strictObject({ mark: z.string() }),
        traits: () => ({ needs: ["expected"] }),
        create: ({ mark }) => ({ text, testCase }) => ({ value: text.endsWith(testCase.expected + mark), comment: "" }) });`,
  };

  test("that cannot be used is found before the run", async () => {
    using dir = project(files);
    const load = (module) => grader(custom({ module }), scopeAt(dir.path));
    await expect(load("short.ts")).rejects.toThrow("Valid here: short.");
    await expect(load("broken.ts")).rejects.toThrow("broken.ts does not load: no database");
    await expect(load("none.ts")).rejects.toMatchObject({ code: "file_not_found" });
  });

  test("may export a declared evaluator, whose parameters and needs are checked", async () => {
    using dir = project(files);
    const load = (options) => grader(custom({ module: "declared.ts", options }), scopeAt(dir.path));
    const score = await load({ mark: "!" });
    expect((await score("oh hi!", { expected: "hi" })).passed).toBe(true);
    await expect(score("undefined!")).rejects.toMatchObject({ code: "expected_missing" });
    await expect(load({ marc: "!" })).rejects.toThrow('Did you mean "mark"?');
  });

  test("keeps the hash of the code that was loaded, while a command's follows the file", async () => {
    using dir = project(files);
    const hash = async (params) =>
      (await prepareCheck(parseCheckSpec({ kind: "custom", params }), scopeAt(dir.path) as any)).hash();
    const [module, command] = [{ module: "short.ts", export: "short" }, { cmd: ["bun", "short.ts"] }];
    const before = [await hash(module), await hash(command)];
    dir.write("short.ts", "export const short = () => true;");
    expect(await hash(module)).toBe(before[0]);
    expect(await hash(command)).not.toBe(before[1]);
  });

  test("is open to an untrusted Definition only by ref, with the operator's options fixed", async () => {
    using dir = project(files);
    const entry = { module: "short.ts", export: "short", options: { max: 3 } };
    const load = (params) =>
      grader({ kind: "custom", params }, scopeAt(dir.path, { evaluators: { short: entry } }, false));
    const score = await load({ ref: "short", options: { max: 99 } });
    expect([(await score("abc")).passed, (await score("abcd")).passed]).toEqual([true, false]);
    await expect(load(entry)).rejects.toMatchObject({ code: "not_allowed" });
    await expect(load({ cmd: ["true"] })).rejects.toMatchObject({ code: "not_allowed" });
    await expect(load({ ref: "short", cmd: ["true"] })).rejects.toMatchObject({ code: "invalid_value" });
    await expect(load({ ref: "short", export: "other" })).rejects.toMatchObject({ code: "invalid_value" });
    await expect(load({ ref: "constructor" })).rejects.toMatchObject({ code: "custom_unusable" });
  });
});

test.each([
  ["a function", { module: "check.ts" }],
  ["a command", { cmd: ["bun", "command.ts"] }],
])("%s gets every reply and exact integers, and no tool calls that could not be seen", async (_name, params) => {
  const outcome = async (condition, output) => {
    const row = `{"input":"q","vars":{"order":9007199254740993},"output":${JSON.stringify(output)}}`;
    using dir = project({
      "check.ts": `export default (sample, text = String(sample.vars.order)) => ${condition};`,
      "command.ts": `import check from "./check.ts";
const text = await Bun.stdin.text();
console.log(check(JSON.parse(text), text));`,
      "rows.jsonl": row,
      "suite.yaml": definition({
        subject: { kind: "system" },
        dataset: { kind: "file", path: "rows.jsonl" },
        evaluators: [{ kind: "custom", params }],
      }),
    });
    return (await dir.run("suite.yaml")).cases[0].status;
  };
  const messages = ["user", "assistant", "user", "assistant"].map((role, index) => ({ role, content: `m${index}` }));
  const seesAll = 'sample.replies.join() === "m1,m3" && text.includes("9007199254740993")';
  expect(await outcome(seesAll, { messages })).toBe("passed");
  const neverCalls = "sample.transcript.toolCalls.length === 0";
  expect(await outcome(neverCalls, { final_text: "done", tool_calls: [] })).toBe("passed");
  expect(await outcome(neverCalls, "done")).toBe("errored");
});
