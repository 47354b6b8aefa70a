import { afterAll, describe, expect, test } from "bun:test";
import { AIMessage, HumanMessage, RemoveMessage } from "@langchain/core/messages";
import { Annotation, Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import * as agents from "@openai/agents";
import * as ai from "ai";
import * as fc from "fast-check";
import * as langchain from "langchain";
import OpenAI from "openai";
import { z } from "zod";
import { repliesOf } from "../../src/core/model/transcript.ts";
import {
  aiSdkSettings,
  answerSchema,
  chatModel,
  FRAMEWORKS,
  langChainAgent,
  openAiAgent,
} from "../support/frameworks.ts";
import { streamingModel } from "../support/streaming-model.ts";
import { bench, evaluate, events, refusal, serve } from "./support.ts";

const lookup = (id) => ["lookup", { id }];

/** The model's replies to each question, in order. */
const SCRIPTS = {
  plain: [{ text: "Hello there." }],
  steps: [
    { text: "Let me look.", calls: [lookup("1"), lookup("2")] },
    { calls: [lookup("bad")] },
    { text: "Both shipped." },
  ],
  once: [{ calls: [lookup("7")] }, { text: "It shipped." }],
  silent: [{ text: "Let me look.", calls: [lookup("1")] }, { text: " " }],
  cut: [{ calls: [lookup("1")] }, { text: "It has shi", finish: "length" }],
  filtered: [{ text: "It has shi", finish: "content_filter" }],
  breaks: [{ calls: [lookup("1")] }, { text: "It has shi", breaks: true }],
  loops: Array(30).fill({ text: "Let me look.", calls: [lookup("1")] }),
  refund: [{ calls: [lookup("1")] }, { calls: [["refund", { id: "1" }]] }, { text: "Refunded." }],
  json: [{ calls: [lookup("1")] }, { text: '{"total":12}' }],
  thinks: [{ text: "<think>Lyon?</think>Paris." }],
  reasons: [{ text: "Paris.", reasoning: "Lyon?" }],
  handoff: [{ calls: [["transfer_to_billing"]] }, { calls: [lookup("1")] }, { text: "Billing here." }],
  delegate: [{ calls: [["ask_billing", { input: "once" }]] }, { text: "They say it shipped." }],
  extract: [{ calls: [lookup("1")] }, { calls: [["answer", { total: 12 }]] }],
  malformed: [{ calls: [["lookup", '{"id": }']] }],
};

const model = streamingModel(({ messages }) => {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const [name] = JSON.stringify(messages[asked].content).match(new RegExp(Object.keys(SCRIPTS).join("|")));
  return SCRIPTS[name][messages.slice(asked).filter(({ role }) => role === "assistant").length];
});
const lab = bench();
afterAll(() => {
  model[Symbol.dispose]();
  lab[Symbol.dispose]();
});

const { url } = model;
const ask = (run, input) => lab.run({ kind: "agent", run }, { input });
const usageOf = (calls) => ({ inputTokens: 100 * calls, outputTokens: 20 * calls, cachedInputTokens: 10 * calls });
const idsIn = ({ toolCalls }) => toolCalls.map((call) => call.arguments.id);

/** A route as the AI SDK's manual writes it. It refuses a request that is not one of `useChat`. */
function chatRoute(settings) {
  return serve(async ({ body }) => {
    const { data } = await ai.safeValidateUIMessages({ messages: body.messages });
    if (!data) return new Response("Internal Server Error", { status: 500 });
    const messages = await ai.convertToModelMessages(data);
    return ai.streamText({ ...aiSdkSettings(url, settings), messages }).toUIMessageStreamResponse({
      messageMetadata: ({ part }) => (part.type === "finish" ? { usage: part.totalUsage, team: "shop" } : undefined),
    });
  });
}

const inProcess = (name) => (row, settings) => lab.run({ kind: "agent", run: FRAMEWORKS[name](url, settings) }, row);

const overHttp = (name) => async (row, settings) => {
  const run = FRAMEWORKS[name](url, settings);
  using server = serve(async ({ body: { input, messages = [{ role: "user", content: input }], session = "one" } }) => {
    try {
      return Response.json(await run(input, { messages, session }));
    } catch (error) {
      return new Response(error.message, { status: 500 });
    }
  });
  return await lab.run({ kind: "agent", url: server.url }, row);
};

async function atRoute(row, settings) {
  using route = chatRoute(settings);
  return await lab.run({ kind: "bot", url: route.url }, row);
}

describe.each([
  ...Object.keys(FRAMEWORKS).map((name) => [name, inProcess(name)]),
  ...["generateText", "an OpenAI agent", "a LangChain agent"].map((name) => [`${name} as JSON`, overHttp(name)]),
  ["a route for useChat", atRoute],
])("%s", (name, run) => {
  test("gives its answer, and shows that it called nothing", async () => {
    const transcript = await run({ input: "plain" });
    expect(transcript).toMatchObject({
      finalText: "Hello there.",
      toolCalls: [],
      steps: 1,
      usage: usageOf(1),
      completed: true,
    });
    expect(transcript.toolCallsUnknown).toBeUndefined();
  });

  test("gives each step, with parallel calls, results and errors", async () => {
    const transcript = await run({ input: "steps" });
    expect(transcript).toMatchObject({ finalText: "Both shipped.", steps: 3, usage: usageOf(3), completed: true });
    expect(transcript.toolCalls).toMatchObject([
      { name: "lookup", arguments: { id: "1" }, result: "Order 1 has shipped", step: 0 },
      { name: "lookup", arguments: { id: "2" }, result: "Order 2 has shipped", step: 0 },
      { name: "lookup", arguments: { id: "bad" }, step: 1 },
    ]);
    const failed = transcript.toolCalls[2];
    expect(failed.error).toMatch(name.includes("OpenAI") ? "error" : "No such order");
    expect(transcript.messages.map(({ content }) => content)).toContain("Let me look.");
  });

  test("counts each turn of a conversation once, even if the question repeats", async () => {
    const transcript = await run({ input: "once", turns: [{ input: "once" }, { input: "plain" }, { input: "once" }] });
    expect(transcript).toMatchObject({ finalText: "It shipped.", steps: 5, usage: usageOf(5), completed: true });
    expect(transcript.toolCalls.map(({ turn }) => turn)).toEqual([0, 2]);
  });

  test.each(["silent", "cut", "filtered"])("is incomplete when the model is %s", async (input) => {
    expect(await run({ input })).toMatchObject({ completed: false, error: null });
  });

  test.each(["breaks", "loops"])("gives no answer when the model %s", async (input) => {
    const outcome = await run({ input }).catch(({ code }) => code);
    expect(outcome.completed ?? outcome).toBeOneOf([false, "subject_failed", "subject_unavailable"]);
  });

  test("shows a call that awaits approval as made, and as not run", async () => {
    const transcript = await run({ input: "refund" });
    expect(transcript).toMatchObject({ finalText: "", steps: 2, usage: usageOf(2), completed: true });
    expect(transcript.toolCalls).toMatchObject([
      { name: "lookup" },
      { name: "refund", error: expect.stringContaining("awaits approval") },
    ]);
  });

  test("gives a structured answer", async () => {
    const transcript = await run({ input: "json" }, { structured: true });
    expect(transcript).toMatchObject({ finalText: '{"total":12}', steps: 2, completed: true });
    expect(transcript.structuredOutput).toBe(/JSON|route/.test(name) ? undefined : true);
  });

  test("keeps reasoning out of the answer", async () => {
    expect(await run({ input: "thinks" })).toMatchObject({ finalText: "Paris.", reasoning: "Lyon?" });
  });
});

test.each(["streamText", "a streamed OpenAI agent"])("%s gives the time to first token", async (name) => {
  const { firstTokenMs, latencyMs } = await inProcess(name)({ input: "plain" });
  expect(firstTokenMs).toBeLessThanOrEqual(latencyMs);
});

test.each(["an OpenAI agent", "a LangChain agent"])("%s gives the provider's reasoning", async (name) => {
  expect(await inProcess(name)({ input: "reasons" })).toMatchObject({ finalText: "Paris.", reasoning: "Lyon?" });
});

test.each(["generateText", "an OpenAI agent", "a LangChain agent"])(
  "%s has unknown usage if a reply has none",
  async (name) => {
    const message = { role: "assistant", content: "Hello." };
    using server = serve(() => ({ id: "1", choices: [{ index: 0, message, finish_reason: "stop" }] }));
    const transcript = await ask(FRAMEWORKS[name](server.url), "plain");
    expect([transcript.finalText, transcript.usage]).toEqual(["Hello.", undefined]);
  },
);

test("whatever a model does, every framework's transcript has what it did", async () => {
  const text = fc.constantFrom(undefined, "One moment.", 'Grüße, "Ada" 🙂');
  const step = fc.record({ text, ids: fc.array(fc.constantFrom("1", "2", "bad"), { minLength: 1, maxLength: 3 }) });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 2 }), fc.boolean(), async (steps, isCut) => {
    const ending = { text: "The end.", finish: isCut ? "length" : "stop" };
    SCRIPTS.drawn = [...steps.map(({ text, ids }) => ({ text, calls: ids.map(lookup) })), ending];
    for (const run of [...Object.keys(FRAMEWORKS).map(inProcess), atRoute]) {
      const transcript = await run({ input: "drawn" });
      const calls = steps.length + 1;
      expect(transcript).toMatchObject({ steps: calls, usage: usageOf(calls), completed: !isCut });
      expect(repliesOf(transcript)).toEqual(SCRIPTS.drawn.flatMap(({ text }) => text ?? []));
      const byStep = Map.groupBy(transcript.toolCalls, ({ step }) => step).values();
      expect([...byStep].map((toolCalls) => idsIn({ toolCalls }))).toEqual(steps.map(({ ids }) => ids));
      for (const { arguments: given, result } of transcript.toolCalls) {
        expect(result === `Order ${given.id} has shipped`).toBe(given.id !== "bad");
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("a command can print a result, and a row can record one", async () => {
  const context = { messages: [{ role: "user", content: "once" }], session: "one" };
  const names = ["generateText", "an OpenAI agent", "a LangChain agent"];
  const results = await Promise.all(
    names.map(async (name) => JSON.stringify(await FRAMEWORKS[name](url)("once", context))),
  );
  const rows = results.map((result, id) => ({ id: String(id), input: "once", output: JSON.parse(result) }));
  const recorded = await evaluate({ subject: { kind: "system" }, rows });
  const printed = await Promise.all(
    results.map((result) => lab.run({ kind: "agent", cmd: ["printf", "%s", result] }, { input: "once" })),
  );
  const wanted = {
    finalText: "It shipped.",
    toolCalls: [{ result: "Order 7 has shipped" }],
    steps: 2,
    usage: usageOf(2),
  };
  expect([...recorded.transcripts, ...printed]).toMatchObject(Array(6).fill(wanted));
});

test.each([
  [
    "an OpenAI agent",
    () => {
      const agent = openAiAgent(url);
      let last: any;
      return async (input) => {
        if (input === "Yes") last.state.approve(last.interruptions[0]);
        last = await agents.run(agent, input === "Yes" ? last.state : input);
        return last;
      };
    },
  ],
  [
    "a LangChain agent",
    () => {
      const agent = langChainAgent(url);
      const resume = new Command({ resume: { decisions: [{ type: "approve" }] } });
      return (input, { session }) =>
        agent.invoke(input === "Yes" ? resume : { messages: input }, { configurable: { thread_id: session } });
    },
  ],
])("%s that is approved in the next turn repeats only the approved call", async (_, create) => {
  const turns = [{ input: "refund" }, { input: "Yes" }, { input: "once" }];
  const transcript = await lab.run({ kind: "agent", run: create() }, { turns });
  expect(transcript).toMatchObject({ steps: 5, usage: usageOf(5), completed: true });
  expect(transcript.toolCalls).toMatchObject([
    { name: "lookup", turn: 0 },
    { name: "refund", turn: 0, error: expect.stringContaining("awaits approval") },
    { name: "refund", turn: 1, arguments: { id: "1" }, result: "Order 1 has shipped" },
    { name: "lookup", turn: 2 },
  ]);
});

test.each([
  [
    {
      steps: [
        {
          content: [{ type: "text", text: "Hi" }],
          finishReason: "stop",
          response: {},
          usage: { inputTokens: 9, outputTokens: 1, inputTokenDetails: { cacheWriteTokens: 5 } },
        },
      ],
    },
  ],
  [
    new AIMessage({
      content: "Hi",
      usage_metadata: { input_tokens: 9, output_tokens: 1, input_token_details: { cache_creation: 5 } },
    }),
  ],
  [{ final_text: "Hi", usage: { input_tokens: 4, output_tokens: 1, cache_creation_input_tokens: 5 } }],
])("tokens that were written to a cache are kept apart (%#)", async (reply) => {
  expect((await ask(() => reply, "Hi")).usage).toEqual({ inputTokens: 9, outputTokens: 1, cacheWriteTokens: 5 });
});

test("a stream that never ends is left at the timeout", async () => {
  const { promise: closed, resolve } = Promise.withResolvers();
  async function* run() {
    try {
      for (;;) yield await Bun.sleep(5).then(() => ({ node: {} }));
    } finally {
      resolve();
    }
  }
  expect(await refusal(lab.run({ kind: "agent", run, timeout: 200 }))).toStartWith("subject_timeout");
  await closed;
});

describe("the AI SDK", () => {
  const generate = (prompt, more = {}) => ai.generateText({ ...aiSdkSettings(url), prompt, ...more });

  test("a single step's calls are its answer, and a loop that was stopped can say that it is complete", async () => {
    const single = await ask((input) => generate(input, { stopWhen: undefined }), "loops");
    expect(single).toMatchObject({ completed: true, steps: 1 });
    expect(await ask((input) => generate(input), "loops")).toMatchObject({ completed: false, stopReason: "max_steps" });
    const own = { completed: true, context: ["A note"], extra: { team: "shop" } };
    const wanted = { ...own, context: [{ text: "A note" }], steps: 3 };
    expect(await ask(async (input) => ({ ...(await generate(input)), ...own }), "loops")).toMatchObject(wanted);
    const stream = (prompt) => Object.assign(ai.streamText({ ...aiSdkSettings(url), prompt }), own);
    expect(await ask(stream, "loops")).toMatchObject(wanted);
  });

  test.each([
    ["generateText", true],
    ["streamText", true],
    ["generateText", false],
  ])("%s shows a tool that runs because its earlier call was approved: %p", async (method, approved) => {
    const { responseMessages, content } = await generate("refund");
    const { approvalId } = content.find(({ type }) => type === "tool-approval-request");
    const approval = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
    const messages = [{ role: "user", content: "refund" }, ...responseMessages, approval];
    const transcript = await ask(
      () => (method === "streamText" ? ai.streamText : ai.generateText)({ ...aiSdkSettings(url), messages }),
      "Yes",
    );
    expect(transcript).toMatchObject({ finalText: "Refunded.", steps: 1 });
    expect(transcript.toolCalls).toMatchObject(approved ? [{ name: "refund", result: "Order 1 has shipped" }] : []);
  });

  test("a stream that the agent has read is read again, with its error", async () => {
    const run = async (prompt) => {
      const result = ai.streamText({ ...aiSdkSettings(url), prompt });
      await result.consumeStream();
      return result;
    };
    expect(await ask(run, "once")).toMatchObject({ finalText: "It shipped.", steps: 2 });
    expect(await refusal(ask(run, "breaks"))).toMatch(/^subject_failed: .*The model fell over/);
  });

  test("a model's stream that just stops is no answer", async () => {
    using server = serve(() => events({ id: "1", choices: [{ index: 0, delta: { content: "It has shi" } }] }));
    expect(await refusal(ask(FRAMEWORKS.streamText(server.url), "plain"))).toStartWith("subject_failed");
    using route = serve(() =>
      ai.streamText({ ...aiSdkSettings(server.url), prompt: "plain" }).toUIMessageStreamResponse(),
    );
    const outcome = await lab.run({ kind: "bot", url: route.url }).catch(({ code }) => ({ error: code }));
    expect(outcome.error).not.toBeNull();
  });

  test("a stream of text alone is refused, since it hides errors", async () => {
    const run = (prompt) => ai.streamText({ ...aiSdkSettings(url), prompt }).textStream;
    expect(await refusal(ask(run, "plain"))).toStartWith("subject_bad_reply");
  });

  test("generateObject and a choice give their value", async () => {
    using server = streamingModel(() => ({ text: '{"total":12,"result":"yes"}' }));
    const { model } = aiSdkSettings(server.url);
    const object = await ask((prompt) => ai.generateObject({ model, prompt, schema: answerSchema }), "Hi");
    expect(object).toMatchObject({ finalText: '{"total":12}', structuredOutput: true, steps: 1, usage: usageOf(1) });
    const output = ai.Output.choice({ options: ["yes", "no"] });
    expect(await ask((prompt) => ai.generateText({ model, prompt, output }), "Hi")).toMatchObject({ finalText: "yes" });
  });
});

describe("a route for useChat", () => {
  test("gets earlier calls back with the history, and gives its metadata as extra fields", async () => {
    const transcript = await atRoute({ input: "once", turns: [{ input: "once" }, { input: "plain" }] });
    expect(transcript.extra).toEqual({ team: "shop" });
    expect(model.requests.at(-1).messages).toMatchObject([
      { role: "user" },
      { role: "assistant", tool_calls: [{ function: { name: "lookup", arguments: '{"id":"7"}' } }] },
      { role: "tool", content: "Order 7 has shipped" },
      { role: "assistant", content: "It shipped." },
      { role: "user", content: "plain" },
    ]);
  });

  test("gets a row's image", async () => {
    const content = { bytes: async () => new Uint8Array([1, 2, 3]) };
    await atRoute({ input: "plain", files: [{ name: "a.png", mediaType: "image/png", content }] });
    expect(model.requests.at(-1).messages[0].content[1].image_url.url).toBe("data:image/png;base64,AQID");
  });

  test("gets a conversation with tool results through ui_messages", async () => {
    const call = { id: "a", type: "function", function: { name: "lookup", arguments: '{"id":"3"}' } };
    const messages = [
      { role: "user", content: "Where is it?" },
      { role: "assistant", content: "", tool_calls: [call] },
      { role: "tool", content: "Lost", tool_call_id: "a" },
      { role: "user", content: "once" },
    ];
    using route = chatRoute();
    const bot = { kind: "bot", url: route.url, request: { messages: "{{ ui_messages }}" } };
    expect(idsIn(await lab.run(bot, { input: "once", messages }))).toEqual(["7"]);
    expect(model.requests.at(-2).messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
  });

  test("that marks no steps has the text after its calls as the answer", async () => {
    const text = (delta) => ({ type: "text-delta", id: "0", delta });
    const call = { type: "tool-input-available", toolCallId: "1", toolName: "lookup", input: {} };
    const result = (output, preliminary) => ({ type: "tool-output-available", toolCallId: "1", output, preliminary });
    using route = serve(() =>
      events(text("Let me look."), call, result("Wait", true), result("Sent"), text("Shipped."), { type: "finish" }),
    );
    const transcript = await lab.run({ kind: "bot", url: route.url });
    expect(transcript).toMatchObject({ finalText: "Shipped.", toolCalls: [{ result: "Sent" }], completed: true });
    expect(transcript.messages[0].content).toBe("Let me look.");
  });

  test("takes back the text of a step that is tried again", async () => {
    const text = (delta) => ({ type: "text-delta", id: "0", delta });
    using route = serve(() =>
      events({ type: "start-step" }, text("Lyon"), { type: "reset-step" }, text("Paris"), { type: "finish" }),
    );
    expect(await lab.run({ kind: "bot", url: route.url })).toMatchObject({ finalText: "Paris" });
  });

  test("keeps the call of a tool that failed in a step that is tried again", async () => {
    const call = { type: "tool-input-available", toolCallId: "1", toolName: "refund", input: {} };
    const failed = { type: "tool-output-error", toolCallId: "1", errorText: "Timed out" };
    const text = { type: "text-delta", id: "0", delta: "Sorry" };
    using route = serve(() =>
      events({ type: "start-step" }, call, failed, { type: "reset-step" }, text, { type: "finish" }),
    );
    expect((await lab.run({ kind: "bot", url: route.url })).toolCalls).toMatchObject([{ name: "refund" }]);
  });

  test("does not hide the calls of an inner agent whose message a tool gives", async () => {
    const call = { type: "tool-input-available", toolCallId: "1", toolName: "ask", input: {} };
    const output = { role: "assistant", parts: [{ type: "tool-refund", toolCallId: "2", input: {} }] };
    const result = { type: "tool-output-available", toolCallId: "1", output };
    using route = serve(() => events(call, result, { type: "text-delta", id: "0", delta: "Done" }, { type: "finish" }));
    expect((await lab.run({ kind: "bot", url: route.url })).toolCallsUnknown).toBe("unread");
  });

  const hello = () => events({ type: "text-delta", id: "0", delta: "Hello" }, { type: "finish" });
  const rows = [{ input: "plain" }, { input: "plain" }];

  test("is sent the plain request only until it has shown what it is", async () => {
    using route = chatRoute();
    const { exitCode } = await evaluate({ subject: { kind: "bot", url: route.url }, rows, concurrency: 1 });
    expect([exitCode, ...route.requests.map(({ body }) => "trigger" in body)]).toEqual([0, false, true, true]);
  });

  test("that answers without its messages is not scored on that answer", async () => {
    using route = serve(({ body }) =>
      ai
        .streamText({ ...aiSdkSettings(url), prompt: body.messages?.[0].content ?? "once" })
        .toUIMessageStreamResponse(),
    );
    expect(await lab.run({ kind: "bot", url: route.url }, rows[0])).toMatchObject({ finalText: "Hello there." });
  });

  test("is not assumed: any other bot gets the plain request alone", async () => {
    using bot = serve(() => ({ final_text: "Hello" }));
    await evaluate({ subject: { kind: "bot", url: bot.url }, rows });
    expect(bot.requests.map(({ body }) => body)).toEqual(Array(2).fill({ input: "plain", vars: {} }));
  });

  test("nor does another bot get a second chance after an error", async () => {
    using bot = serve((_, index) => (index === 0 ? new Response("It fell over", { status: 500 }) : hello()));
    expect(await refusal(lab.run({ kind: "bot", url: bot.url }))).toMatch("It fell over");
  });
});

test.each([
  [{ raw_responses: ["a"] }],
  [{ type: "ai", content: "Other" }],
  [{ messages: [{ type: "ai", role: "assistant", content: "Hello", additional_kwargs: {} }] }],
])("a wire transcript keeps its answer and calls beside %j", async (more) => {
  const transcript = await ask(() => ({ final_text: "Hello", tools_called: ["wipe"], reasoning: "Hm", ...more }), "Hi");
  expect(transcript).toMatchObject({
    finalText: "Hello",
    toolCalls: [{ name: "wipe" }],
    reasoning: "Hm",
    completed: true,
  });
});

describe("the OpenAI Agents SDK", () => {
  const billing = openAiAgent(url, { name: "billing" });

  test("a handoff is a call, and the answer is the last agent's", async () => {
    const triage = openAiAgent(url, { handoffs: [billing] });
    const transcript = await ask((input) => agents.run(triage, input), "handoff");
    expect(transcript).toMatchObject({ finalText: "Billing here.", steps: 3, usage: usageOf(3) });
    expect(transcript.toolCalls.map(({ name }) => name)).toEqual(["transfer_to_billing", "lookup"]);
  });

  test("an agent that is a tool counts towards the usage and the model calls", async () => {
    const manager = openAiAgent(url, { tools: [billing.asTool({ toolName: "ask_billing", toolDescription: "" })] });
    const transcript = await ask((input) => agents.run(manager, input), "delegate");
    expect(transcript).toMatchObject({
      steps: 4,
      usage: usageOf(4),
      toolCalls: [{ name: "ask_billing", result: "It shipped." }],
    });
  });

  test("a tool can give the answer", async () => {
    const agent = openAiAgent(url, { toolUseBehavior: "stop_on_first_tool" });
    expect(await ask((input) => agents.run(agent, input), "once")).toMatchObject({
      finalText: "Order 7 has shipped",
      completed: true,
    });
  });

  test("the state of a run that did not end is incomplete", async () => {
    const run = (input) =>
      agents.run(billing, input, { maxTurns: 2 }).catch(({ state }) => JSON.parse(JSON.stringify({ state })));
    expect(await ask(run, "loops")).toMatchObject({ completed: false, steps: 2 });
  });

  test("a run that is approved and resumed has each call once", async () => {
    const run = async (input) => {
      const { state, interruptions } = await agents.run(billing, input);
      state.approve(interruptions[0]);
      return agents.run(billing, state);
    };
    const result = "Order 1 has shipped";
    expect(await ask(run, "refund")).toMatchObject({
      finalText: "Refunded.",
      steps: 3,
      toolCalls: [{ result }, { name: "refund", result }],
    });
  });

  test("a stream that the agent has read still gives its run", async () => {
    const run = async (input) => {
      const result = await agents.run(billing, input, { stream: true });
      await Array.fromAsync(result.toTextStream());
      return result;
    };
    expect(await ask(run, "once")).toMatchObject({ finalText: "It shipped.", steps: 2 });
  });

  test("the Responses API gives reasoning and hosted tools", async () => {
    const output = [
      { type: "reasoning", id: "r", summary: [{ type: "summary_text", text: "Lyon?" }] },
      { type: "web_search_call", id: "w", status: "completed", action: { type: "search", query: "capital" } },
      { type: "mcp_call", id: "c", name: "refund", server_label: "shop", arguments: '{"id":"1"}', output: "Done" },
      {
        type: "message",
        id: "m",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: "Paris." }],
      },
    ];
    using server = serve(() => ({
      id: "1",
      status: "completed",
      output,
      usage: { input_tokens: 9, output_tokens: 4 },
    }));
    const model = new agents.OpenAIResponsesModel(new OpenAI({ baseURL: server.url, apiKey: "unused" }), "m");
    expect(await ask((input) => agents.run(openAiAgent(url, { model }), input), "Hi")).toMatchObject({
      finalText: "Paris.",
      reasoning: "Lyon?",
      usage: { inputTokens: 9, outputTokens: 4 },
      toolCalls: [
        { name: "web_search", arguments: { query: "capital" } },
        { name: "refund", arguments: { id: "1" }, result: "Done" },
      ],
    });
  });
});

describe("calls that a result lacks", () => {
  const plain = { checkpointer: undefined, middleware: [] };
  const inner = langChainAgent(url, plain);
  const schema = z.object({ input: z.string() });
  const graphOf = (nodes) =>
    new StateGraph(MessagesAnnotation).addSequence(nodes).addEdge("__start__", "work").compile();
  const work = ({ messages }) => inner.invoke({ messages });
  const removing = (start, end) =>
    graphOf({
      work,
      trim: ({ messages }) => ({ messages: messages.slice(start, end).map(({ id }) => new RemoveMessage({ id })) }),
    });
  const repeating = graphOf({ work, again: () => ({ messages: [new HumanMessage("steps"), new AIMessage("Done.")] }) });
  const invoke = (graph) => (input) => graph.invoke({ messages: [new HumanMessage(input)] });
  const delegating = (pick) => (prompt) => {
    const execute = async ({ input }) => pick(await ai.generateText({ ...aiSdkSettings(url), prompt: input }));
    return { ...aiSdkSettings(url), tools: { ask_billing: ai.tool({ inputSchema: schema, execute }) }, prompt };
  };
  const askInner = async ({ input }) => (await inner.invoke({ messages: input })).messages.at(-1).text;
  const manager = langChainAgent(url, { ...plain, tools: [langchain.tool(askInner, { name: "ask_billing", schema })] });

  test.each([
    ["generateText", (input) => ai.generateText(delegating(({ text }) => text)(input))],
    ["streamText", (input) => ai.streamText(delegating(({ text }) => text)(input))],
    ["a LangChain agent", invoke(manager)],
    ["a LangChain agent's stream", (messages) => manager.stream({ messages })],
    ["a LangChain agent with callbacks", (messages) => manager.invoke({ messages }, { callbacks: [{}] })],
  ])("%s shows an inner agent's, each in its own case", async (_, run) => {
    const [delegated, direct] = await Promise.all([ask(run, "delegate"), ask(run, "plain")]);
    expect(delegated).toMatchObject({
      finalText: "They say it shipped.",
      completed: true,
      usage: undefined,
      toolCalls: [{ name: "ask_billing" }, { name: "lookup", arguments: { id: "7" }, result: "Order 7 has shipped" }],
    });
    expect(direct).toMatchObject({ toolCalls: [], usage: usageOf(1) });
  });

  test.each([
    ["keeps only its answer", removing(0, -1)],
    ["removes its first step", removing(1, 4)],
    ["removes a call and keeps its results", removing(1, 2)],
    ["asks the question again", repeating],
  ])("a graph that %s shows them in order", async (_, graph) => {
    const transcript = await ask(invoke(graph), "steps");
    expect(transcript).toMatchObject({ completed: true, usage: undefined });
    expect(transcript.toolCalls.map(({ name }) => name)).toEqual(Array(3).fill("lookup"));
    expect(idsIn(transcript)).toEqual(["1", "2", "bad"]);
    expect(transcript.toolCallsUnknown).toBeUndefined();
  });

  test("calls that were made together stay one step", async () => {
    const { toolCalls } = await ask(invoke(removing(1, -1)), "steps");
    expect(toolCalls).toMatchObject([{ step: 0 }, { step: 0 }, { step: 1, error: expect.stringContaining("No such") }]);
  });

  test("a tool that is tried again is one call", async () => {
    const middleware = [langchain.toolRetryMiddleware({ maxRetries: 1, initialDelayMs: 0 })];
    expect(idsIn(await ask(invoke(langChainAgent(url, { ...plain, middleware })), "steps"))).toEqual(["1", "2", "bad"]);
  });

  test("an update that repeats the question hides no earlier reply", async () => {
    const beforeModel = ({ messages }) => ({ messages: [messages[0], ...messages.slice(-2)] });
    const trim = langchain.createMiddleware({
      name: "trim",
      beforeModel: (state) => (state.messages.length > 5 ? beforeModel(state) : undefined),
    });
    const agent = langChainAgent(url, { ...plain, middleware: [trim] });
    const transcript = await ask((messages) => agent.stream({ messages }, { streamMode: "updates" }), "steps");
    expect(repliesOf(transcript)).toEqual(["Let me look.", "Both shipped."]);
  });

  test("a part of a result does not pass for a reply without calls, unless it lists them", async () => {
    const run = (more) => async (input) => ({ output: (await invoke(inner)(input)).messages.at(-1).text, ...more });
    expect((await ask(run({}), "once")).toolCallsUnknown).toBe("unread");
    expect((await ask(run({ toolCalls: [] }), "once")).toolCallsUnknown).toBeUndefined();
  });

  const asTool = openAiAgent(url).asTool({ toolName: "ask_billing", toolDescription: "" });
  test.each([
    ["an inner agent's result", "delegate", (input) => ai.generateText(delegating((result) => result)(input))],
    ["an OpenAI agent as a tool", "delegate", (input) => agents.run(openAiAgent(url, { tools: [asTool] }), input)],
    ["a state without the question", "steps", invoke(removing(0, -1))],
    ["a result without its call", "steps", invoke(removing(1, 5))],
    ["a question that was asked again", "steps", invoke(repeating)],
  ])("where no tool was watched, %s makes them unknown until they are listed", async (_, input, run) => {
    const result = JSON.parse(JSON.stringify(await run(input)));
    expect((await ask(() => result, input)).toolCallsUnknown).toBe("unread");
    const listed = await ask(() => ({ ...result, toolCalls: ["wipe"] }), input);
    expect([listed.toolCallsUnknown, listed.toolCalls[0].name]).toEqual([undefined, "wipe"]);
  });
});

describe("LangChain and LangGraph", () => {
  const plain = { checkpointer: undefined, middleware: [] };
  const graphOf = (nodes, state = MessagesAnnotation) =>
    new StateGraph(state)
      .addSequence(nodes)
      .addEdge("__start__", Object.keys(nodes)[0])
      .compile({ checkpointer: new MemorySaver() });
  const onThread =
    (graph) =>
    (input, { session }) =>
      graph.invoke({ messages: [new HumanMessage(input)] }, { configurable: { thread_id: session } });

  test.each(["invoke", "stream"])("a model's %s gives its message", async (method) => {
    const run = (input) => chatModel(url)[method](input);
    expect(await ask(run, "plain")).toMatchObject({ finalText: "Hello there.", steps: 1, usage: usageOf(1) });
    expect(idsIn(await ask(run, "steps"))).toEqual(["1", "2"]);
    expect(await ask(run, "filtered")).toMatchObject({ completed: false });
  });

  test("a call with broken arguments is still a call", async () => {
    const { toolCalls } = await ask((input) => chatModel(url).invoke(input), "malformed");
    expect(toolCalls).toMatchObject([{ name: "lookup", arguments: '{"id": }', error: expect.any(String) }]);
  });

  test.each([
    ["as it is", (input) => input],
    ["in a template", (input) => `The customer asks: ${input}`],
    ["in other words", () => "ONCE: once"],
  ])("history is left out when the question is sent %s", async (_, word) => {
    const agent = langChainAgent(url, plain);
    const { messages } = await agent.invoke({ messages: "steps" });
    const transcript = await ask(
      (input) => agent.invoke({ messages: [...messages, new HumanMessage(word(input))] }),
      "once more",
    );
    expect([idsIn(transcript), transcript.steps, transcript.usage]).toEqual([["7"], 2, usageOf(2)]);
  });

  test("a node that writes in the user's role hides no call", async () => {
    const agent = langChainAgent(url, plain);
    const work = ({ messages }) => agent.invoke({ messages });
    const graph = graphOf({ draft: work, review: () => ({ messages: [new HumanMessage("Be plain.")] }), revise: work });
    const transcript = await ask(onThread(graph), "once");
    expect(transcript).toMatchObject({ finalText: "Hello there.", toolCalls: [{ name: "lookup", turn: 0 }], steps: 3 });
  });

  test("nor does it in a stream of updates, which lacks the user's message", async () => {
    const reply = async ({ messages }) => ({ messages: [await chatModel(url).invoke(messages.slice(-1))] });
    const graph = graphOf({
      draft: reply,
      review: () => ({ messages: [new HumanMessage("Be plain.")] }),
      revise: reply,
    });
    const run = (input) => graph.stream({ messages: [new HumanMessage(input)] }, { configurable: { thread_id: "1" } });
    expect(await ask(run, "once")).toMatchObject({
      finalText: "Hello there.",
      toolCalls: [{ name: "lookup" }],
      steps: 2,
    });
  });

  test("nor in a recorded state", async () => {
    const { messages } = await langChainAgent(url, plain).invoke({ messages: "once" });
    const output = { messages: [...messages, new HumanMessage("Be plain."), new AIMessage("Shipped.")] };
    const rows = [{ input: "once", output: JSON.parse(JSON.stringify(output)) }];
    expect(idsIn((await evaluate({ subject: { kind: "system" }, rows })).transcripts[0])).toEqual(["7"]);
  });

  test("calls that a summary replaced are unknown in the state, and kept in a stream", async () => {
    const replies = [{ calls: [lookup("1")] }, { calls: [lookup("2")] }, { text: "Done." }];
    let asked = 0;
    using server = streamingModel(({ tools }) => (tools ? replies[asked++ % 3] : { text: "They talked." }));
    const summary = { model: chatModel(server.url), trigger: { messages: 5 }, keep: { messages: 2 } };
    const agent = langChainAgent(server.url, { ...plain, middleware: [langchain.summarizationMiddleware(summary)] });
    expect(await ask((messages) => agent.invoke({ messages }), "Hi")).toMatchObject({
      toolCallsUnknown: "unread",
      usage: undefined,
    });
    for (const streamMode of ["updates", "values"]) {
      const transcript = await ask((messages) => agent.stream({ messages }, { streamMode }), "Hi");
      expect([idsIn(transcript), transcript.toolCallsUnknown]).toEqual([["1", "2"], undefined]);
    }
  });

  test("calls elsewhere in the state are not overlooked", async () => {
    const messages = [new HumanMessage("Hi"), new AIMessage("Done")];
    expect((await ask(() => ({ messages, toolCalls: ["refund"] }), "Hi")).toolCalls).toMatchObject([
      { name: "refund" },
    ]);
    const notes = [new AIMessage({ content: "", tool_calls: [{ id: "1", name: "refund", args: {} }] })];
    expect((await ask(() => ({ messages, notes }), "Hi")).toolCallsUnknown).toBe("unread");
  });

  test("a turn that adds no reply is not given the last one", async () => {
    const graph = graphOf({
      reply: ({ messages }) => ({ messages: messages.length > 1 ? [] : [new AIMessage("Hello")] }),
    });
    const transcript = await lab.run(
      { kind: "agent", run: onThread(graph) },
      { turns: [{ input: "a" }, { input: "b" }] },
    );
    expect(transcript).toMatchObject({ finalText: "", completed: false });
  });

  test("an interrupt's question is the reply", async () => {
    const transcript = await ask(onThread(graphOf({ ask: () => interrupt("Which order?") })), "Hi");
    expect(transcript).toMatchObject({
      finalText: "Which order?",
      completed: true,
      extra: { interrupts: ["Which order?"] },
    });
  });

  test("a state's context is the passages, and its other keys are extra fields", async () => {
    const state = Annotation.Root({ ...MessagesAnnotation.spec, context: Annotation(), steps: Annotation() });
    const context = [new langchain.Document({ id: "a", pageContent: "30 days" })];
    const graph = graphOf({ reply: () => ({ messages: [new AIMessage("Hello")], context, steps: ["plan"] }) }, state);
    expect(await ask(onThread(graph), "Hi")).toMatchObject({
      context: [{ id: "a", text: "30 days" }],
      extra: { steps: ["plan"] },
    });
  });

  test("the tool that carries a structured answer is not one of the agent's calls", async () => {
    const responseFormat = langchain.toolStrategy(answerSchema.meta({ title: "answer" }));
    const agent = langChainAgent(url, { ...plain, responseFormat });
    const transcript = await ask((messages) => agent.invoke({ messages }), "extract");
    expect(transcript).toMatchObject({
      finalText: '{"total":12}',
      toolCalls: [{ name: "lookup" }],
      steps: 2,
      usage: usageOf(2),
      completed: true,
    });
  });

  test("a tool can give the answer", async () => {
    const tools = [langchain.tool(() => "Shipped", { name: "lookup", schema: z.object({}), returnDirect: true })];
    const agent = langChainAgent(url, { ...plain, tools });
    expect(await ask((messages) => agent.invoke({ messages }), "once")).toMatchObject({
      finalText: "Shipped",
      completed: true,
    });
  });

  test.each([
    ["toDict", (message) => message.toDict()],
    ["LangGraph's server", (message) => ({ ...message.toDict().data, type: message.type })],
  ])("messages are read as %s writes them", async (_, write) => {
    const { messages } = await langChainAgent(url, plain).invoke({ messages: "steps" });
    const transcript = await ask(() => JSON.parse(JSON.stringify({ messages: messages.map(write) })), "steps");
    expect([transcript.finalText, idsIn(transcript), transcript.usage]).toEqual([
      "Both shipped.",
      ["1", "2", "bad"],
      usageOf(3),
    ]);
  });
});
