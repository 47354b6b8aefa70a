import { check, json, KEY, onlyFields, SIGNATURE, sse, TOKENS, vectorOf } from "../server.ts";

const FIELDS =
  "model input tools tool_choice text temperature top_p max_output_tokens store include stream reasoning metadata";
export const error = (status, code, message, headers = {}) =>
  json(status, { error: { message, code, type: code } }, headers);
export const OPENAI_ERRORS = {
  bad_key: () => error(401, "invalid_api_key", "Incorrect API key provided."),
  unknown_model: () => error(404, "model_not_found", "The model `missing` does not exist."),
  quota_spent: () => error(429, "insufficient_quota", "You exceeded your current quota."),
  throttled: () => error(429, "rate_limit_exceeded", "Rate limit reached.", { "retry-after": "1" }),
  overloaded: () => error(503, "server_error", "The engine is currently overloaded."),
  invalid: (text) => error(400, "invalid_request_error", text),
};

export function embed({ path, body }) {
  if (!path.endsWith("/embeddings")) return undefined;
  const data = body.input.map((text, index) => ({ object: "embedding", index, embedding: vectorOf(text) }));
  return { data, model: body.model, usage: { prompt_tokens: 10, total_tokens: 10 } };
}

export const mediaOf = (url) => url.replace(/^data:(.+);base64,/, "$1 ");

const usage = {
  input_tokens: TOKENS.input,
  input_tokens_details: { cached_tokens: TOKENS.cached },
  output_tokens: TOKENS.output,
  output_tokens_details: { reasoning_tokens: TOKENS.reasoning },
};
const reasoningOf = ({ body }) => ({
  type: "reasoning",
  id: "rs_1",
  summary: [{ type: "summary_text", text: "Thinking." }],
  encrypted_content: body.include?.includes("reasoning.encrypted_content") ? SIGNATURE : null,
});
const itemOf = ({ call, text }) =>
  call
    ? {
        type: "function_call",
        id: "fc_1",
        call_id: "call_1",
        name: call.name,
        arguments: JSON.stringify(call.args),
        status: "completed",
      }
    : { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };

function responseOf(turn, asked) {
  const reason = { cut: "max_output_tokens", blocked: "content_filter" }[turn.end];
  const end = reason ? { status: "incomplete", incomplete_details: { reason } } : { status: "completed" };
  return { id: "resp_1", created_at: 1, model: asked.model, output: [reasoningOf(asked), itemOf(turn)], usage, ...end };
}

export const responses = {
  name: "openai",
  model: "openai/gpt-5-mini",
  embedder: "openai/text-embedding-3-small",
  root: "/v1",
  ownField: [{ metadata: { user: "tester" } }, "metadata.user"],
  // OPENAI_BASE_URL names a gateway for every model, so only an entry can move this API to another address.
  setUp: (url) => ({
    keyVariable: "OPENAI_API_KEY",
    env: { OPENAI_API_KEY: KEY },
    gateways: { openai: { base_url: url, api: "openai-responses", api_key_env: "OPENAI_API_KEY" } },
  }),
  authorizes: ({ headers }) => headers.get("authorization") === `Bearer ${KEY}`,
  errors: OPENAI_ERRORS,
  streamError: sse({
    type: "error",
    sequence_number: 9,
    error: { type: "server_error", code: "server_error", message: "Overloaded." },
  }),
  embed,
  read({ url, path, body }) {
    check(!/^\d/.test(url.searchParams.get("api-version") ?? ""), "API version not supported");
    check(path === `${this.root}/responses`, "Invalid URL");
    onlyFields(body, FIELDS, (name) => `Unknown parameter: '${name}'.`);
    check(body.temperature === undefined, "Unsupported parameter: 'temperature' is not supported with this model.");
    const items = (type) => body.input.filter((item) => item.type === type);
    const isStored = body.store !== false;
    check(isStored || items("item_reference").length === 0, "Items are not persisted when `store` is set to false.");
    const hasReasoning = body.input.some((item) =>
      isStored ? item.id === "rs_1" : item.encrypted_content === SIGNATURE,
    );
    const results = items("function_call_output").map(({ output }) => output);
    const calls = items("function_call_output").some(({ call_id }) => call_id === "call_1");
    check(hasReasoning || !calls, "'function_call' was provided without its required 'reasoning' item");
    const [{ text }, ...media] = body.input.find(({ role }) => role === "user").content;
    return {
      model: body.model,
      streams: body.stream,
      cap: body.max_output_tokens,
      system: body.input.find(({ role }) => role === "system" || role === "developer")?.content,
      text,
      results,
      media: media.map((part) => mediaOf(part.image_url ?? part.file_data)),
      wantsJson: body.text?.format?.strict,
    };
  },
  reply: responseOf,
  stream(turn, asked) {
    const response = responseOf(turn, asked);
    const item = (output_index, ...deltas) => [
      { type: "response.output_item.added", output_index, item: response.output[output_index] },
      ...deltas.map((delta) => ({ ...delta, output_index, item_id: response.output[output_index].id })),
      { type: "response.output_item.done", output_index, item: response.output[output_index] },
    ];
    return [
      [
        { type: "response.created", response },
        ...item(0, { type: "response.reasoning_summary_text.delta", summary_index: 0, delta: "Thinking." }),
      ],
      turn.call ? item(1) : item(1, { type: "response.output_text.delta", delta: turn.text }),
      [{ type: `response.${response.status}`, response }],
    ].map((events) => events.map(sse));
  },
};

export const azure = {
  ...responses,
  name: "azure",
  model: "azure/support-bot",
  embedder: "azure/vectors",
  root: "/openai/v1",
  setUp: (url) => ({
    keyVariable: "AZURE_OPENAI_API_KEY",
    env: { AZURE_OPENAI_ENDPOINT: `${url}/`, AZURE_OPENAI_API_KEY: KEY },
  }),
  authorizes: ({ headers }) => headers.get("api-key") === KEY && !headers.has("authorization"),
  errors: {
    ...OPENAI_ERRORS,
    bad_key: () => error(401, "401", "Access denied due to invalid subscription key or wrong API endpoint."),
    unknown_model: () => error(404, "DeploymentNotFound", "The API deployment for this resource does not exist."),
  },
};
