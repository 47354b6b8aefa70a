import { ProofmarkError } from "../../core/errors.ts";
import { ConnectionError, type ConnectionFailure, type HttpResponse, sendRequest } from "../../core/http/client.ts";
import type { ResponseHeaders } from "../../core/http/types.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { steadyNow } from "../../core/util/real-time.ts";

export interface GatewayResponse {
  status: number;
  headers: ResponseHeaders;
  /** Parsed JSON, or the text when it is not JSON. */
  body: unknown;
  latencyMs: number;
}

export interface NoResponse {
  failure: ConnectionFailure | "timeout";
  detail: string;
}

const MIB = 2 ** 20;
const MAX_ERROR_BYTES = MIB;
/** Far more than any model writes in one reply. */
export const MAX_CHAT_BYTES = 32 * MIB;
/** Enough for a full batch of long vectors, written out as text. */
export const MAX_EMBEDDING_BYTES = 256 * MIB;

/** Gives one attempt its time limit, and names a connection's failure. It throws the signal's reason and our own errors. */
export async function attemptWithin<Result>(
  timeoutMs: number,
  signal: AbortSignal,
  send: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | NoResponse> {
  signal.throwIfAborted();
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal.addEventListener("abort", abort);
  try {
    return await send(attempt.signal);
  } catch (error) {
    signal.throwIfAborted();
    if (attempt.signal.aborted) return { failure: "timeout", detail: `no reply within ${timeoutMs / 1000} s` };
    if (error instanceof ProofmarkError) throw error;
    if (error instanceof BrokenReply) return { failure: "broken", detail: error.message };
    const { kind, message } = error instanceof ConnectionError ? error : new ConnectionError(error);
    return { failure: kind, detail: message };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

/** A reply that began well and cannot be read to its end. Its message says why. */
export class BrokenReply extends Error {}

/** A request with a JSON body. */
export interface JsonRequest {
  headers: Record<string, string>;
  body: object;
  signal: AbortSignal;
}

/** Sends the request, and resolves once the response's headers have come. */
export function sendJson(url: string, { headers, body, signal }: JsonRequest): Promise<HttpResponse> {
  const all = { "content-type": "application/json", accept: "application/json", ...headers };
  return sendRequest(url, { method: "POST", headers: all, body: toJson(body), signal, keepAlive: true });
}

/** Sends the request and reads the whole response. */
export async function postJson(url: string, request: JsonRequest, maxBytes: number): Promise<GatewayResponse> {
  const startedAt = steadyNow();
  const response = await sendJson(url, request);
  const text = await readBody(response, maxBytes, request.signal);
  const latencyMs = steadyNow() - startedAt;
  return { status: response.status, headers: response.headers, body: readJson(text, true)?.value ?? text, latencyMs };
}

/** The whole body of a reply, or as much of an error's as there is. */
export async function readBody(response: HttpResponse, maxBytes: number, signal: AbortSignal): Promise<string> {
  const { ok } = response;
  const { text, complete } = await response.readText(ok ? maxBytes : MAX_ERROR_BYTES).catch((error) => {
    // An error's status and headers are still worth having if its body breaks off.
    if (ok || signal.aborted) throw error;
    return { text: "its body broke off", complete: false };
  });
  if (ok && !complete) throw new BrokenReply(`the reply is over ${maxBytes / MIB} MiB`);
  return text;
}
