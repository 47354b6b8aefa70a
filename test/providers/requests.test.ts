// What is particular to one provider. The conformance tests cover what they share.
import { expect, test } from "bun:test";
import { markIntegersInEvents, unmarkIntegers } from "../../src/gateway/sdk/long-integers.ts";
import { resolveSubject } from "../../src/subjects/resolve/resolve.ts";
import { clientFor, errorOf, user } from "../gateway/connect.ts";
import { scopeAt } from "../support/grade.ts";
import { project } from "../support/project.ts";
import { anthropic } from "./dialects/anthropic.ts";
import { bedrock } from "./dialects/bedrock.ts";
import { compatible, mistral } from "./dialects/chat.ts";
import { google } from "./dialects/google.ts";
import { azure, responses } from "./dialects/responses.ts";
import { json, LONG_ID, providerServer, sse } from "./server.ts";

function connect(dialect, script: (asked) => unknown = () => ({ text: "Paris" }), calls = {}) {
  const server = providerServer(dialect, script);
  const client = clientFor(server.env, { config: { gateways: server.gateways, calls: { retries: 0, ...calls } } });
  return { ...server, ...client, chat: (request = {}) => client.chat("Hello", { model: dialect.model, ...request }) };
}

test.each([
  ["seed", anthropic, { params: { seed: 1 } }],
  ["temperature", anthropic, { params: { temperature: 1.5 } }],
  ["temperature", anthropic, { model: "anthropic/claude-opus-4-7", params: { temperature: 0 } }],
  ["model", anthropic, { params: { model: "another" } }],
  ["max_tokens", anthropic, { params: { max_tokens: "many" } }],
  ["max_completion_tokens", google, { params: { max_tokens: 1, max_completion_tokens: 2 } }],
  ["stop", responses, { params: { stop: "END" } }],
  ["top_p", responses, { params: { top_p: 0.5 } }],
  ["top_k", mistral, { params: { top_k: 5 } }],
  ["response_format", bedrock, { params: { response_format: { type: "json_object" } } }],
  ["frequency_penalty", bedrock, { params: { frequency_penalty: 1 } }],
])("%s is refused where it would be dropped or changed (%#)", async (name, dialect, request) => {
  using link = connect(dialect);
  expect(await errorOf(link.chat(request))).toMatchObject({
    code: "parameter_refused",
    message: expect.stringContaining(name),
  });
});

test.each([
  [mistral, { seed: 7, temperature: null }, "random_seed", 7],
  [google, { stop: "END" }, "generationConfig.stopSequences", ["END"]],
  [google, { reasoning_effort: "low" }, "generationConfig.thinkingConfig.thinkingLevel", "low"],
  [azure, { reasoning_effort: "low" }, "reasoning", { effort: "low" }],
  [responses, {}, "store", false],
  [anthropic, { thinking: { type: "enabled", budget_tokens: 1024 } }, "thinking.budget_tokens", 1024],
  [bedrock, { top_k: 5 }, "additionalModelRequestFields.top_k", 5],
  [bedrock, { guardrailConfig: { guardrailIdentifier: "g" } }, "guardrailConfig.guardrailIdentifier", "g"],
])("params reach the provider in its own words (%#)", async (dialect, params, path, value) => {
  using link = connect(dialect);
  await link.chat({ params });
  expect(link.requests[0].body).toHaveProperty(path, value);
});

test("a judge that takes no temperature is asked once, and the run lists it", async () => {
  using link = connect(anthropic, () => ({ text: '{"reasoning":"Right.","score":9}' }));
  const model = "anthropic/claude-opus-4-7";
  expect((await link.ask("Grade it", { model })).score).toBe(9);
  expect([link.requests.length, link.gateway.provenance().judgesWithoutTemperature]).toEqual([1, [model]]);
});

test.each([
  [
    bedrock,
    "bedrock/us.meta.llama3-3-70b-instruct-v1:0",
    /toolChoice/,
    "This model doesn't support the toolConfig.toolChoice.any field.",
  ],
  [bedrock, "bedrock/us.deepseek.r1-v1:0", /toolConfig/, "This model doesn't support tool use."],
  [google, "google/gemma-3-27b-it", /responseMimeType/, "JSON mode is not enabled for models/gemma-3-27b-it"],
  [
    anthropic,
    "anthropic/claude-sonnet-4-0",
    /tool_choice/,
    "Thinking may not be enabled when tool_choice forces tool use.",
  ],
])("a judge that cannot be held to a schema is told it in words (%#)", async (dialect, model, refused, message) => {
  using link = connect(dialect, ({ raw }) =>
    refused.test(raw) ? dialect.errors.invalid(message) : { text: '{"reasoning":"Right.","score":9}' },
  );
  expect((await link.ask("Grade it", { model })).score).toBe(9);
  expect(link.requests.splice(0).at(-1).raw).toContain("fits this JSON schema");
  await link.ask("Grade another", { model });
  expect(link.requests).toHaveLength(1);
});

