import { describe, expect, test } from "bun:test";
import { jsonSchema, simulateReadableStream, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import OpenAI from "openai";
import { REPLY_FORMS } from "../support/reply-forms.ts";
import { bench, evaluate, events, refusal, serve } from "./support.ts";

const ORDER = 9007199254740993n;
const calls = [
  { name: "lookup", arguments: { order: ORDER } },
  { name: "refund", arguments: {} },
];
const botAt = ({ url }, response) => ({ kind: "bot", url, request: { message: "{{ input }}" }, response });

async function read(send, response = {}) {
  using bot = serve(send);
  using lab = bench();
  return await lab.run(botAt(bot, response));
}

const described = Object.entries(REPLY_FORMS).flatMap(([name, { send, text }]) => [
  [`${name}, with no path`, send, {}],
  [`${name}, at ${text}`, send, { text }],
]);

describe.each(described)("%s", (_, send, response) => {
  test("gives its answer, its reasoning and its calls, each apart", async () => {
    const transcript = await read(() => send({ text: "It is Paris.", reasoning: "Lyon, maybe?", calls }), response);
    expect(transcript).toMatchObject({ finalText: "It is Paris.", reasoning: "Lyon, maybe?", completed: true });
    expect(transcript.toolCalls.map(({ name, arguments: given }) => ({ name, arguments: given }))).toEqual(calls);
    expect(transcript.toolCallsUnknown).toBeUndefined();
  });

  test("shows that no tool was called", async () => {
    const transcript = await read(() => send({ text: "Paris.", calls: [] }), response);
    expect([transcript.toolCalls, transcript.toolCallsUnknown, transcript.completed]).toEqual([[], undefined, true]);
  });

  test.each([
    ["cut by the token cap", { text: "It is", cut: true }],
    ["blank", { text: " \n" }],
    ["only reasoning", { text: "", reasoning: "Lyon, maybe?" }],
  ])("is incomplete when it is %s", async (_, reply) => {
    expect(await read(() => send({ calls: [], ...reply }), response)).toMatchObject({ completed: false, error: null });
  });
});

test("OpenAI's own client reads the test's chat stream in the same way", async () => {
  const reply = { text: "It is Paris.", calls: [{ name: "lookup", arguments: { id: 7 } }] };
  using server = serve(() => REPLY_FORMS["a streamed chat completion"].send(reply));
  const client = new OpenAI({ baseURL: server.url, apiKey: "unused" });
  const { content, tool_calls } = await client.chat.completions.stream({ model: "m", messages: [] }).finalMessage();
  expect([content, tool_calls[0].function]).toMatchObject([reply.text, { name: "lookup", arguments: '{"id":7}' }]);
});

describe.each([[{}], [{ text: "$.delta" }]])("a route of the AI SDK, described with %j", (response) => {
  const route =
    (unified, ...chunks) =>
    () => {
      const usage = { inputTokens: { total: 9 }, outputTokens: { total: 4 } };
      const stream = simulateReadableStream({
        chunks: [...chunks, { type: "finish", finishReason: { unified }, usage }],
      });
      const tools = { refund: tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => "done" }) };
      const model = new MockLanguageModelV3({ doStream: { stream } });
      return streamText({ model, tools, prompt: "Hi" }).toUIMessageStreamResponse();
    };
  const block = (type, delta) => [
    { type: `${type}-start`, id: type },
    { type: `${type}-delta`, id: type, delta },
    { type: `${type}-end`, id: type },
  ];

  test("gives its answer, its reasoning, and its calls with their results", async () => {
    const call = { type: "tool-call", toolCallId: "1", toolName: "refund", input: '{"eur":5}' };
    expect(
      await read(route("tool-calls", ...block("reasoning", "Lyon?"), ...block("text", "Paris"), call), response),
    ).toMatchObject({
      finalText: "Paris",
      reasoning: "Lyon?",
      toolCalls: [{ name: "refund", arguments: { eur: 5 }, result: "done" }],
      completed: true,
    });
  });

  test.each([
    ["stop", true],
    ["length", false],
    ["content-filter", false],
  ])("that ends with %s is complete: %p", async (reason, completed) => {
    const transcript = await read(route(reason, ...block("text", "It ships")), response);
    expect([transcript.completed, transcript.toolCallsUnknown]).toEqual([completed, undefined]);
  });
});

const own = { text: "$.reply" };

