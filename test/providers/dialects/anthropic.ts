import { check, json, KEY, onlyFields, SIGNATURE, sse, TOKENS } from "../server.ts";

const FIELDS =
  "model messages max_tokens system temperature top_p top_k stop_sequences stream tools tool_choice thinking output_config metadata";
const error = (type, message) => ({ type: "error", error: { type, message } });
const usage = {
  input_tokens: TOKENS.input - TOKENS.cached - 100,
  cache_read_input_tokens: TOKENS.cached,
  cache_creation_input_tokens: 100,
  cache_creation: { ephemeral_5m_input_tokens: 60, ephemeral_1h_input_tokens: 40 },
  output_tokens: TOKENS.output,
};
const stopOf = ({ call, end }) => ({ cut: "max_tokens", blocked: "refusal" })[end] ?? (call ? "tool_use" : "end_turn");
const message = ({ model }) => ({ id: "msg_1", type: "message", role: "assistant", model, usage });

export const anthropic = {
  name: "anthropic",
  model: "anthropic/claude-sonnet-4-5",
  ownField: [{ metadata: { user_id: "tester" } }, "metadata.user_id"],
  setUp: (url) => ({ keyVariable: "ANTHROPIC_API_KEY", env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY } }),
  authorizes: ({ headers }) => headers.get("x-api-key") === KEY,
  errors: {
    bad_key: () => json(401, error("authentication_error", "invalid x-api-key")),
    unknown_model: () => json(404, error("not_found_error", "model: missing")),
    quota_spent: () => json(400, error("invalid_request_error", "You have reached your specified API usage limits.")),
    throttled: () => json(429, error("rate_limit_error", "This would exceed your rate limit."), { "retry-after": "1" }),
    overloaded: () => json(529, error("overloaded_error", "Overloaded")),
    invalid: (text) => json(400, error("invalid_request_error", text)),
  },
  streamError: sse(error("overloaded_error", "Overloaded")),
  read({ path, headers, body }) {
    check(path === "/v1/messages" && headers.get("anthropic-version"), "anthropic-version: header is required");
    onlyFields(body, FIELDS);
    check(body.max_tokens > 0, "max_tokens: Field required");
    const schema = body.output_config?.format?.schema;
    check(
      !/"(min|max)imum"/.test(JSON.stringify(schema)),
      "For 'number' type, properties maximum, minimum are not supported",
    );
    for (const { role, content } of body.messages) {
      check(role === "user" || role === "assistant", `messages: Unexpected role "${role}"`);
      check(
        content.every(({ text }) => text !== ""),
        "messages: text content blocks must be non-empty",
      );
      check(
        content.every(({ id, tool_use_id }) => /^[\w-]+$/.test(id ?? tool_use_id ?? "none")),
        "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
      );
      const calls = content.some(({ id }) => id === "toolu_1");
      check(
        !calls || content[0].signature === SIGNATURE,
        "messages.1.content.0: Expected `thinking`, but found `tool_use`",
      );
    }
    const blocks = (type) => body.messages.flatMap(({ content }) => content).filter((block) => block.type === type);
    return {
      model: body.model,
      streams: body.stream,
      cap: body.max_tokens,
      system: body.system?.[0].text,
      text: blocks("text")[0].text,
      results: blocks("tool_result").map(({ content }) => content),
      media: [...blocks("image"), ...blocks("document")].map(({ source }) => `${source.media_type} ${source.data}`),
      wantsJson: schema !== undefined,
    };
  },
  reply: (turn, asked) => ({
    ...message(asked),
    stop_reason: stopOf(turn),
    content: [
      { type: "thinking", thinking: "Thinking.", signature: SIGNATURE },
      turn.call
        ? { type: "tool_use", id: "toolu_1", name: turn.call.name, input: turn.call.args }
        : { type: "text", text: turn.text },
    ],
  }),
  stream(turn, asked) {
    const block = (index, content_block, ...deltas) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
    const { call, text } = turn;
    return [
      [
        { type: "message_start", message: { ...message(asked), content: [], usage: { ...usage, output_tokens: 1 } } },
        ...block(
          0,
          { type: "thinking", thinking: "" },
          { type: "thinking_delta", thinking: "Thinking." },
          { type: "signature_delta", signature: SIGNATURE },
        ),
      ],
      call
        ? block(
            1,
            { type: "tool_use", id: "toolu_1", name: call.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
          )
        : block(1, { type: "text", text: "" }, { type: "text_delta", text }),
      [
        { type: "message_delta", delta: { stop_reason: stopOf(turn) }, usage: { output_tokens: TOKENS.output } },
        { type: "message_stop" },
      ],
    ].map((events) => events.map(sse));
  },
};
