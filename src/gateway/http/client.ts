import type { Config } from "../../core/config/config.ts";
import { isRecord } from "../../core/config/validate.ts";
import { type CallContext, spendOfCall } from "../../core/model/spend.ts";
import { getOrCreate, valueAt } from "../../core/util/collections.ts";
import type { ChatReply, ChatRequest } from "../gateway.ts";
import { readChoice } from "../openai/chat-reply.ts";
import { chatBody, withShortCallIds } from "../openai/chat-request.ts";
import { readUsage, reportedUsd } from "../openai/usage.ts";
import type { Prices } from "../pricing/prices.ts";
import type { Route } from "../routes.ts";
import { Endpoint } from "./endpoint.ts";
import { GatewayError } from "./faults.ts";
import type { GatewayResponse } from "./transport.ts";

type CallMetrics = Pick<ChatReply, "usage" | "costEur" | "latencyMs">;

const CALL_ID_REFUSED = /\b3280\b|tool.call.id.*length of 9/i;

export interface ModelCall extends CallContext {
  /** Is told which model really answered, if the reply names one. */
  noteModel?(asked: string, answered: string): void;
}

/** Sends each request to its model's gateway, and records what it cost. */
export class ModelClient {
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly needsShortCallIds = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly concurrency: number,
    private readonly prices: Prices,
    readonly route: (model: string) => Route,
    /** Is told which model a chat reply says it came from. */
    private readonly onModel?: (route: Route, model: string) => void,
  ) {}

  paramsOf(model: string): Record<string, unknown> | undefined {
    return this.config.models[model]?.params;
  }

  async chat(request: ChatRequest, call: ModelCall): Promise<ChatReply> {
    const route = this.route(request.model);
    const shorten = this.needsShortCallIds.has(request.model);
    const messages = shorten ? request.messages.map(withShortCallIds) : request.messages;
    const params = { ...this.paramsOf(request.model), ...request.params };
    const body = chatBody(route.remoteModel, { ...request, messages, params });
    try {
      return await this.post(route, "/chat/completions", body, call, (reply) => {
        const model = valueAt(reply, "model");
        if (typeof model === "string" && model !== "") {
          this.onModel?.(route, model);
          call.noteModel?.(request.model, model);
        }
        return readChoice(reply);
      });
    } catch (error) {
      // Some models accept only short call ids. An alias hides which model it is, so we learn that from the refusal.
      if (shorten || !(error instanceof GatewayError) || !CALL_ID_REFUSED.test(error.detail)) throw error;
      this.needsShortCallIds.add(request.model);
      return this.chat(request, call);
    }
  }

  async embed(model: string, input: string[], call: CallContext): Promise<number[][]> {
    const route = this.route(model);
    const body = { ...this.paramsOf(model), model: route.remoteModel, input };
    return (await this.post(route, "/embeddings", body, call, (reply) => readVectors(reply, input.length))).vectors;
  }

  private post<Content extends object>(
    route: Route,
    path: string,
    body: object,
    call: CallContext,
    readContent: (body: unknown) => Content | undefined,
  ): Promise<Content & CallMetrics> {
    const read = async (response: GatewayResponse): Promise<(Content & CallMetrics) | undefined> => {
      const [content, usage] = [readContent(response.body), readUsage(response)];
      if (!content && !usage) return undefined;
      const costEur = await this.prices.costEur(route.model, usage, reportedUsd(response));
      call.record(spendOfCall(usage, costEur));
      return content && { ...content, usage, costEur, latencyMs: Math.round(response.latencyMs) };
    };
    const open = (): Endpoint => new Endpoint(route, this.concurrency, this.config.calls);
    const endpoint = getOrCreate(this.endpoints, `${route.baseUrl} ${route.keyVariable}`, open);
    this.prices.prepare(route.model);
    return endpoint.send({ route, path, body, call, read });
  }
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
