import { check, json, KEY, onlyFields, SIGNATURE, sse, TOKENS, vectorOf } from "../server.ts";

const unknown = (name) => `Invalid JSON payload received. Unknown name "${name}": Cannot find field.`;
const error = (code, status, message, ...details) => json(code, { error: { code, message, status, details } });
const exhausted = (quotaId) =>
  error(
    429,
    "RESOURCE_EXHAUSTED",
    "You exceeded your current quota, please check your plan and billing details.",
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "1s" },
  );
const usageMetadata = {
  promptTokenCount: TOKENS.input,
  cachedContentTokenCount: TOKENS.cached,
  candidatesTokenCount: TOKENS.output - TOKENS.reasoning,
  thoughtsTokenCount: TOKENS.reasoning,
  totalTokenCount: TOKENS.input + TOKENS.output,
};
const THOUGHT = { text: "Thinking.", thought: true };
const partOf = ({ call, text }) => (call ? { functionCall: call, thoughtSignature: SIGNATURE } : { text });
const chunk = (parts, finishReason?) => ({ candidates: [{ content: { role: "model", parts }, finishReason }] });
const stopOf = ({ end }) => ({ cut: "MAX_TOKENS", blocked: "SAFETY" })[end] ?? "STOP";

export const google = {
  name: "google",
  model: "google/gemini-3-flash-preview",
  embedder: "google/gemini-embedding-001",
  ownField: [{ generationConfig: { mediaResolution: "tester" } }, "generationConfig.mediaResolution"],
  setUp: (url) => ({ keyVariable: "GEMINI_API_KEY", env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY } }),
  authorizes: ({ headers }) => headers.get("x-goog-api-key") === KEY,
  errors: {
    bad_key: () =>
      error(400, "INVALID_ARGUMENT", "API key expired. Please renew the API key.", { reason: "API_KEY_INVALID" }),
    unknown_model: () => error(404, "NOT_FOUND", "models/missing is not found for API version v1beta"),
    quota_spent: () => exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
    throttled: () => exhausted("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"),
    overloaded: () => error(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    invalid: (text) => error(400, "INVALID_ARGUMENT", text),
  },
  streamError: sse({ error: { code: 503, status: "UNAVAILABLE", message: "The model is overloaded." } }),
  embed({ path, body }) {
    const embeddingOf = ({ content }) => ({ values: vectorOf(content.parts[0].text) });
    if (path.endsWith(":embedContent")) return { embedding: embeddingOf(body) };
    if (!path.endsWith(":batchEmbedContents")) return undefined;
    check(body.requests.length <= 100, "at most 100 requests can be in one batch");
    return { embeddings: body.requests.map(embeddingOf) };
  },
  read({ path, body }) {
    const [, model, method] = /^\/v1beta\/models\/(.+):(\w+)$/.exec(path);
    onlyFields(body, "contents systemInstruction generationConfig tools toolConfig safetySettings", unknown);
    const parts = body.contents.flatMap((content) => content.parts);
    const isSigned = ({ functionCall, thoughtSignature }) => !functionCall || thoughtSignature === SIGNATURE;
    // Only the calls since the user last spoke are checked.
    const turn = body.contents.slice(
      body.contents.findLastIndex(({ role, parts }) => role === "user" && parts[0].text),
    );
    check(
      turn.flatMap((content) => content.parts).every(isSigned),
      "Function call is missing a thought_signature in functionCall parts.",
    );
    return {
      model,
      streams: method === "streamGenerateContent",
      cap: body.generationConfig.maxOutputTokens,
      system: body.systemInstruction?.parts[0].text,
      text: parts[0].text,
      results: parts.flatMap(({ functionResponse }) => functionResponse?.response.content ?? []),
      media: parts.flatMap(({ inlineData }) => (inlineData ? `${inlineData.mimeType} ${inlineData.data}` : [])),
      wantsJson: body.generationConfig.responseMimeType === "application/json",
    };
  },
  reply: (turn, { model }) => ({ ...chunk([THOUGHT, partOf(turn)], stopOf(turn)), usageMetadata, modelVersion: model }),
  stream: (turn, { model }) =>
    [chunk([THOUGHT]), chunk([partOf(turn)]), { ...chunk([{ text: "" }], stopOf(turn)), usageMetadata }].map(
      (event) => [sse({ ...event, modelVersion: model })],
    ),
};