test.each([
  ["plain text", () => new Response("Done", { headers: { "content-type": "text/plain" } }), {}, "text_only"],
  ["no key for calls", () => ({ reply: "Done" }), own, "text_only"],
  ["calls under another key", () => ({ reply: "Done", actions: ["refund"] }), own, "unread"],
  ["nested calls", () => ({ reply: "Done", tool_calls: [], debug: [{ name: "refund", args: {} }] }), own, "unread"],
  ["a misspelt path", () => ({ reply: "Done", actions: ["refund"] }), { ...own, tool_calls: "$.action" }, "unread"],
  [
    "calls as events",
    () => events({ reply: "Done" }, { type: "tool_start", id: "refund" }, { done: true }),
    own,
    "unread",
  ],
  [
    "a proxy's own calls",
    () => ({ choices: [{ message: { content: "Done", executed_tools: ["refund"] } }] }),
    {},
    "unread",
  ],
  [
    "a part of a new type",
    () => ({ type: "message", content: [{ type: "text", text: "Done" }, { type: "act" }] }),
    {},
    "unread",
  ],
  ["choices for its user", () => ({ reply: "Done", choices: [] }), own, "text_only"],
  [
    "counts of tools",
    () => ({
      type: "message",
      content: [{ type: "text", text: "Done" }],
      usage: { server_tool_use: { web_search_requests: 0 } },
    }),
    {},
    undefined,
  ],
  ["other actions beside no calls", () => ({ reply: "Done", tool_calls: [], actions: ["Buy now"] }), own, undefined],
  ["the id of a telephone call", () => ({ reply: "Done", call_id: "c1" }), { ...own, tool_calls: "$.used" }, undefined],
  [
    "a path that misses a list",
    () => ({ reply: "Done", steps: [{ name: "refund" }] }),
    { ...own, tool_calls: "$.step" },
    "unread",
  ],
  [
    "other lists, and its key left out",
    () => ({ reply: "Done", buttons: ["Buy"] }),
    { ...own, tool_calls: "$.used", omits_empty: true },
    undefined,
  ],
  [
    "calls as AG-UI events",
    () => events({ type: "TOOL_CALL_ARGS", reply: "{}" }, { reply: "Done", tool_calls: [], done: true }),
    own,
    "unread",
  ],
  ["an empty list", () => ({ reply: "Done", toolCalls: [] }), own, undefined],
  [
    "its key left out",
    () => ({ reply: "Done", suggested_actions: ["Buy"] }),
    { ...own, tool_calls: "$.used" },
    undefined,
  ],
])("a bot's reply with %s", async (_, send, response, unknown) => {
  const { finalText, toolCallsUnknown } = await read(send, response);
  expect([finalText, toolCallsUnknown]).toEqual(["Done", unknown]);
});

test.each([
  [{ reply: "It is", meta: { finishReason: "MAX_TOKENS" } }, false],
  [{ reply: "It is", stop_reason: "max_tokens" }, false],
  [{ reply: "It is", debug: { router: { finish_reason: "length" } } }, true],
  [{ reply: "It is", finish_reason: "stop", stop_reason: "length" }, true],
  [{ reply: "It is", tool_calls: [{ name: "ask", arguments: { finish_reason: "length" } }] }, true],
])("the reply %j, in a bot's own form, is complete: %p", async (body, completed) => {
  expect((await read(() => body, own)).completed).toBe(completed);
});

test("events that hold reasoning or a tool's result are not the answer", async () => {
  const sent = ["thinking", "tool_result", "token"].map((type) => ({ type, reply: type }));
  expect(await read(() => events(...sent, { done: true }), own)).toMatchObject({
    finalText: "token",
    reasoning: "thinking",
  });
});

test("what a provider says before a call is an earlier reply", async () => {
  const said = (text) => ({ type: "message", content: [{ type: "output_text", text }] });
  const output = [said("Checking step 1"), { type: "web_search_call", id: "s" }, said("2")];
  const { finalText, messages, toolCalls } = await read(() => ({ object: "response", output }));
  expect([finalText, messages[0].content, toolCalls[0].name]).toEqual(["2", "Checking step 1", "web_search"]);
});

test("a call is joined when its fragments repeat its name, or have no index", async () => {
  const chunk = (call, finish_reason?) => ({ choices: [{ delta: { tool_calls: [call] }, finish_reason }] });
  const first = { id: "1", function: { name: "refund", arguments: '{"eur":' } };
  for (const second of [
    { id: "1", function: { name: "refund", arguments: "5}" } },
    { function: { arguments: "5}" } },
  ]) {
    const { toolCalls } = await read(() => events(chunk(first), chunk(second, "tool_calls")));
    expect(toolCalls).toEqual([{ name: "refund", arguments: { eur: 5 } }]);
  }
});

test("the AI SDK's earlier data stream is read", async () => {
  const body = '0:"It "\n0:"is"\n9:{"toolCallId":"1","toolName":"refund","args":{}}\nd:{"finishReason":"length"}\n';
  const transcript = await read(() => new Response(body, { headers: { "x-vercel-ai-data-stream": "v1" } }));
  expect(transcript).toMatchObject({ finalText: "It is", toolCalls: [{ name: "refund" }], completed: false });
});

test.each([[{ reply: null }], [{ reply: [] }]])(
  "%j is the bot's own silence, and no fault of the path",
  async (body) => {
    expect(await read(() => body, own)).toMatchObject({ completed: false, error: null });
  },
);

test("a 200 with no content and no tokens is an outage", async () => {
  const empty = { choices: [{ message: { content: "" }, finish_reason: "stop" }], usage: { completion_tokens: 0 } };
  expect(await refusal(read(() => empty))).toMatch(/^subject_unavailable.*no tokens/);
});

test("with no retries, a throttled bot is asked once", async () => {
  using bot = serve(() => new Response("", { status: 429 }));
  const files = { "proofmark.yaml": "calls: { retries: 0 }" };
  const { exitCode, reasons } = await evaluate({ subject: botAt(bot, own), files });
  expect([exitCode, bot.requests.length]).toEqual([3, 1]);
  expect(reasons).toStartWith("subject_throttled");
});

test.each([
  [{}, 2],
  [{ context: "$.source" }, 2],
  [{ context_id: "$.doc_id", context_text: "$.chunk" }, 0],
])("retrieval on passages with their own keys, described with %j, exits with %d", async (paths, exitCode) => {
  using bot = serve(() => ({ reply: "30 days", sources: [{ doc_id: 7, chunk: "Returns take 30 days." }] }));
  const result = await evaluate({
    subject: botAt(bot, { ...own, context: "$.sources", ...paths }),
    evaluators: [{ kind: "retrieval", params: { value: "7", min: 1 } }],
  });
  expect(result.exitCode).toBe(exitCode);
  if (exitCode === 2) expect(result.reasons).toContain("response.context_id");
  else expect(result.transcripts[0].context).toEqual([{ id: "7", text: "Returns take 30 days." }]);
});