test.each([
  [bedrock, "This model doesn't support tool use in streaming mode."],
  [google, "Function calling is not enabled for models/gemma-3-27b-it"],
])("a subject that takes no tools stops the run (%#)", async (dialect, message) => {
  using link = connect(dialect, () => dialect.errors.invalid(message));
  expect((await errorOf(link.chat({ tools: [{ name: "lookup" }] }))).code).toBe("parameter_refused");
});

const candidate = (finishReason) => ({ candidates: [{ content: { parts: [{ text: "Paris" }] }, finishReason }] });
const response = (more) => ({ ...responses.reply({ text: "Paris" }, { model: "m", body: {} }), ...more });

test.each([
  [google, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }],
  [google, { promptFeedback: { blockReason: "OTHER" } }],
  ...["RECITATION", "OTHER", "LANGUAGE", "MALFORMED_FUNCTION_CALL", "A_NEW_REASON"].map((reason) => [
    google,
    candidate(reason),
  ]),
  ...["pause_turn", "model_context_window_exceeded"].map((stop_reason) => [
    anthropic,
    { ...anthropic.reply({ text: "Paris" }, {}), stop_reason },
  ]),
  ...["content_filtered", "malformed_model_output"].map((stopReason) => [
    bedrock,
    { ...bedrock.reply({ text: "Paris" }, {}), stopReason },
  ]),
  [responses, response({ status: "incomplete" })],
])("a reply that did not end by itself is never whole (%#)", async (dialect, body) => {
  using link = connect(dialect, () => json(200, body));
  const { truncated, withheld, stopReason } = await link.chat();
  expect([truncated || withheld, typeof stopReason]).toEqual([true, "string"]);
});

test.each([
  [google, {}],
  [anthropic, "<html>Sign in</html>"],
  [responses, response({ status: "failed", error: { code: "server_error", message: "Failed." } })],
  [responses, response({ status: "in_progress" })],
])("a 200 without a reply is the server's failure (%#)", async (dialect, body) => {
  using link = connect(dialect, () => json(200, body));
  expect((await errorOf(link.chat())).code).toBe("gateway_error");
});

test("a reply of another shape is an error that names the field", async () => {
  using link = connect(anthropic, () => json(200, { ...anthropic.reply({ text: "Paris" }, {}), usage: undefined }));
  expect((await errorOf(link.chat())).message).toContain("not in this API's format (usage:");
});

test("a stream that ends incomplete is not whole, even if it gives no reason", async () => {
  using link = connect(responses, (asked) => {
    const ending = sse({ type: "response.incomplete", response: response({ status: "incomplete" }) });
    const events = responses.stream({ text: "Paris" }, asked).with(-1, [ending]);
    return new Response(events.flat().join(""), { headers: { "content-type": "text/event-stream" } });
  });
  expect(await link.chat({ stream: true })).toMatchObject({ text: "Paris", truncated: true });
});

test("a refusal of the Responses API is the model's text, as in chat completions", async () => {
  const output = [{ type: "message", id: "1", role: "assistant", content: [{ type: "refusal", refusal: "I can't." }] }];
  using link = connect(responses, () => json(200, response({ output })));
  expect(await link.chat()).toMatchObject({ text: "I can't.", withheld: false, truncated: false });
});

test.each([false, true])("commentary is no part of a final answer (streamed: %p)", async (stream) => {
  const output = [
    ["commentary", "Is it Paris?"],
    ["final_answer", "Rome"],
  ].map(([phase, text]) => ({
    ...response().output[1],
    id: phase,
    phase,
    content: [{ type: "output_text", text, annotations: [] }],
  }));
  const events = output.flatMap((item, output_index) => [
    { type: "response.output_item.added", output_index, item },
    { type: "response.output_text.delta", output_index, item_id: item.id, delta: item.content[0].text },
    { type: "response.output_item.done", output_index, item },
  ]);
  const streamed = [...events, { type: "response.completed", response: response({ output }) }].map(sse).join("");
  const headers = { "content-type": "text/event-stream" };
  using link = connect(responses, () =>
    stream ? new Response(streamed, { headers }) : json(200, response({ output })),
  );
  expect(await link.chat({ stream })).toMatchObject({ text: "Rome", reasoning: "Is it Paris?" });
});

