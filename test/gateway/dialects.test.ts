// Each server refuses what its provider is reported to refuse, in the provider's words.
import { describe, expect, test } from "bun:test";
import { z } from "zod";
import { evaluate } from "../subjects/support.ts";
import { completion, failure, scriptedGateway } from "../support/gateway.ts";
import { clientFor, connect, errorOf, times, user } from "./connect.ts";

const GOOD = { reasoning: "Right.", score: 8 };
const refusal = (message, more = {}) => failure(400, { message, type: "invalid_request_error", ...more });
const behindOpenRouter = (error) =>
  failure(400, { message: "Provider returned error", metadata: { raw: JSON.stringify({ error }) } });
const events = (...all) =>
  new Response(all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
const streamed = (deltas, finish_reason = "stop") =>
  events(...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason }] });

describe("a judge's JSON", () => {
  const formatsOf = ({ requests }) => requests.map(({ response_format }) => response_format?.type);

  test("Anthropic gets a schema's bounds in words, and they still hold", async () => {
    const schema = z.object({ maximum: z.array(z.int().min(1).max(5).describe("A grade.")).length(2) });
    using link = connect(({ response_format, text }) =>
      /"(minimum|maximum|minItems|maxItems)":\d/.test(JSON.stringify(response_format))
        ? refusal("output_config.format.schema: For 'integer' type, properties maximum, minimum are not supported")
        : { maximum: text === "Two" ? [1, 5] : [1, 6] },
    );
    expect(await link.ask("Two", { schema })).toEqual({ maximum: [1, 5] });
    expect(link.requests[1].response_format.json_schema.schema.properties.maximum).toEqual({
      type: "array",
      description: "(minItems: 2, maxItems: 2)",
      items: { type: "integer", description: "A grade. (minimum: 1, maximum: 5)" },
    });
    expect((await errorOf(link.ask("Other", { schema }))).code).toBe("reply_unreadable");
    expect(formatsOf(link)).toEqual(Array(4).fill("json_schema"));
  });

  test.each([
    ["DeepSeek", () => refusal("This response_format type is unavailable now")],
    ["Groq", () => refusal("This model does not support response format `json_schema`. See supported models")],
    ["OpenRouter", () => behindOpenRouter({ message: "This model does not support structured outputs" })],
  ])("%s is asked for a JSON object, with the schema in the prompt", async (_, refuse) => {
    using link = connect(({ response_format, text }) => {
      if (response_format.type === "json_schema") return refuse();
      return /json/i.test(text) && text.includes('"maximum":10')
        ? GOOD
        : refusal("Prompt must contain the word 'json'");
    });
    expect(await times(2, (index) => link.ask(`${index}`))).toEqual([GOOD, GOOD]);
    await link.ask();
    expect(formatsOf(link).sort()).toEqual([...Array(3).fill("json_object"), "json_schema", "json_schema"]);
    expect(link.call.spend.calls).toBe(3);
  });

  test("a model with neither JSON mode nor a temperature is asked in words alone", async () => {
    using link = connect(({ response_format, temperature }) => {
      if (response_format) return refusal("JSON mode is not enabled for this model");
      return temperature === undefined ? GOOD : refusal("Unsupported value: 'temperature'");
    });
    const messages = [{ role: "system", content: "Be fair." }, ...user("Grade it")];
    expect(await link.ask("", { messages })).toEqual(GOOD);
    expect(formatsOf(link)).toEqual(["json_schema", "json_object", undefined, undefined]);
    expect(link.requests[3].messages).toMatchObject([{ content: expect.stringMatching(/^Be fair.*"score"/s) }, {}]);
    expect(link.gateway.provenance().workarounds).toEqual({
      m: ["no response_format", "no temperature", "the schema in the prompt"],
    });
  });

  test("a refusal that only quotes the prompt changes no later request", async () => {
    using link = connect(({ text }) => (text.includes("bad") ? refusal("Cannot read 'bad response_format'") : GOOD));
    expect((await errorOf(link.ask("bad"))).code).toBe("request_rejected");
    await link.ask();
    expect(formatsOf(link).at(-1)).toBe("json_schema");
    expect(link.gateway.provenance().workarounds).toBeUndefined();
  });

  test.each([
    [{ type: "json_object" }, "json_object"],
    [null, undefined],
    [{ type: "json_schema", json_schema: { name: "order", schema: {} } }, "json_schema"],
  ])("a judge whose params have the format %j is still told the verdict's schema", async (response_format, sent) => {
    using link = connect(() => GOOD, { config: { models: { m: { params: { response_format } } } } });
    await link.ask();
    expect(formatsOf(link)).toEqual([sent]);
    expect(JSON.stringify(link.requests[0])).toContain("score");
  });

  test("a subject's format is never changed", async () => {
    using link = connect(() => refusal("This response_format type is unavailable now"));
    const params = { response_format: { type: "json_schema", json_schema: { name: "order", schema: {} } } };
    expect((await errorOf(link.chat("", { params }))).code).toBe("parameter_refused");
    expect(link.requests).toHaveLength(1);
  });
});

