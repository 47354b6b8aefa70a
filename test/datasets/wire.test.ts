import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseTranscript } from "../../src/core/replies/wire.ts";
import { noShared, sharedRows } from "../support/shared.ts";

const call = (id, name, args = "{}") => ({ id, type: "function", function: { name, arguments: args } });

test("snake_case and camelCase are one transcript, and tool arguments keep their keys", () => {
  const calls = [{ name: "find", arguments: { order_id: 1, withItems: true } }];
  const camel = { finalText: "Hi", toolCalls: calls, usage: { inputTokens: 8, outputTokens: 2 }, latencyMs: 5 };
  const snake = { final_text: "Hi", tool_calls: calls, usage: { input_tokens: 8, output_tokens: 2 }, latency_ms: 5 };
  for (const wire of [camel, snake]) expect(parseTranscript(wire)).toEqual({ ...camel, completed: true, error: null });
});

test.each([
  ["", { finalText: "", completed: false }],
  [{ value: { total: 3 } }, { finalText: '{"total":3}', completed: true }],
  [{ value: "a", context: ["p", { id: 7, text: "q" }] }, { context: [{ text: "p" }, { id: "7", text: "q" }] }],
  [{ value: "a", error: {} }, { error: null }],
  [{ value: "a", error: [] }, { error: null }],
  [{ value: "a", error: new TypeError() }, { error: "TypeError" }],
  [{ tool_calls: [{ tool: "pay", parameters: { eur: 5 } }] }, { toolCalls: [{ name: "pay", arguments: { eur: 5 } }] }],
  [{ value: "a", usage: {} }, { usage: undefined }],
  [{ final_text: null }, { completed: false, error: null }],
  [
    { final_text: "a", error: "" },
    { completed: true, error: null },
  ],
  [{ error: "down" }, { completed: false, error: "down", retryable: undefined }],
  [
    { error: "gave up", retryable: false },
    { error: "gave up", retryable: false },
  ],
  [{ error: { message: "gave up", retryable: false } }, { error: "gave up", retryable: false }],
  [{ tool_calls: [{ name: "a", arguments: "{oops" }] }, { completed: true, toolCalls: [{ arguments: "{oops" }] }],
  [{ messages: [{ role: "user", content: "Hello?" }] }, { completed: false }],
  [
    { messages: [{ role: "assistant", content: "a" }], completed: false },
    { finalText: "a", completed: false },
  ],
])("reads %j", (wire, transcript) => {
  expect(parseTranscript(wire)).toMatchObject(transcript);
});

test.each([
  [{}],
  [null],
  [[]],
  [{ status: "ok" }],
  [{ completed: true, tool_calls: [] }],
  [{ text: "Hi", tool_calls: [{ name: "a" }] }],
  [{ final_text: "Hi", tool_call: [{ name: "a" }] }],
  [{ messages: [] }],
  [{ final_text: "a", completed: "no" }],
  [{ final_text: "a", tool_calls: [{ arguments: {} }] }],
  [{ messages: [{ role: "assistant", content: [{ type: "hand_over", name: "refund" }] }] }],
])("refuses %j", (wire) => {
  expect(() => parseTranscript(wire)).toThrow(expect.objectContaining({ code: "invalid_transcript" }));
});

const log = [
  { role: "developer", content: "Be brief." },
  {
    role: "user",
    content: [
      { type: "text", text: "Roll" },
      { type: "image_url", image_url: { url: "x" } },
    ],
  },
  { role: "assistant", content: null, tool_calls: [call("1", "roll", '{"sides":6}'), call("2", "flip")] },
  { role: "tool", tool_call_id: "2", content: "heads" },
  { role: "tool", tool_call_id: "1", content: "4" },
  { role: "assistant", content: "A 4." },
  { role: "user", content: "Again" },
  { role: "assistant", content: "Rolling.", tool_calls: [call("1", "roll")] },
  { role: "tool", tool_call_id: "1", content: [{ type: "text", text: "2" }] },
];

test("a chat log gives turns, steps and each call's own result, though ids repeat", () => {
  const transcript = parseTranscript({ messages: log });
  expect(transcript).toMatchObject({ finalText: "Rolling.", completed: true, steps: 3 });
  expect(transcript.toolCalls).toEqual([
    { name: "roll", arguments: { sides: 6 }, result: "4", turn: 0, step: 0 },
    { name: "flip", arguments: {}, result: "heads", turn: 0, step: 0 },
    { name: "roll", arguments: {}, result: "2", turn: 1, step: 2 },
  ]);
  expect(transcript.messages.map(({ turn }) => turn)).toEqual([0, 0, 0, 0, 0, 0, 1, 1, 1]);
});

test("a stored transcript reads back as itself", () => {
  const transcript = parseTranscript({ messages: log, context: "p", cost_eur: 0.1, error: "x", retryable: false });
  expect(parseTranscript(JSON.parse(JSON.stringify(transcript)))).toEqual(transcript);
});

test("any JSON gives a transcript or a coded error", () => {
  const key = fc.constantFrom("final_text", "value", "messages", "tool_calls", "usage", "error", "context", "tools");
  const property = fc.property(fc.dictionary(key, fc.jsonValue()), (wire) => {
    try {
      return typeof parseTranscript(wire).finalText === "string";
    } catch (error) {
      return error.code === "invalid_transcript";
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.skipIf(noShared)("the tau-bench logs give their published calls and results", () => {
  const trials = sharedRows("data/tau-bench-airline/trials.jsonl");
  const calls = trials.flatMap(({ messages }) => parseTranscript({ messages }).toolCalls);
  expect([calls.length, calls.filter(({ result }) => result.startsWith("Error")).length]).toEqual([1164, 73]);
});

test.each(["tools", "calls"])("calls under %s are refused, since no check would see them", (key) => {
  expect(() => parseTranscript({ final_text: "a", [key]: [{ name: "pay", arguments: {} }] })).toThrow(
    "go in tool_calls",
  );
});

test("a call counts once, whether tool_calls, the messages or both have it", () => {
  const messages = [{ role: "assistant", content: "a", tool_calls: [call("1", "find"), call("2", "pay")] }];
  const { toolCalls } = parseTranscript({ messages, tool_calls: [{ name: "find" }] });
  expect(toolCalls.map(({ name }) => name)).toEqual(["find", "pay"]);
});