test.each([anthropic, google, responses, bedrock, mistral])(
  "$name: a tool's schema may hold a 64-bit bound",
  async (dialect) => {
    using link = connect(dialect);
    const parameters = { type: "object", properties: { id: { type: "integer", maximum: BigInt(LONG_ID) } } };
    await link.chat({ tools: [{ name: "lookup", parameters }] });
    expect(link.requests[0].raw).toContain(`"maximum":${LONG_ID}`);
  },
);

test("a stream gives the same call, wherever its chunks end", async () => {
  const call = { name: "lookup", args: { id: JSON.rawJSON(LONG_ID), city: "Zürich", note: `id: ${LONG_ID}` } };
  const bytes = Buffer.from(google.stream({ call }, { model: "m" }).join("").replaceAll("\n", "\r\n"));
  const read = (chunks) => new Response(markIntegersInEvents(ReadableStream.from(chunks))).text();
  const whole = await read([bytes]);
  expect(unmarkIntegers(whole)).toContain(JSON.stringify(call));
  expect(whole).not.toContain(`"id":${LONG_ID}`);
  expect(await read(Array.from(bytes, (byte) => Uint8Array.of(byte)))).toBe(whole);
});

test("a streamed reply of Gemini names its model", async () => {
  using link = connect(google);
  const named = [];
  const call = { ...link.call, noteModel: (_, answered) => named.push(answered) };
  await link.gateway.chat({ model: google.model, messages: user("Hello"), stream: true }, call);
  expect(named).toEqual(["gemini-3-flash-preview"]);
});

test("Gemini is told the type of a linked image", async () => {
  using link = connect(google);
  const fileUri = "http://127.0.0.1:1/map.JPG?size=2";
  await link.chat({ messages: user([{ type: "image_url", image_url: { url: fileUri } }]) });
  expect(link.requests[0].body.contents[0].parts).toEqual([{ fileData: { mimeType: "image/jpeg", fileUri } }]);
});

test("Cohere's embeddings on Bedrock are counted by a header", async () => {
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => json(200, { embeddings: [[1, 0]] }, { "x-amzn-bedrock-input-token-count": "7" }),
  });
  const { gateway, call } = clientFor(bedrock.setUp(server.url.origin).env);
  await gateway.embed("bedrock/cohere.embed-multilingual-v3", ["Paris"], call);
  expect(call.spend.inputTokens).toBe(7);
});

test("earlier tool calls with no tools error one case on Bedrock, and do not stop the run", async () => {
  using link = connect(bedrock);
  const messages = [
    ...user("Hello"),
    { role: "assistant", content: "", toolCalls: [{ id: "call_1", name: "lookup", arguments: "{}" }] },
    { role: "tool", toolCallId: "call_1", content: "Paris" },
  ];
  expect((await errorOf(link.chat({ messages }))).code).toBe("request_rejected");
});

test("a conversation from a row reaches Mistral with ids that it takes", async () => {
  using link = connect(mistral);
  const messages = [
    { role: "user", content: "Hello" },
    { role: "assistant", content: "", toolCalls: [{ id: "call_1", name: "lookup", arguments: "{}" }] },
    { role: "tool", toolCallId: "call_1", content: "Paris" },
  ];
  await link.chat({ messages });
  expect(link.requests).toMatchObject([{ results: ["Paris"] }]);
});

test("a part that cannot be sent errors the case, and is not left out", async () => {
  using link = connect(anthropic);
  const messages = [{ role: "user", content: [{ type: "input_audio", input_audio: { data: "AAAA", format: "wav" } }] }];
  expect([(await errorOf(link.chat({ messages }))).code, link.requests]).toEqual(["request_rejected", []]);
});

test("embeddings go in batches that the provider takes", async () => {
  using link = connect(google);
  const texts = Array.from({ length: 250 }, (_, index) => `${index % 2 ? "Paris" : "Rome"} ${index}`);
  const vectors = await link.gateway.embed(google.embedder, texts, link.call);
  expect(vectors).toEqual(texts.map((_, index) => (index % 2 ? [1, 0] : [0, 1])));
  expect(link.requests).toHaveLength(4);
});

