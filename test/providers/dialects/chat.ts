import { check, json, KEY, onlyFields, sse, TOKENS } from "../server.ts";
import { embed, mediaOf, OPENAI_ERRORS } from "./responses.ts";

const FIELDS = "model messages tools tool_choice response_format temperature top_p max_tokens stream metadata";
const usage = {
  prompt_tokens: TOKENS.input,
  prompt_tokens_details: { cached_tokens: TOKENS.cached },
  completion_tokens: TOKENS.output,
  total_tokens: TOKENS.input + TOKENS.output,
};
const callOf = ({ name, args }) => ({
  index: 0,
  id: "Ab3dE6gH9",
  type: "function",
  function: { name, arguments: JSON.stringify(args) },
});

function read({ body }, mediaIn) {
  const { content } = body.messages.find(({ role }) => role === "user");
  const [{ text }, ...media] = typeof content === "string" ? [{ text: content }] : content;
  return {
    model: body.model,
    streams: body.stream,
    cap: body.max_tokens,
    system: body.messages.find(({ role }) => role === "system")?.content,
    text,
    results: body.messages.filter(({ role }) => role === "tool").map((message) => message.content),
    media: media.map(mediaIn).map(mediaOf),
    wantsJson: body.response_format?.json_schema?.strict,
  };
}

export const compatible = {
  name: "compatible",
  model: "gpt-5-mini",
  embedder: "text-embedding-3-small",
  ownField: [{ metadata: { user: "tester" } }, "metadata.user"],
  ends: { cut: "length", blocked: "content_filter" },
  thinking: { reasoning_content: "Thinking." },
  setUp: (url) => ({ keyVariable: "OPENAI_API_KEY", env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: KEY } }),
  authorizes: ({ headers }) => headers.get("authorization") === `Bearer ${KEY}`,
  errors: OPENAI_ERRORS,
  streamError: sse({ error: { code: 503, message: "Overloaded." } }),
  embed,
  read(seen) {
    onlyFields(seen.body, `${FIELDS} stream_options`, (name) => `Unrecognized request argument supplied: ${name}`);
    return read(seen, (part) => part.image_url?.url ?? part.file.file_data);
  },
  stopOf({ call, end }) {
    return this.ends[end] ?? (call ? "tool_calls" : "stop");
  },
  reply(turn, { model }) {
    const { call, text = null } = turn;
    const message = { role: "assistant", content: text, ...this.thinking, tool_calls: call && [callOf(call)] };
    if (this.thinking.content) message.content = [...this.thinking.content, { type: "text", text: text ?? "" }];
    return {
      id: "1",
      object: "chat.completion",
      model,
      choices: [{ index: 0, message, finish_reason: this.stopOf(turn) }],
      usage,
    };
  },
  stream(turn, { model, body }) {
    const chunk = (delta, finish_reason = null, more = {}) =>
      sse({ id: "1", model, choices: [{ index: 0, delta, finish_reason }], ...more });
    const call = turn.call && callOf(turn.call);
    const split = ({ arguments: written, name }) => [
      chunk({ tool_calls: [{ ...call, function: { name, arguments: written.slice(0, 5) } }] }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: written.slice(5) } }] }),
    ];
    const isMistral = this.name === "mistral";
    const calls = call && (isMistral ? [chunk({ tool_calls: [call] })] : split(call.function));
    return [
      [chunk({ role: "assistant", ...this.thinking })],
      calls ?? [chunk({ content: turn.text.slice(0, 2) }), chunk({ content: turn.text.slice(2) })],
      [
        chunk({}, this.stopOf(turn), isMistral ? { usage } : {}),
        ...(body.stream_options?.include_usage ? [sse({ choices: [], usage })] : []),
        "data: [DONE]\n\n",
      ],
    ];
  },
};

const flatError = (status, type, message) => json(status, { object: "error", message, type });

export const mistral = {
  ...compatible,
  name: "mistral",
  model: "mistral/mistral-large-latest",
  embedder: "mistral/mistral-embed",
  // Mistral has no stop reason for a filter.
  ends: { cut: "length", blocked: "model_length" },
  thinking: { content: [{ type: "thinking", thinking: [{ type: "text", text: "Thinking." }] }] },
  setUp: (url) => ({ keyVariable: "MISTRAL_API_KEY", env: { MISTRAL_BASE_URL: url, MISTRAL_API_KEY: KEY } }),
  errors: {
    bad_key: () => json(401, { detail: "Unauthorized" }),
    unknown_model: () => flatError(400, "invalid_model", "Invalid model: missing"),
    quota_spent: () => json(402, { detail: "Check your subscription." }),
    throttled: () => json(429, { object: "error", message: "Rate limit exceeded" }, { "retry-after": "1" }),
    overloaded: () => flatError(503, "unreachable_backend", "Service unavailable."),
    invalid: (text) => flatError(422, "invalid_request_error", text),
  },
  streamError: sse({ id: "1", choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }] }),
  read(seen) {
    const { temperature, top_p, messages } = seen.body;
    onlyFields(seen.body, `${FIELDS} random_seed`);
    check(temperature !== 0 || top_p === 1, "top_p must be 1 when using greedy sampling.");
    for (const message of messages) {
      onlyFields(message, "role content tool_calls tool_call_id name prefix");
      check(
        /^[a-z\d]{9}$/i.test(message.tool_call_id ?? "123456789"),
        "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
      );
    }
    return read(seen, (part) => part.image_url ?? part.document_url);
  },
};
