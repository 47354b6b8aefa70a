import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { ContentMasker } from "../../src/monitor/ingest/masker.ts";
import { assembleSample } from "../../src/monitor/ingest/otlp/assemble.ts";
import { traceWaitMs } from "../../src/monitor/ingest/otlp/collect.ts";
import { ATTRIBUTE_NAMES, LIST_PREFIXES } from "../../src/monitor/ingest/otlp/conventions.ts";
import { readExport } from "../../src/monitor/ingest/otlp/decode.ts";
import { maskSpan, readSpan } from "../../src/monitor/ingest/otlp/span.ts";
import { monitorSettingsOf } from "../../src/monitor/settings.ts";
import { clientFor } from "../gateway/connect.ts";
import { noShared, sharedText } from "../support/shared.ts";
import { agentSpans, exportOf, span } from "./support.ts";

const settings = monitorSettingsOf("app", { monitor: {} });
const privacy = await ContentMasker.create({ evaluators: [], scope: { trusted: true } }, settings);
const pricing = { eurPerUsd: 0.5, costEur: async () => undefined };
const kept = (raw) => JSON.parse(JSON.stringify(raw.map((each) => maskSpan(readSpan(each), privacy))));
const read = (spans) => kept(readExport(exportOf("app", spans)).spans);
const sampleOf = (spans) => assembleSample("trace", read(spans), pricing, 0);

describe.skipIf(noShared)("recorded traces", () => {
  async function fromFile(name) {
    const raw = [JSON.parse(sharedText(`data/otlp-traces/${name}`))].flat().flatMap((each) => readExport(each).spans);
    const answers = JSON.parse(sharedText("data/otlp-traces/answers.json"))[name];
    const ids = new Set(raw.map(({ id }) => id));
    expect(raw).toHaveLength(answers.spans);
    expect(new Set(raw.map(({ trace }) => trace)).size).toBe(answers.traces);
    expect(raw.filter(({ parent }) => !ids.has(parent))).toHaveLength(answers.spans_without_parent_in_file);
    return assembleSample("trace", kept(raw), pricing, 0);
  }

  test("the specification's example has no model call", async () => {
    expect(await fromFile("spec-example.json")).toBeUndefined();
  });

  test("an agent's calls, each reported by three nested spans, count once", async () => {
    const { input, model, output } = await fromFile("genai-agent.otlp.json");
    expect([input.trim(), model]).toEqual(["list all helm releases", "gpt-4.1-mini"]);
    expect(output).toMatchObject({ steps: 2, completed: true, usage: { inputTokens: 4648, outputTokens: 129 } });
    expect(output.toolCalls).toMatchObject([
      { name: "helm_list_releases", result: expect.stringContaining("NAMESPACE") },
    ]);
    expect(output.finalText).toStartWith("There are two Helm releases");
  });

  test("a retrieval chain gives its question, not the prompt around it, and its passages", async () => {
    const { input, model, output } = await fromFile("openinference-rag.json");
    expect([input, model]).toEqual(["what was meta's revenue in Q4 2023", "gpt-3.5-turbo"]);
    expect(output).toMatchObject({ steps: 1, toolCalls: [], usage: { inputTokens: 629, outputTokens: 19 } });
    expect(output.finalText).toBe("Meta Platforms Inc.'s revenue in Q4 2023 was $40.1 billion.");
    expect(output.context[0].text).toStartWith("Meta Platforms Inc. Q4 2023 Earnings Report");
  });
});

const json = JSON.stringify;
const root = (attributes, more = {}) => span({ id: 1, at: [0, 1000], ...more }, attributes);
const child = (id, attributes, more = {}) =>
  span({ id, parent: 1, at: [id * 100, id * 100 + 50], ...more }, attributes);
const prefixed = (prefix, attributes) =>
  Object.fromEntries(Object.entries(attributes).map(([key, value]) => [prefix + key, value]));
const QUESTION = "Where is order 7?";
const ANSWER = "It has shipped, thanks.";
const ARGS = '{"order":7}';

