import { messageOf } from "../../core/errors.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { Route } from "../routes.ts";

export interface Answered {
  status: number;
  headers: Headers;
  /** Parsed JSON, or the text when it is not JSON. */
  body: unknown;
  latencyMs: number;
}

export interface Unanswered {
  /** `unreachable`: no connection came about, so no request could have done better. `untrusted`: nor will a later one. */
  lost: "timeout" | "unreachable" | "untrusted" | "broken";
  detail: string;
}

/** One attempt at a request. It throws only the signal's reason. */
export type Transport = (path: string, body: object, signal: AbortSignal) => Promise<Answered | Unanswered>;

const UNREACHABLE = /REFUSED|NOTFOUND|EAI_AGAIN|UNREACH|FailedToOpenSocket|TLS|SSL/i;
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

const MIB = 2 ** 20;
const MAX_ERROR_BYTES = MIB;
const MAX_CHAT_BYTES = 32 * MIB;
/** A full batch of long vectors, written out as text. */
const MAX_EMBEDDING_BYTES = 256 * MIB;

export function openTransport({ baseUrl, key }: Route, timeoutMs: number): Transport {
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    "user-agent": "proofmark",
    ...(key && { authorization: `Bearer ${key}` }),
  };
  // A redirect would take the request to a host that nobody chose, and Bun's idle timeout would end a slow call
  // before ours does.
  const request = { method: "POST", headers, redirect: "manual", timeout: false } as const;

  return async (path, body, signal) => {
    signal.throwIfAborted();
    // Some gateways take their API version as a query.
    const url = baseUrl.replace(/\?|$/, `${path}$&`);
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener("abort", abort);
    const started = performance.now();
    try {
      const response = await fetch(url, { ...request, body: toJson(body), signal: attempt.signal });
      const { ok, status } = response;
      const limit = !ok ? MAX_ERROR_BYTES : path === "/embeddings" ? MAX_EMBEDDING_BYTES : MAX_CHAT_BYTES;
      const { text, whole } = await readText(response, limit).catch((error) => {
        // A refusal's status and headers hold even if its body breaks off.
        if (ok || attempt.signal.aborted) throw error;
        return { text: "its body broke off", whole: false };
      });
      if (ok && !whole) return { lost: "broken", detail: `the reply is over ${limit / MIB} MiB` };
      const latencyMs = performance.now() - started;
      return { status, headers: response.headers, body: readJson(text, true)?.value ?? text, latencyMs };
    } catch (error) {
      signal.throwIfAborted();
      if (attempt.signal.aborted) return { lost: "timeout", detail: `no reply within ${timeoutMs / 1000} s` };
      const code = String(Object(error).code ?? "");
      if (UNTRUSTED.test(code)) return { lost: "untrusted", detail: `its certificate is not trusted (${code})` };
      return UNREACHABLE.test(code)
        ? { lost: "unreachable", detail: `no connection (${code})` }
        : { lost: "broken", detail: `the connection broke (${code || messageOf(error)})` };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
}

/** Stops after `limit` bytes, so that a body without end cannot fill the memory. */
async function readText(response: Response, limit: number): Promise<{ text: string; whole: boolean }> {
  const { headers } = response;
  // Most replies state their length, and are read faster without a stream.
  const length = headers.has("content-encoding") ? null : headers.get("content-length");
  if (length !== null && Number(length) <= limit) return { text: await response.text(), whole: true };
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks, Math.min(size, limit))), whole: size <= limit };
}
