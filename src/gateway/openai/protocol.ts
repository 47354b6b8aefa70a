import { isRecord } from "../../core/config/validate.ts";
import { valueAt } from "../../core/util/collections.ts";
import { type GatewayResponse, MAX_CHAT_BYTES, MAX_EMBEDDING_BYTES, postJson } from "../http/transport.ts";
import type { Exchange, Protocol } from "../protocol.ts";
import type { Route } from "../routes.ts";
import { readChoice } from "./chat-reply.ts";
import { chatBody } from "./chat-request.ts";
import { readUsage, reportedUsd } from "./usage.ts";

/** Chat completions and embeddings, as OpenAI-compatible gateways speak them. */
export function compatibleProtocol({ baseUrl, remoteModel, key, headers: extra }: Route): Protocol {
  const headers = { ...(key && { authorization: `Bearer ${key}` }), ...extra };
  // The path goes before the query, in which some gateways take their API version.
  const urlOf = (path: string): string => baseUrl.replace(/\?|$/, `${path}$&`);
  return {
    async chat(request, signal) {
      const body = chatBody(remoteModel, request);
      const response = await postJson(urlOf("/chat/completions"), { headers, body, signal }, MAX_CHAT_BYTES);
      return exchangeOf(response, readChoice);
    },
    async embed(input, params, signal) {
      const body = { ...params, model: remoteModel, input };
      const response = await postJson(urlOf("/embeddings"), { headers, body, signal }, MAX_EMBEDDING_BYTES);
      return exchangeOf(response, (reply) => readVectors(reply, input.length));
    },
  };
}

function exchangeOf<Content>(
  response: GatewayResponse,
  read: (body: unknown) => Content | undefined,
): Exchange<Content> {
  if (response.status >= 300) return { response };
  const model = valueAt(response.body, "model");
  return {
    response,
    content: read(response.body),
    usage: readUsage(response),
    model: typeof model === "string" ? model : undefined,
    reportedUsd: reportedUsd(response),
  };
}

/** One vector for each input, in the inputs' order. */
function readVectors(body: unknown, count: number): { vectors: number[][] } | undefined {
  const items = isRecord(body) && Array.isArray(body.data) ? body.data.filter(isRecord) : [];
  const byIndex = new Map(items.map((item, position) => [item.index ?? position, item.embedding]));
  const vectors = Array.from({ length: count }, (_, index) => byIndex.get(index));
  const isVector = (value: unknown): value is number[] =>
    Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);
  return items.length === count && vectors.every(isVector) ? { vectors } : undefined;
}
