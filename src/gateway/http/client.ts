import type { Config } from "../../core/config/config.ts";
import { type CallContext, spendOfCall } from "../../core/model/spend.ts";
import { getOrCreate, valueAt } from "../../core/util/collections.ts";
import type { ChatReply, ChatRequest } from "../gateway.ts";
import { isCompatible, openProtocol } from "../open-protocol.ts";
import { withShortCallIds } from "../openai/chat-request.ts";
import { THINKING_WORKAROUNDS } from "../openai/thinking.ts";
import type { Prices } from "../pricing/prices.ts";
import type { Exchange, Protocol } from "../protocol.ts";
import type { Route } from "../routes.ts";
import { Endpoint } from "./endpoint.ts";
import { withMalformedReply } from "./malformed-reply.ts";
import { type Workaround, Workarounds, withParams } from "./workarounds.ts";

type CostAndLatency = Pick<ChatReply, "usage" | "costEur" | "latencyMs">;

/** What Mistral's models need, wherever they are served. */
const MISTRAL_WORKAROUNDS: Workaround[] = [
  {
    name: "short tool call ids",
    refusal: /\b3280\b|tool.call.id.*length of 9/i,
    apply: (request) => ({ ...request, messages: request.messages.map(withShortCallIds) }),
  },
  {
    name: "top_p: 1",
    refusal: /top_p must be 1|greedy.sampling|\b3054\b/i,
    apply: (request) =>
      request.params?.temperature === 0 ? withParams(request, { top_p: request.params.top_p ?? 1 }) : request,
  },
];

export interface ModelCallContext extends CallContext {
  /** Is told which model really answered, if the reply names one. */
  noteModel?(asked: string, answered: string): void;
}

/** Sends each request to its model's gateway, and records what it cost. */
export class ModelClient {
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly protocols = new Map<string, Promise<Protocol>>();
  private readonly sdkWorkarounds = new Workarounds(MISTRAL_WORKAROUNDS);
  private readonly compatibleWorkarounds = new Workarounds([...MISTRAL_WORKAROUNDS, ...THINKING_WORKAROUNDS]);

  constructor(
    private readonly config: Config,
    private readonly concurrency: number,
    private readonly prices: Prices,
    readonly route: (model: string) => Route,
    /** Is told which model a chat reply says it came from. */
    private readonly onModel?: (route: Route, model: string) => void,
  ) {}

  get workaroundsUsed(): Workarounds["used"] {
    return [...this.sdkWorkarounds.used, ...this.compatibleWorkarounds.used];
  }

  paramsOf(model: string): Record<string, unknown> | undefined {
    return this.config.models[model]?.params;
  }

  async chat(request: ChatRequest, call: ModelCallContext): Promise<ChatReply> {
    const route = this.route(request.model);
    const workarounds = isCompatible(route) ? this.compatibleWorkarounds : this.sdkWorkarounds;
    const params = { ...this.paramsOf(request.model), ...request.params };
    return workarounds.send({ ...request, params }, (sent) =>
      this.send(route, sent, call, async (protocol, signal) => {
        const exchange = await protocol.chat(sent, signal);
        if (exchange.model) {
          this.onModel?.(route, exchange.model);
          call.noteModel?.(request.model, exchange.model);
        }
        return withMalformedReply(exchange, sent);
      }),
    );
  }

  async embed(model: string, input: string[], call: CallContext): Promise<number[][]> {
    const route = this.route(model);
    const params = this.paramsOf(model);
    const { vectors } = await this.send(route, { input }, call, (protocol, signal) =>
      protocol.embed(input, params, signal),
    );
    return vectors;
  }

  private async send<Content extends object>(
    route: Route,
    body: object,
    call: CallContext,
    attempt: (protocol: Protocol, signal: AbortSignal) => Promise<Exchange<Content>>,
  ): Promise<Content & CostAndLatency> {
    const read = async ({ response, content, usage, estimatedUsage, model, reportedUsd }: Exchange<Content>) => {
      if (!content && !usage) return undefined;
      // A provider may serve a call in another tier than the one asked for.
      const tier = valueAt(response.body, "service_tier") ?? valueAt(body, "params", "service_tier");
      const eur = await this.prices.costEur(route.model, usage ?? estimatedUsage, {
        answeredBy: model,
        time: Date.now() - response.latencyMs,
        serviceTier: typeof tier === "string" ? tier : undefined,
        reportedUsd,
      });
      // A model that is free costs nothing, however many tokens it used.
      const isEstimate = !usage && reportedUsd === undefined && Boolean(eur);
      const costEur = isEstimate ? undefined : eur;
      call.record({ ...spendOfCall(usage, costEur), ...(isEstimate && { estimatedEur: eur }) });
      return content && { ...content, usage, costEur, latencyMs: Math.round(response.latencyMs) };
    };
    const open = (): Endpoint => new Endpoint(this.concurrency, this.config.calls);
    const endpoint = getOrCreate(this.endpoints, `${route.baseUrl} ${route.keyVariable}`, open);
    this.prices.prepare(route.model);
    const protocol = await getOrCreate(this.protocols, route.model, () => openProtocol(route));
    return endpoint.send({ route, body, call, exchange: (signal) => attempt(protocol, signal), read });
  }
}
