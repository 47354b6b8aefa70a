import { createHash, createHmac } from "node:crypto";
import { crc32 } from "node:zlib";
import { check, json, KEY, onlyFields, SIGNATURE, TOKENS, vectorOf } from "../server.ts";

const error = (status, type, message) => json(status, { message }, { "x-amzn-errortype": type });
const usage = {
  inputTokens: TOKENS.input - TOKENS.cached - 100,
  cacheReadInputTokens: TOKENS.cached,
  cacheWriteInputTokens: 100,
  cacheDetails: [
    { ttl: "1h", inputTokens: 40 },
    { ttl: "5m", inputTokens: 60 },
  ],
  outputTokens: TOKENS.output,
  totalTokens: TOKENS.input + TOKENS.output,
};
const stopOf = ({ call, end }) =>
  ({ cut: "max_tokens", blocked: "guardrail_intervened" })[end] ?? (call ? "tool_use" : "end_turn");

/** Checks a signature of version 4 as AWS does, so a request that changed after it was signed is refused. */
function isSigned({ url, headers, raw }) {
  const [, scope, names, signature] =
    /Credential=AKIDTEST\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.get("authorization")) ?? [];
  if (!scope?.endsWith("/eu-central-1/bedrock/aws4_request")) return false;
  const sha = (text) => createHash("sha256").update(text).digest("hex");
  const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
  const lines = names.split(";").map((name) => `${name}:${headers.get(name)}\n`);
  const request = ["POST", url.pathname.replaceAll("%", "%25"), "", lines.join(""), names, sha(raw)].join("\n");
  const text = ["AWS4-HMAC-SHA256", headers.get("x-amz-date"), scope, sha(request)].join("\n");
  return [...scope.split("/"), text].reduce(hmac, `AWS4${KEY}`).toString("hex") === signature;
}

/** One message of AWS's binary event stream. */
function frame(name, payload, kind = "event") {
  const word = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const header = (key, value) =>
    Buffer.from([key.length, ...Buffer.from(key), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(":message-type", kind), header(`:${kind}-type`, name)]);
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = Buffer.concat([word(headers.length + body.length + 16), word(headers.length)]);
  const message = Buffer.concat([prelude, word(crc32(prelude)), headers, body]);
  return Buffer.concat([message, word(crc32(message))]);
}

export const bedrock = {
  name: "bedrock",
  model: "bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
  embedder: "bedrock/amazon.titan-embed-text-v2:0",
  ownField: [{ metadata: { user_id: "tester" } }, "additionalModelRequestFields.metadata.user_id"],
  setUp: (url) => ({
    keyVariable: "AWS_SECRET_ACCESS_KEY",
    env: {
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
      AWS_REGION: "eu-central-1",
      AWS_ACCESS_KEY_ID: "AKIDTEST",
      AWS_SECRET_ACCESS_KEY: KEY,
    },
  }),
  authorizes: (seen) => seen.headers.get("authorization") === `Bearer ${KEY}` || isSigned(seen),
  errors: {
    bad_key: () => error(403, "InvalidSignatureException", "The request signature we calculated does not match."),
    unknown_model: () => error(400, "ValidationException", "The provided model identifier is invalid."),
    quota_spent: () => error(429, "ThrottlingException", "Too many tokens per day, please wait before trying again."),
    throttled: () => error(429, "ThrottlingException", "Too many requests, please wait before trying again."),
    overloaded: () => error(503, "ServiceUnavailableException", "Bedrock is unable to process your request."),
    invalid: (text) => error(400, "ValidationException", `The model returned the following errors: ${text}`),
  },
  streamType: "application/vnd.amazon.eventstream",
  streamError: frame("serviceUnavailableException", { message: "Overloaded." }, "exception"),
  embed: ({ path, body }) =>
    path.endsWith("/invoke") && { embedding: vectorOf(body.inputText), inputTextTokenCount: 10 },
  read({ path, body }) {
    const [, model, method] = /^\/model\/(.+)\/(converse|converse-stream)$/.exec(path);
    const { additionalModelRequestFields: fields, messages, toolConfig } = body;
    onlyFields(fields, "top_k thinking output_config metadata anthropic_beta tool_choice");
    for (const { content } of messages) {
      const isThoughtOut = content[0].reasoningContent?.reasoningText.signature === SIGNATURE;
      const calls = content.some(({ toolUse }) => toolUse?.toolUseId === "tooluse_1");
      check(isThoughtOut || !calls, "Expected `thinking`, but found `tool_use`");
      check(
        content.flatMap((block) => block.toolResult?.content ?? block).every(({ text }) => text?.trim() !== ""),
        "The text field in the ContentBlock object is blank.",
      );
    }
    const blocks = (name) => messages.flatMap(({ content }) => content).flatMap((block) => block[name] ?? []);
    const mediaOf =
      (kind) =>
      ({ format, source }) =>
        `${kind}/${format} ${source.bytes}`;
    const jsonTool = toolConfig?.tools[0].toolSpec.name === "json";
    return {
      model,
      streams: method === "converse-stream",
      cap: body.inferenceConfig?.maxTokens,
      system: body.system?.[0]?.text,
      text: blocks("text")[0],
      results: blocks("toolResult").map(({ content }) => content[0].text),
      media: [...blocks("image").map(mediaOf("image")), ...blocks("document").map(mediaOf("application"))],
      jsonTool,
      wantsJson: jsonTool || fields?.output_config?.format !== undefined,
    };
  },
  reply(given, { jsonTool }) {
    const turn = jsonTool ? { call: { name: "json", args: JSON.parse(given.text) } } : given;
    const { call, text } = turn;
    const content = [
      { reasoningContent: { reasoningText: { text: "Thinking.", signature: SIGNATURE } } },
      call ? { toolUse: { toolUseId: "tooluse_1", name: call.name, input: call.args } } : { text },
    ];
    return { output: { message: { role: "assistant", content } }, stopReason: stopOf(turn), usage };
  },
  stream(turn) {
    const { call, text } = turn;
    const block = (contentBlockIndex, ...deltas) => [
      ...deltas.map((delta) => frame("contentBlockDelta", { contentBlockIndex, delta })),
      frame("contentBlockStop", { contentBlockIndex }),
    ];
    const start = call && { contentBlockIndex: 1, start: { toolUse: { toolUseId: "tooluse_1", name: call.name } } };
    return [
      [
        frame("messageStart", { role: "assistant" }),
        ...block(0, { reasoningContent: { text: "Thinking." } }, { reasoningContent: { signature: SIGNATURE } }),
      ],
      call
        ? [frame("contentBlockStart", start), ...block(1, { toolUse: { input: JSON.stringify(call.args) } })]
        : block(1, { text }),
      [frame("messageStop", { stopReason: stopOf(turn) }), frame("metadata", { usage })],
    ];
  },
};
