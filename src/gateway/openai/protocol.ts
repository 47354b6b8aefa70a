import { isRecord } from "../../core/config/validate.ts";
import { valueAt } from "../../core/util/collections.ts";
import { firstTokenOf } from "../first-token.ts";
import {
  type GatewayResponse,
  type JsonRequest,
  MAX_CHAT_BYTES,
  MAX_EMBEDDING_BYTES,
  postJson,
} from "../http/transport.ts";
import type { ChatContent, Exchange, Protocol } from "../protocol.ts";
import { AZURE_DEPLOYMENT, type Route } from "../routes.ts";
import { readChoice } from "./chat-reply.ts";
import { chatBody } from "./chat-request.ts";
import { readUsage, reportedUsd } from "./usage.ts";

/** Chat completions and embeddings, as OpenAI-compatible gateways speak them. */
export function compatibleProtocol({ baseUrl, remoteModel, key, headers: extra }: Route): Protocol {
  const credential: Record<string, string> = AZURE_DEPLOYMENT.test(baseUrl)
    ? { "api-key": `${key}` }
    : { authorization: `Bearer ${key}` };
  const headers = { ...(key && credential), ...extra };
  // The path goes before the query, in which some gateways take their API version.
  const urlOf = (path: string): string => baseUrl.replace(/\?|$/, `${path}$&`);
  return {
    async chat(request, signal) {
      const body = chatBody(remoteModel, request);
      if (request.stream) return streamedChat(urlOf("/chat/completions"), { headers, body, signal });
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

async function streamedChat(url: string, request: JsonRequest): Promise<Exchange<ChatContent>> {
  const response = await (await import("./chat-stream.ts")).postStreamed(url, request);
  const exchange = exchangeOf<ChatContent>(response, readChoice);
  if (exchange.content && response.pieces)
    exchange.content.firstTokenMs = firstTokenOf(response.pieces, exchange.content.text);
  return exchange;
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
