import { type HttpResponse, sendRequest } from "../../core/http/client.ts";
import { readJson } from "../../core/util/json.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import { BrokenReply, type GatewayResponse, readBody } from "../http/transport.ts";
import type { Route } from "../routes.ts";
import { Refusal } from "./failure.ts";
import { markIntegers, markIntegersInEvents } from "./long-integers.ts";

/** Stands in for the key of a gateway that has none, since a package would otherwise look for one in the environment. */
export const NO_KEY = "proofmark-has-no-key";

/** The headers of a reply that a package reads. Bedrock counts the tokens of some embedders only in a header. */
const READ_HEADERS = ["content-type", "x-amzn-bedrock-input-token-count"];

interface WireOptions {
  signal: AbortSignal;
  maxBytes: number;
  streams?: boolean;
  /** May change a request's body, or refuse it. */
  edit?(body: string): string;
}

/**
 * One attempt's connection. An AI SDK package sends through it, so that its requests take our proxy, follow no redirect
 * and go to no other address. It keeps what came back, because the package's errors leave much of that out.
 */
export class Wire {
  /** The last response. A stream's has no body. */
  response: GatewayResponse = { status: 200, headers: new Headers(), body: undefined, latencyMs: 0 };
  /** What went wrong on our side of the package, which wraps such errors in its own. */
  failure?: unknown;
  private sentAt?: number;
  private readonly openedAt = steadyNow();

  constructor(
    private readonly route: Route,
    private readonly options: WireOptions,
  ) {}

  /** The time since the request was sent. A model that the user made does not send through here. */
  elapsedMs(): number {
    return steadyNow() - (this.sentAt ?? this.openedAt);
  }

  readonly fetch = ((url: string, init: RequestInit) =>
    this.send(url, init).catch((error) => this.fail(error))) as typeof fetch;

  private async send(address: string, init: RequestInit): Promise<Response> {
    const { signal, maxBytes, streams, edit } = this.options;
    const [base = "", query] = this.route.baseUrl.split("?");
    const url = new URL(address);
    if (!url.href.startsWith(base)) throw new Refusal("the request would go to another address", "request_rejected");
    for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
    const own = [...new Headers(init.headers)].filter(([, value]) => value !== "" && !value.includes(NO_KEY));
    const headers = { ...Object.fromEntries(own), ...this.route.headers };
    const body = edit?.(String(init.body)) ?? String(init.body);
    this.sentAt ??= steadyNow();
    const response = await sendRequest(url, { method: "POST", headers, body, signal, keepAlive: true });
    const { status, ok } = response;
    const text = ok && streams ? undefined : await readBody(response, maxBytes, signal);
    const parsed = text && (readJson(text, true)?.value ?? text);
    this.response = { status, headers: response.headers, body: parsed, latencyMs: this.elapsedMs() };
    if (!ok) throw new BrokenReply(`HTTP ${status}`);
    const read = READ_HEADERS.map((name) => [name, response.headers.get(name) ?? ""]).filter(([, value]) => value);
    const passed = { headers: Object.fromEntries(read) };
    if (text !== undefined) return new Response(markIntegers(text), passed);
    const stream = this.streamOf(response);
    const isText = response.headers.get("content-type")?.startsWith("text/");
    return new Response(isText ? markIntegersInEvents(stream) : stream, passed);
  }

  private streamOf(response: HttpResponse): ReadableStream<Uint8Array> {
    const chunks = response.chunks();
    let room = this.options.maxBytes;
    return new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await chunks.next().catch((error) => this.fail(error));
        if (done) return controller.close();
        room -= value.length;
        if (room >= 0) return controller.enqueue(value);
        response.discard();
        this.fail(new BrokenReply("the stream is too long"));
      },
      cancel: () => response.discard(),
    });
  }

  private fail(error: unknown): never {
    this.failure ??= error;
    throw error;
  }
}