test("Mistral gets top_p 1 with temperature 0, unless a subject has another", async () => {
  const greedy = { object: "error", message: "top_p must be 1 when using greedy sampling.", code: "3054" };
  using link = connect(
    ({ temperature, top_p }) => (temperature === 0 && top_p !== 1 ? Response.json(greedy, { status: 400 }) : GOOD),
    { config: { models: { tuned: { params: { top_p: 0.9 } } } } },
  );
  for (const model of ["m", "tuned"]) expect(await link.ask("", { model })).toEqual(GOOD);
  expect(link.gateway.provenance().judgesWithoutTemperature).toBeUndefined();
  expect(link.gateway.provenance().workarounds).toEqual({ m: ["top_p: 1"], tuned: ["top_p: 1"] });
  await link.chat("", { model: "subject", params: { temperature: 0 } });
  await link.chat("", { model: "subject", params: { temperature: 0.5 } });
  expect(link.requests.at(-1)).not.toHaveProperty("top_p");
  const error = await errorOf(link.chat("", { model: "tuned", params: { temperature: 0 } }));
  expect(error.code).toBe("parameter_refused");
});

describe("thinking in a tool loop", () => {
  const tools = [{ name: "roll" }];
  const call = (id, more = {}) => ({ id, type: "function", function: { name: "roll", arguments: "{}" }, ...more });
  const signed = (thought_signature) => ({ extra_content: { google: { thought_signature } } });
  const block = (thinking, signature) => ({ type: "thinking", thinking, signature });
  const detail = (text, signature) => ({ type: "reasoning.text", index: 0, text, signature });
  const hidden = (data) => ({ type: "redacted_thinking", data });
  const tool_calls = [call("a")];
  const liteCalls = [call("a", { provider_specific_fields: { thought_signature: "c2ln" } })];

  /** Each provider's message, and the pieces in which it streams it. */
  const MESSAGES = {
    Gemini: [
      { tool_calls: [call("a", signed("c2ln")), call("b")] },
      [{ tool_calls: [call("a", signed("c2ln"))] }, { tool_calls: [call("b")] }],
    ],
    DeepSeek: [
      { reasoning_content: "I roll.", tool_calls },
      [{ reasoning_content: "I " }, { reasoning_content: "roll." }, { reasoning_content: null, tool_calls }],
    ],
    OpenRouter: [
      { reasoning_details: [detail("I roll.", "c2ln")], tool_calls },
      [
        ...[detail("I ", ""), detail("roll.", ""), detail("", "c2ln")].map((each) => ({ reasoning_details: [each] })),
        { tool_calls },
      ],
    ],
    "Claude on LiteLLM": [
      { thinking_blocks: [block("I roll.", "c2ln"), hidden("YQ"), hidden("Yg"), block("Now.", "dHdv")], tool_calls },
      [
        { thinking_blocks: [block("I ", ""), block("roll.", ""), block("", "c2ln"), hidden("YQ"), hidden("Yg")] },
        { thinking_blocks: [block("Now.", ""), block("Now.", "dHdv")], tool_calls },
      ],
    ],
    "Gemini on LiteLLM": [
      { tool_calls: liteCalls },
      [{ provider_specific_fields: { refusal: null }, tool_calls: liteCalls }],
    ],
  };

  async function twoSteps(link, stream = false, request = { tools }) {
    const { text: content, toolCalls, providerState } = await link.chat("Roll", { ...request, stream });
    const results = toolCalls.map(({ id }) => ({ role: "tool", toolCallId: id, content: "6" }));
    const messages = [...user("Roll"), { role: "assistant", content, toolCalls, providerState }, ...results];
    return (await link.chat("", { ...request, messages })).text;
  }

  test.each(Object.keys(MESSAGES))("%s gets its message back as it was, streamed or not", async (name) => {
    const [message, deltas] = MESSAGES[name];
    using link = connect(({ messages, stream }) => {
      if (messages.length > 1) return "Six";
      return stream ? streamed(deltas, "tool_calls") : completion(message);
    });
    for (const stream of [false, true]) {
      await twoSteps(link, stream);
      expect(link.requests.at(-1).messages[1]).toEqual({ role: "assistant", content: null, ...message });
    }
  });

  test("a conversation without tools sends no thinking back", async () => {
    using link = connect(() => completion({ content: "Hi", reasoning_content: "A greeting." }));
    await twoSteps(link, false, {});
    expect(link.requests[1].messages[1]).toEqual({ role: "assistant", content: "Hi" });
  });

  test.each([
    () => refusal("'messages.1' : property 'reasoning_content' is unsupported"),
    () => {
      const loc = ["body", "messages", 1, "assistant", "reasoning_content"];
      const detail = [{ type: "extra_forbidden", loc, msg: "Extra inputs are not permitted" }];
      return Response.json({ object: "error", message: { detail } }, { status: 422 });
    },
  ])("a field that the gateway gives and then refuses is left out (%#)", async (refuse) => {
    using link = connect(({ messages: [, said] }) => {
      if (!said) return completion(MESSAGES.DeepSeek[0]);
      return "reasoning_content" in said ? refuse() : "Six";
    });
    expect([await twoSteps(link), await twoSteps(link)]).toEqual(["Six", "Six"]);
    expect(link.requests).toHaveLength(5);
  });

  test.each([
    ["Function call is missing a thought_signature in functionCall parts.", (said) => said.tool_calls[0].extra_content],
    ["The `reasoning_content` in the thinking mode must be passed back to the API.", (said) => said.reasoning_content],
    [
      "thinking is enabled but reasoning_content is missing in assistant tool call message",
      (said) => said.reasoning_content,
    ],
  ])("a run goes on from a row's own calls, where the model says: %s", async (message, thinkingIn) => {
    const own = { reasoning_content: "Again.", tool_calls: [call("b", signed("c2ln"))] };
    using server = scriptedGateway(({ messages }) => {
      const said = messages.filter(({ role }) => role === "assistant");
      if (!said.every(thinkingIn)) return refusal(message);
      return said.length === 1 ? completion(own) : "Six";
    });
    const messages = [
      ...user("Roll"),
      { role: "assistant", tool_calls },
      { role: "tool", tool_call_id: "a", content: "1" },
    ];
    const subject = { kind: "model", ref: "m", tools: [{ name: "roll", result: 6 }] };
    const { transcripts } = await evaluate({ subject, rows: [{ messages }], env: server.env });
    expect(transcripts).toMatchObject([{ finalText: "Six", completed: true }]);
    expect(server.requests.at(-1).messages[3]).toMatchObject(own);
  });
});

