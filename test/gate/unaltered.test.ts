// Checks see what the subject said: its answer without its reasoning, and its integers with all their digits.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { splitReasoning } from "../../src/core/replies/reasoning.ts";
import { grade } from "../support/grade.ts";
import { project } from "../support/project.ts";
import { MARKINGS } from "../support/reply-forms.ts";

test.each(Object.keys(MARKINGS))("reasoning marked with %s is kept apart, whatever is said", (marking) => {
  const sentence = fc.stringMatching(/^[A-Z][a-z ,\n]{0,40}[.?]$/);
  const holds = fc.property(sentence, sentence, (thought, text) => {
    const { answer, reasoning } = splitReasoning(MARKINGS[marking](thought, text));
    expect([answer, reasoning]).toEqual([text, expect.stringContaining(thought)]);
  });
  fc.assert(holds, { seed: 1, numRuns: 100 });
});

test.each([
  ["<THINK>Lyon?</THINK>Paris", "Paris"],
  ["<think>Lyon?</think>Let me see. <think>Nice?</think>Paris", "Let me see. Paris"],
  ["Paris\n<think>Or Lyon?</think>", "Paris"],
  ["<think>Use ``` here</think>Paris ```x```", "Paris ```x```"],
  ["Try ```Lyon?\n</think>\n```Paris```", "```Paris```"],
  ["Lyon?</think>Nice?</think>Paris", "Paris"],
  ["Sure, <think>Lyon?</think> Paris", "Sure,  Paris"],
  ["analysis<|message|>Lyon?<|end|><|start|>assistant<|channel|>final<|message|>Paris", "Paris"],
  ["<reasoning>Lyon?</reasoning>Paris", "Paris"],
  ["<|channel|>analysis<|message|>Lyon?", ""],
  ["<|channel|>commentary to=functions.find<|message|>{}<|call|>", ""],
  ['<think>Lyon?</think>{"city":"Paris"}', '{"city":"Paris"}'],
])("the answer in %j is %j", (text, answer) => {
  expect(splitReasoning(text).answer).toBe(answer);
});

test.each([
  "Wrap it in <think> and </think>.",
  "The tag </think> ends the block.",
  "Write `<think>` first, then `</think>`.",
  "For example:\n```\n<think>x</think>\n```",
  '{"raw":"<think>x</think>y"}',
  "<result>\n<reasoning>Because.</reasoning>\n</result>",
  "Hello.\n<think> The card is 4111 1111 1111 1111.",
  "analysis is hard",
  "The closing tag is **</think>** in that model.",
  "The tags:\n- </think>\n- others",
  "The closing tag is </think>",
  "<think> tags hold a model's reasoning.",
])("%j is left whole", (text) => {
  expect(splitReasoning(text)).toEqual({ answer: text });
});

// The two are one JavaScript number.
const [ID, OTHER] = ["9007199254740993", "9007199254740992"];

test.each([
  [`{ "const": ${ID} }`, ID, OTHER],
  [`{ "properties": { "id": { "type": "integer", "enum": [${ID}] } } }`, `{"id":${ID}}`, `{"id":${OTHER}}`],
  [`{ "items": { "minimum": ${ID} } }`, `[${ID}]`, `[${OTHER}]`],
  [`{ "exclusiveMaximum": ${ID} }`, OTHER, ID],
  ['{ "multipleOf": 2 }', OTHER, ID],
  ['{ "uniqueItems": true }', `[[${ID}],[${OTHER}]]`, `[[${ID}],[${ID}]]`],
  [
    `{ "items": { "$ref": "#/$defs/a" }, "$defs": { "a": { "const": ${ID}, "items": { "$ref": "#" } } } }`,
    `[${ID}]`,
    `[${OTHER}]`,
  ],
])("the schema %s accepts %s and not %s", async (schema, right, wrong) => {
  const entry = { kind: "matches_schema", params: { schema } };
  expect([(await grade(entry, right)).passed, (await grade(entry, wrong)).passed]).toEqual([true, false]);
});

test("a long id in code must be a bigint", async () => {
  const wanting = (order) => ({ kind: "tool_called", params: { name: "refund", arguments: { order } } });
  const made = { toolCalls: [{ name: "refund", arguments: { order: BigInt(ID) } }] };
  expect((await grade(wanting(BigInt(ID)), made)).passed).toBe(true);
  await expect(grade(wanting(Number(ID)), made)).rejects.toThrow("bigint");
});

test("long ids keep their digits from the row to the checks, the run folder and the page", async () => {
  const row = (id) =>
    `{"id":${id},"input":"Refund","expected":[{"name":"refund","arguments":{"order":${ID}}}],"output":{"final_text":"<think>Is it due?</think>Done","tool_calls":[{"name":"refund","arguments":{"order":${id}}}]}}\n`;
  using dir = project({
    "rows.jsonl": row(ID) + row(OTHER),
    "suite.yaml": `kind: evaluation
metadata: { name: ids }
spec:
  subject: { kind: system }
  dataset: { kind: file, path: rows.jsonl }
  evaluators:
    - { kind: tool_called, params: { name: refund, arguments: { order: ${ID} } } }
    - { kind: tool_not_called, params: { name: refund, arguments: '{"order": ${OTHER}}' } }
    - { kind: tool_trajectory }
    - { kind: tool_args_valid, params: { tools: [{ name: refund, parameters: { properties: { order: { minimum: ${ID} } } } }] } }`,
  });
  const { run, cases } = await dir.run("suite.yaml", "--html", "report.html");
  const passed = Object.fromEntries(cases.map(({ id, scores }) => [id, scores.map((score) => score.passed)]));
  expect(passed).toEqual({ [ID]: [true, true, true, true], [OTHER]: [false, false, false, false] });
  expect(dir.read(`runs/${run.id}/cases.jsonl`)).toContain(`"arguments":{"order":${ID}}`);
  const page = dir.read("report.html");
  expect(page).toMatch(new RegExp(`order[^\\d]{1,20} ${ID}`));
  expect(page).toMatch(/Reasoning.{1,200}Is it due\?/);
});
