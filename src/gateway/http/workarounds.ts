import { isDeepStrictEqual } from "node:util";
import { getOrCreate } from "../../core/util/collections.ts";
import type { ChatReply, ChatRequest } from "../gateway.ts";
import { GatewayError } from "./faults.ts";

/** Another way to put a request, for a model that refuses the usual one. */
export interface Workaround {
  /** What the model is sent, as a run's record says it. */
  name: string;
  /** The words of the refusal. */
  refusal: RegExp;
  apply(request: ChatRequest): ChatRequest;
}

/** Learns from its refusals which workarounds a model needs. Its name cannot tell, since it may be an alias. */
export class Workarounds {
  private readonly needed = new Map<string, Set<Workaround>>();

  /** They are tried, and applied, in this order. */
  constructor(private readonly all: Workaround[]) {}

  neededBy(model: string): Set<Workaround> {
    return getOrCreate(this.needed, model, () => new Set());
  }

  /** Each workaround that has been needed, as its model and its name. */
  get used(): [model: string, name: string][] {
    return [...this.needed].flatMap(([model, needed]) =>
      Array.from(needed, ({ name }): [string, string] => [model, name]),
    );
  }

  async send(request: ChatRequest, send: (request: ChatRequest) => Promise<ChatReply>): Promise<ChatReply> {
    const needed = this.neededBy(request.model);
    const inUse = new Set(needed);
    for (;;) {
      const sent = this.all.reduce((changed, each) => (inUse.has(each) ? each.apply(changed) : changed), request);
      try {
        const reply = await send(sent);
        // Only now do we know the cause. A refusal may merely have quoted a prompt with the same words.
        for (const each of inUse) needed.add(each);
        return reply;
      } catch (error) {
        const next = this.all.find((each) => !inUse.has(each) && mayHelp(each, sent, error));
        if (!next) throw error;
        inUse.add(next);
      }
    }
  }
}

function mayHelp({ refusal, apply }: Workaround, request: ChatRequest, error: unknown): boolean {
  if (!(error instanceof GatewayError) || !["parameter_refused", "request_rejected"].includes(error.code)) return false;
  return refusal.test(error.detail) && !isDeepStrictEqual(apply(request), request);
}

/** A request with some of its fields replaced. */
export function withParams(request: ChatRequest, params: ChatRequest["params"]): ChatRequest {
  return { ...request, params: { ...request.params, ...params } };
}