describe("what the server could not parse", () => {
  const failed_generation = '<function=roll{"sides": 6}</function>';
  const groq = { message: "Failed to call a function.", code: "tool_use_failed", failed_generation };

  test("is the model's own failure, and is not tried again", async () => {
    const replies = {
      groq: () => failure(400, groq),
      stream: () => events({ choices: [{ delta: { content: "I" } }] }, { error: { ...groq, status_code: 400 } }),
      openRouter: () => behindOpenRouter(groq),
      liteLlm: () => refusal(`litellm.BadRequestError: GroqException - ${JSON.stringify({ error: groq })}`),
      llamaCpp: () => failure(500, { message: "Failed to parse tool call arguments as JSON: parse error at line 1" }),
      ollama: () => failure(500, { message: "error parsing tool call: raw='{', err=unexpected end of JSON input" }),
    };
    using link = connect(({ text }) => replies[text]());
    for (const name of Object.keys(replies)) {
      const reply = await link.chat(name, { stream: name === "stream" });
      expect(reply).toMatchObject({ withheld: true, toolCalls: [], stopReason: "malformed_tool_call" });
    }
    expect(link.requests).toHaveLength(6);
    expect(link.call.spend).toMatchObject({ calls: 6, eur: null });
  });

  const pricedAt = (input) => ({
    "proofmark.yaml": JSON.stringify({ models: { m: { eur_per_million: { input, output: 0 } } } }),
  });

  test("has an unknown cost, whose estimate counts against a budget", async () => {
    using server = scriptedGateway(() => failure(400, groq));
    // Each call comes to a little over one euro.
    const rows = Array.from({ length: 9 }, (_, index) => ({ input: `${index}`.repeat(3000) }));
    const run = { subject: { kind: "model", ref: "m" }, rows, files: pricedAt(1000), env: server.env };
    const { reasons, cases } = await evaluate({ ...run, args: ["--budget", "3"] });
    expect(server.requests).toHaveLength(3);
    expect(reasons).toContain("The budget of €3 is spent");
    expect(cases[0].spend.subject).toMatchObject({ calls: 1, eur: null, estimatedEur: expect.closeTo(1, 1) });
  });

  test.each([
    [1, 2, "The server could not parse what the model wrote"],
    [0, 1, "unfinished failed"],
  ])("meets a cost gate only if the model is free: at €%d, exit %d", async (price, code, words) => {
    using server = scriptedGateway(() => failure(400, groq));
    const run = { subject: { kind: "model", ref: "m" }, files: pricedAt(price), env: server.env };
    const { exitCode, reasons } = await evaluate({ ...run, metrics: [{ kind: "eur_per_case", max: 1 }] });
    expect([exitCode, reasons]).toEqual([code, expect.stringContaining(words)]);
  });

  test("fails its case, whatever the checks say, and shows what the model wrote", async () => {
    using server = scriptedGateway(() => failure(400, groq));
    const subject = { kind: "model", ref: "m", tools: [{ name: "roll", result: 6 }] };
    const { exitCode, transcripts } = await evaluate({ subject, env: server.env });
    expect([exitCode, transcripts]).toMatchObject([1, [{ finalText: failed_generation, completed: false }]]);
  });

  test.each([
    ["output_parse_failed", `Perhaps ${JSON.stringify(GOOD)}`, "reply_unreadable"],
    ["json_validate_failed", "max completion tokens reached before generating a valid document", "reply_cut_off"],
  ])("is no verdict: %s", async (code, written, expected) => {
    using link = connect((_, index) => (index === 3 ? GOOD : failure(400, { code, failed_generation: written })));
    expect((await errorOf(link.ask())).code).toBe(expected);
    expect(await link.ask()).toEqual(GOOD);
  });
});