const CONVENTIONS = {
  GenAI: agentSpans(),
  OpenInference: [
    root({ "openinference.span.kind": "AGENT", "input.value": QUESTION, "output.value": ANSWER }),
    child(2, {
      "openinference.span.kind": "LLM",
      ...prefixed("llm.", { "token_count.prompt": 250, "token_count.completion": 20 }),
      ...prefixed("llm.output_messages.0.message.", {
        role: "assistant",
        "tool_calls.0.tool_call.function.name": "lookup",
        "tool_calls.0.tool_call.function.arguments": ARGS,
      }),
    }),
    child(3, {
      "openinference.span.kind": "TOOL",
      "tool.name": "lookup",
      "input.value": ARGS,
      "output.value": "shipped",
    }),
  ],
  "AI SDK": [
    root(
      prefixed("ai.", {
        operationId: "ai.generateText",
        prompt: json({ system: "Help.", prompt: QUESTION }),
        "response.text": ANSWER,
        "usage.promptTokens": 250,
        "usage.completionTokens": 20,
      }),
    ),
    child(
      2,
      prefixed("ai.", {
        operationId: "ai.generateText.doGenerate",
        "prompt.messages": json([{ role: "user", content: [{ type: "text", text: QUESTION }] }]),
        "response.toolCalls": json([{ toolCallId: "c1", toolName: "lookup", input: ARGS }]),
        "usage.inputTokens": 100,
        "usage.outputTokens": 10,
      }),
    ),
    child(
      3,
      prefixed("ai.", {
        operationId: "ai.toolCall",
        "toolCall.name": "lookup",
        "toolCall.id": "c1",
        "toolCall.args": ARGS,
        "toolCall.result": "shipped",
      }),
    ),
    child(
      4,
      prefixed("ai.", {
        operationId: "ai.generateText.doGenerate",
        "response.text": ANSWER,
        "usage.inputTokens": 150,
        "usage.outputTokens": 10,
      }),
    ),
  ],
  Langfuse: [
    root(
      prefixed("langfuse.observation.", {
        type: "span",
        input: json({ query: QUESTION }),
        output: json({ status: 200 }),
      }),
    ),
    child(2, prefixed("langfuse.observation.", { type: "tool", input: ARGS, output: "shipped" }), { name: "lookup" }),
    child(
      3,
      prefixed("langfuse.observation.", {
        type: "generation",
        input: json([{ role: "user", content: QUESTION }]),
        output: json({ role: "assistant", content: ANSWER }),
        usage_details: json({ input: 250, output: 20 }),
      }),
    ),
  ],
  "message events": [
    root({}),
    child(
      2,
      prefixed("gen_ai.", {
        "operation.name": "execute_tool",
        "tool.name": "lookup",
        "tool.call.arguments": ARGS,
        "tool.call.result": "shipped",
      }),
    ),
    child(
      3,
      prefixed("gen_ai.", { "request.model": "small", "usage.prompt_tokens": 250, "usage.completion_tokens": 20 }),
      {
        events: [
          ["gen_ai.user.message", { content: QUESTION }],
          ["gen_ai.choice", { message: json([{ text: ANSWER, type: "text" }]) }],
        ],
      },
    ),
  ],
};

test.each(Object.keys(CONVENTIONS))("one request reads the same in the spelling of %s", async (name) => {
  expect(await sampleOf(CONVENTIONS[name])).toMatchObject({
    input: QUESTION,
    output: {
      ...{ finalText: ANSWER, latencyMs: 1000, completed: true, usage: { inputTokens: 250, outputTokens: 20 } },
      toolCalls: [{ name: "lookup", arguments: { order: 7 }, result: "shipped" }],
    },
  });
});

test("neither the order of spans nor repeats change the sample", async () => {
  const spans = agentSpans();
  const expected = await sampleOf(spans);
  const arrivals = fc.shuffledSubarray([...spans, ...spans], { minLength: 7 });
  await fc.assert(
    fc.asyncProperty(arrivals, async (arrived) => void expect(await sampleOf(arrived)).toEqual(expected)),
    { seed: 1, numRuns: 50 },
  );
});

const chat = (input, output, more = {}) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.input.messages": json(input),
  "gen_ai.output.messages": json(output),
  ...more,
});

