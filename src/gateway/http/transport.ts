import { ConnectionError, type ConnectionFailure, sendRequest } from "../../core/http/client.ts";
import type { ResponseHeaders } from "../../core/http/types.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { Route } from "../routes.ts";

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

/** Makes one attempt at a request. It throws only the signal's reason. */
export type GatewayTransport = (
  path: string,
  body: object,
  signal: AbortSignal,
) => Promise<GatewayResponse | NoResponse>;

const MIB = 2 ** 20;
const MAX_ERROR_BYTES = MIB;
const MAX_CHAT_BYTES = 32 * MIB;
/** Enough for a full batch of long vectors, written out as text. */
const MAX_EMBEDDING_BYTES = 256 * MIB;

export function createTransport({ baseUrl, key }: Route, timeoutMs: number): GatewayTransport {
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    ...(key && { authorization: `Bearer ${key}` }),
  };

  return async (path, body, signal) => {
    signal.throwIfAborted();
    // The path goes before the query, in which some gateways take their API version.
    const url = baseUrl.replace(/\?|$/, `${path}$&`);
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener("abort", abort);
    const started = performance.now();
    try {
      const request = { method: "POST", headers, body: toJson(body), signal: attempt.signal, keepAlive: true };
      const response = await sendRequest(url, request);
      const { ok, status } = response;
      const limit = !ok ? MAX_ERROR_BYTES : path === "/embeddings" ? MAX_EMBEDDING_BYTES : MAX_CHAT_BYTES;
      const { text, complete } = await response.readText(limit).catch((error) => {
        // An error's status and headers are still worth having if its body breaks off.
        if (ok || attempt.signal.aborted) throw error;
        return { text: "its body broke off", complete: false };
      });
      if (ok && !complete) return { failure: "broken", detail: `the reply is over ${limit / MIB} MiB` };
      const latencyMs = performance.now() - started;
      return { status, headers: response.headers, body: readJson(text, true)?.value ?? text, latencyMs };
    } catch (error) {
      signal.throwIfAborted();
      if (attempt.signal.aborted) return { failure: "timeout", detail: `no reply within ${timeoutMs / 1000} s` };
      const { kind, message } = error instanceof ConnectionError ? error : new ConnectionError(error);
      return { failure: kind, detail: message };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
}
