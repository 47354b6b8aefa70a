import type { ChatReply, ChatRequest } from "./gateway.ts";
import type { Fault } from "./http/faults.ts";
import type { GatewayResponse } from "./http/transport.ts";
import type { BilledUsage } from "./pricing/billing.ts";

/** What a model said, without what the call cost. */
export type ChatContent = Omit<ChatReply, "usage" | "costEur" | "latencyMs">;

/** One response, and what its protocol read from it. */
export interface Exchange<Content> {
  /** Its status, headers and body tell whether the attempt failed, and how. */
  response: GatewayResponse;
  /** Why the attempt failed, where the protocol knows better than that. */
  fault?: Fault;
  /** Absent if the response holds no reply. */
  content?: Content;
  usage?: BilledUsage;
  /** Stands in for `usage` in a budget, when the reply came in an error that reports none. */
  estimatedUsage?: BilledUsage;
  /** The model that the reply says it came from. */
  model?: string;
  /** The cost that the gateway itself reports. */
  reportedUsd?: number;
}

/**
 * Speaks one API to one model. Each method makes a single attempt: time limits, retries, throttling, budgets, caching
 * and the meaning of errors are the same for all APIs, and are the caller's work. A method throws a `ProofmarkError`
 * for a request that it cannot send. Anything else that it throws counts as a failed connection.
 */
export interface Protocol {
  /** `request.params` are complete, and have the names of chat completions. */
  chat(request: ChatRequest, signal: AbortSignal): Promise<Exchange<ChatContent>>;
  /** Gives one vector for each text, in order. */
  embed(
    texts: string[],
    params: ChatRequest["params"],
    signal: AbortSignal,
  ): Promise<Exchange<{ vectors: number[][] }>>;
}
