import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config/config.ts";
import type { CallContext } from "../../core/model/spend.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { Exchange } from "../protocol.ts";
import type { Route } from "../routes.ts";
import { excerptOf } from "./error-body.ts";
import { type Fault, faultOfNoResponse, faultOfResponse, GatewayError } from "./faults.ts";
import { Health } from "./health.ts";
import { Limiter, MAX_SOCKETS } from "./limiter.ts";
import { attemptWithin, type GatewayResponse } from "./transport.ts";

export interface EndpointRequest<Content, Reply> {
  route: Route;
  /** What is sent. Here it is only hashed, so that the failures of one request count once towards an outage. */
  body: object;
  call: CallContext;
  /** Makes one attempt. */
  exchange(signal: AbortSignal): Promise<Exchange<Content>>;
  /** Records the cost of a 2xx response, and returns the reply in it if there is one. */
  read(exchange: Exchange<Content>): Promise<Reply | undefined>;
}

type AttemptResult<Reply> = { reply: Reply } | { fault: Fault; unreachable?: boolean };

const FIRST_RETRY_MS = 150;
/** A retry delays one request. A pause holds back every request to a gateway that throttles us. */
const FIRST_PAUSE_MS = 250;
const SHORTEST_PAUSE_MS = 20;
const MAX_BACKOFF_MS = 16_000;
const MAX_REQUESTED_WAIT_MS = 300_000;
const MAX_PAUSES = 10;
const MAX_TIMEOUTS = 2;
/** Throttling passes by itself, so each of `calls.retries` allows this many throttled attempts. */
const THROTTLED_PER_RETRY = 5;

/** Shared by all gateways. Bun silently queues requests beyond its limit, and that wait would count as latency. */
const sockets = new Limiter(MAX_SOCKETS);

/** One gateway within one run. It limits the requests in flight, retries them, and decides when the gateway is down. */
export class Endpoint {
  private readonly limiter: Limiter;
  private readonly health = new Health();
  private readonly modelHealth = new Map<string, Health>();
  /** The attempts in flight, oldest first. */
  private readonly inFlight = new Set<{ triedAt: number }>();

  constructor(
    concurrency: number,
    private readonly policy: Config["calls"],
  ) {
    this.limiter = new Limiter(concurrency);
  }

  async send<Content, Reply>(request: EndpointRequest<Content, Reply>): Promise<Reply> {
    const { route, call } = request;
    const healthOfModel = getOrCreate(this.modelHealth, route.model, () => new Health());
    const startedAt = performance.now();
    const count = { throttled: 0, failed: 0, timeouts: 0 };
    for (;;) {
      const triedAt = performance.now();
      const outcome = await this.limiter.run(call.signal, () => this.attempt(request, triedAt));
      if ("reply" in outcome) {
        healthOfModel.recordSuccess();
        return outcome.reply;
      }
      const { fault } = outcome;
      if (!fault.retry) throw new GatewayError(fault, route);
      count[fault.retry]++;
      if (fault.code === "gateway_timeout") {
        count.timeouts++;
        // A timeout counts against the gateway at once. Waiting for a second one would double the time to find an
        // outage.
        this.health.recordFailure(requestKey(request), startedAt);
        if (this.isDown(triedAt)) throw outageError(fault, route);
      }
      if (fault.waitMs !== undefined && fault.waitMs > MAX_REQUESTED_WAIT_MS) {
        throw outageError(
          { ...fault, detail: `asked to wait ${Math.round(fault.waitMs / 1000)} s: ${fault.detail}` },
          route,
        );
      }
      if (fault.retry === "throttled") {
        if (this.limiter.pausesInARow >= MAX_PAUSES) throw outageError(fault, route);
        if (count.throttled >= THROTTLED_PER_RETRY * this.policy.retries) throw new GatewayError(fault, route);
      } else if (count.failed > this.policy.retries || count.timeouts >= MAX_TIMEOUTS || healthOfModel.down) {
        // A model that is down on a healthy gateway gets one attempt per call, so that it does not hold up the other
        // models.
        for (const health of [healthOfModel, this.health]) health.recordFailure(requestKey(request), startedAt);
        const down = outcome.unreachable ? this.health.hasNoAnswerSince(startedAt) : this.isDown(triedAt);
        throw down ? outageError(fault, route) : new GatewayError(fault, route);
      } else {
        const waitMs = fault.waitMs ?? backoff(FIRST_RETRY_MS, count.failed - 1);
        await sleep(waitMs, undefined, { signal: call.signal }).catch(() => call.signal.throwIfAborted());
      }
    }
  }

  /**
   * Errors arrive faster than answers, so the gateway is not down while a request from before `time` may still succeed.
   */
  private isDown(time: number): boolean {
    const [oldest] = this.inFlight;
    return this.health.down && (!oldest || oldest.triedAt >= time);
  }

  private async attempt<Content, Reply>(
    { call, exchange, read }: EndpointRequest<Content, Reply>,
    triedAt: number,
  ): Promise<AttemptResult<Reply>> {
    const entry = { triedAt };
    this.inFlight.add(entry);
    const outcome = await sockets
      .run(call.signal, () => {
        call.admit();
        return attemptWithin(this.policy.timeout_ms, call.signal, exchange);
      })
      .finally(() => this.inFlight.delete(entry));
    if ("failure" in outcome)
      return { fault: faultOfNoResponse(outcome), unreachable: outcome.failure === "unreachable" };
    const { response } = outcome;
    const fault = outcome.fault ?? faultOfResponse(response);
    if (fault?.retry === "throttled" && (fault.waitMs ?? 0) <= MAX_REQUESTED_WAIT_MS) {
      // A user who allows few retries does not want long pauses either.
      const doublings = Math.min(this.limiter.pausesInARow, 2 * this.policy.retries);
      const waitMs = fault.waitMs ?? backoff(FIRST_PAUSE_MS, doublings);
      this.limiter.throttled(Math.max(SHORTEST_PAUSE_MS, waitMs));
    }
    const reply = response.status < 300 ? await read(outcome) : undefined;
    if (fault || reply === undefined) return { fault: fault ?? noReplyFault(response) };
    this.limiter.succeeded();
    this.health.recordSuccess();
    return { reply };
  }
}

/** Identifies a request without its model. One bad prompt sent to several models must not look like an outage. */
function requestKey({ body }: { body: object }): string {
  return hashOf({ ...body, model: undefined });
}

function outageError(fault: Fault, route: Route): GatewayError {
  const code = fault.retry === "throttled" ? "constant_throttling" : "gateway_down";
  return new GatewayError({ ...fault, code }, route);
}

function noReplyFault({ status, body }: GatewayResponse): Fault {
  return {
    code: "gateway_error",
    detail: `HTTP ${status} with no reply in it: ${excerptOf(body) || "an empty body"}`,
    retry: "failed",
  };
}

/** Exponential backoff, shortened by up to a quarter so that calls that failed together do not retry together. */
function backoff(firstMs: number, repeats: number): number {
  return Math.min(MAX_BACKOFF_MS, firstMs * 2 ** repeats) * (1 - Math.random() / 4);
}