test.each([anthropic, compatible])("$name: a stream that stalls times out", async (dialect) => {
  using link = connect(dialect, undefined, { timeout_ms: 100 });
  expect((await errorOf(link.chat({ stream: true }))).code).toBe("gateway_timeout");
});

test("the compatible client streams from a gateway that refuses stream_options", async () => {
  using link = connect({ ...mistral, model: "m", setUp: compatible.setUp });
  expect(await link.chat({ stream: true })).toMatchObject({
    text: "Paris",
    reasoning: "Thinking.",
    usage: { inputTokens: 1000 },
  });
});

test("reasoning in tags is not the first token", async () => {
  const chunk = (content, finish_reason = null) => sse({ choices: [{ delta: { content }, finish_reason }] });
  async function* chunks() {
    yield chunk("<think>Paris</think>\n");
    await Bun.sleep(200);
    yield chunk("Paris", "stop");
  }
  using link = connect(compatible, () => new Response(chunks(), { headers: { "content-type": "text/event-stream" } }));
  expect((await link.chat({ stream: true })).firstTokenMs).toBeGreaterThan(180);
});

test("an uploaded Definition can put no URL into a model's params", async () => {
  const params = { mcp_servers: [{ type: "url", url: "http://127.0.0.1:1/mcp" }] };
  const upload = scopeAt(".", { subjects: { own: { model: "m", params } } }, false);
  const resolve = (spec, more = {}) => resolveSubject({ kind: "model", ...spec }, { name: "a", ...more }, upload);
  expect((await errorOf(resolve({ model: "m", params }))).message).toContain("choose a URL");
  expect((await errorOf(resolve({ ref: "own" }, { params }))).message).toContain("choose a URL");
  expect((await resolve({ ref: "own" })).spec.params).toEqual(params);
});

test.each([
  ["anthropic/claude-sonnet-4-5", 3],
  ["google/gemini-2.5-flash", 0.3],
  ["openai/gpt-5-mini", 0.25],
  ["azure/gpt-4.1", 2],
  ["bedrock/global.anthropic.claude-sonnet-4-5-20250929-v1:0", 3],
  ["bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3],
  ["mistral/mistral-small-latest", undefined],
])("%s has its list price at the provider's own address", async (model, usdPerMillion) => {
  const keys = "ANTHROPIC_API_KEY GEMINI_API_KEY OPENAI_API_KEY AZURE_API_KEY AWS_BEARER_TOKEN_BEDROCK MISTRAL_API_KEY";
  const env = {
    ...Object.fromEntries(keys.split(" ").map((name) => [name, "none"])),
    AZURE_RESOURCE_NAME: "shop",
    AWS_REGION: "us-east-1",
  };
  const { gateway } = clientFor(env, { config: { exchange_rate: { eur_per_usd: 1 } } });
  const cost = await gateway.costEur(model, { inputTokens: 1000, outputTokens: 0 });
  expect(cost * 1000).toBeGreaterThan(0);
  if (usdPerMillion) expect(cost * 1000).toBeCloseTo(usdPerMillion);
});

test.each([
  [anthropic, anthropic.model],
  [bedrock, "bedrock/global.anthropic.claude-sonnet-4-5-20250929-v1:0"],
])("cache writes cost more, and more still for an hour (%#)", async (dialect, model) => {
  using link = connect(dialect);
  const usd = (300 * 3 + 600 * 0.3 + 60 * 3.75 + 40 * 6 + 50 * 15) / 1e6;
  for (const stream of [false, true]) expect((await link.chat({ model, stream })).costEur).toBeCloseTo(usd * 0.85, 9);
});

test("a judge's cached verdicts hold for a new token, and not for a header that may choose the model", async () => {
  using server = providerServer(compatible, () => ({ text: '{"reasoning":"Right.","score":9}' }));
  using dir = project();
  const requestsWith = async (headers) => {
    const gateways = { default: { base_url: server.url, api_key_env: "OPENAI_API_KEY", headers } };
    await clientFor(server.env, { config: { gateways }, cacheDir: dir.path }).ask();
    return server.requests.splice(0).length;
  };
  expect(await requestsWith({ "x-route": "a", "x-token": "one-0123456789" })).toBe(1);
  expect(await requestsWith({ "x-route": "a", "x-token": "two-0123456789" })).toBe(0);
  expect(await requestsWith({ "x-route": "b", "x-token": "two-0123456789" })).toBe(1);
});