test("a schema that is refused with a 405 is no wrong address", async () => {
  const refused = { message: "json_schema response format is not supported for model: m" };
  using link = connect((_, index) => (index === 0 ? failure(405, refused) : GOOD));
  expect(await link.ask()).toEqual(GOOD);
  expect(link.requests[1].response_format).toEqual({ type: "json_object" });
});

test("Gemini's stop reasons, which come with a detail and maybe no message, leave a reply unfinished", async () => {
  const choices = [
    { finish_reason: "content_filter: OTHER", message: { content: "Par" } },
    { finish_reason: "content_filter: PROHIBITED_CONTENT" },
    { finish_reason: "function_call_filter: MALFORMED_FUNCTION_CALL", message: { role: "assistant" } },
  ];
  using link = connect((_, index) => Response.json({ choices: [choices[index]] }));
  for (const { finish_reason } of choices)
    expect(await link.chat()).toMatchObject({ withheld: true, stopReason: finish_reason });
});

test("an Azure deployment answers, streams and embeds at its own address", async () => {
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [, path] = /\/openai\/deployments\/bot\/(.*)\?api-version=2024-10-21$/.exec(request.url) ?? [];
      if (request.headers.get("api-key") !== "0123456789abcdef") return failure(401);
      if (path === "embeddings") return Response.json({ data: [{ embedding: [1] }] });
      if (path !== "chat/completions") return failure(404, { code: "404", message: "Resource not found" });
      return (await request.json()).stream ? streamed([{ content: "Hi" }]) : completion("Hi");
    },
  });
  const base_url = `${server.url}openai/deployments/bot?api-version=2024-10-21`;
  const config = { gateways: { default: { base_url, api_key_env: "KEY" } } };
  const { chat, gateway, call } = clientFor({ KEY: "0123456789abcdef" }, { config });
  for (const stream of [false, true]) expect((await chat("", { stream })).text).toBe("Hi");
  expect(await gateway.embed("m", ["Hi"], call)).toEqual([[1]]);
});