test("tool calls of earlier turns, and embeddings, are not this request's", async () => {
  const history = [
    { role: "user", content: "Refund me" },
    { role: "assistant", tool_calls: [{ id: "old", function: { name: "refund", arguments: "{}" } }] },
    { role: "assistant", content: "Done" },
    { role: "user", content: "Thanks" },
  ];
  const { input, output } = await sampleOf([
    child(2, { "gen_ai.operation.name": "embeddings", "gen_ai.usage.input_tokens": 999 }),
    child(
      3,
      chat(history, [{ role: "assistant", content: "Welcome" }], {
        "gen_ai.usage.input_tokens": 5,
        "llm.cost.total": 0.02,
      }),
    ),
  ]);
  expect([input, output.toolCalls, output.usage.inputTokens, output.costEur]).toEqual(["Thanks", [], 5, 0.01]);
  expect(output.messages.map(({ turn }) => turn)).toEqual([0, 0, 1, 1]);
});

test("a call is priced by the model that answered, its cache writes and its own time", async () => {
  const { gateway } = clientFor({}, { config: { exchange_rate: { eur_per_usd: 1, date: "2026-01-01" } } });
  const costOf = async (model, start, more = {}) => {
    const names = { "gen_ai.request.model": "bot", "gen_ai.response.model": model };
    const [call] = read([root(chat([], [], { ...names, "gen_ai.usage.input_tokens": 1e5, ...more }))]);
    return (await assembleSample("trace", [{ ...call, start }], { ...pricing, costEur: gateway.costEur }, 0)).output
      .costEur;
  };
  expect(await costOf("deepseek-v4-pro", Date.parse("2026-07-01T12:00:00Z"))).toBeCloseTo(0.0435, 9);
  expect(await costOf("claude-sonnet-4-5", 1, { "gen_ai.usage.cache_creation.input_tokens": 1e5 })).toBeCloseTo(
    0.375,
    9,
  );
});

test("a failed request is an error, and a failed call that was retried is not", async () => {
  const failed = child(2, { "gen_ai.operation.name": "chat" }, { status: { code: 2, message: "rate limited" } });
  expect((await sampleOf([root({}), failed])).output).toMatchObject({ completed: false, error: "rate limited" });
  const retried = child(3, chat([], [{ role: "assistant", content: "Hi" }]));
  expect((await sampleOf([root({}), failed, retried])).output).toMatchObject({ completed: true, error: null });
});

test("a trace recorded without content is marked, not taken for an empty answer", async () => {
  const sample = await sampleOf([root({ "gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 5 })]);
  expect(sample).toMatchObject({ textless: true, output: { usage: { inputTokens: 5 } } });
});

test("a trace waits longest while its agent is still at work", () => {
  const spans = agentSpans();
  expect([1, 2, 3, 4].map((count) => traceWaitMs(read(spans.slice(0, count)), settings) / 1000)).toEqual([
    600, 600, 30, 6,
  ]);
});

test("no attribute value and no shape of tree makes assembly throw", async () => {
  const paths = [
    "0",
    "0.message",
    "0.message.tool_calls.0",
    "0.tool_calls",
    "0.content",
    "0.tool.json_schema",
    "0.document",
    "0.__proto__.polluted",
  ];
  const keys = [
    ...Object.values(ATTRIBUTE_NAMES).flat(),
    ...Object.values(LIST_PREFIXES)
      .flat()
      .flatMap((prefix) => paths.map((path) => `${prefix}.${path}`)),
  ];
  const word = fc.constantFrom(
    "role",
    "toString",
    "user",
    "content",
    "parts",
    "type",
    "text",
    "tool_call",
    "tool_calls",
    "name",
    "function",
    "messages",
    "chat",
    "tool",
    "retriever",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.double(),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(word, tie("value"), { maxKeys: 3 }),
      fc.json({ maxDepth: 2 }),
    ),
  }));
  const id = fc.integer({ min: 1, max: 4 });
  const spans = fc.array(fc.tuple(id, id, fc.dictionary(fc.constantFrom(...keys), value, { minKeys: 4 })), {
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(spans, async (made) => {
      const sample = await sampleOf(made.map(([id, parent, attributes]) => span({ id, parent }, attributes)));
      if (sample)
        expect(
          [sample.input, sample.output.finalText, ...sample.output.toolCalls.map(({ name }) => name)].every(
            (text) => typeof text === "string",
          ),
        ).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect({}).not.toHaveProperty("polluted");
});
