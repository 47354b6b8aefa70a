import { send } from "#http";
import { messageOf } from "../errors.ts";
import { valueAt } from "../util/collections.ts";
import { systemCodeOf } from "../util/system-error.ts";
import { proxyFor } from "./proxy.ts";
import { readLimited } from "./read-limited.ts";
import type { HttpRequest, RawResponse, ResponseHeaders } from "./types.ts";

const DEFAULT_HEADERS = { accept: "*/*", "accept-encoding": "gzip, br", "user-agent": "proofmark" };

/**
 * `unreachable`: no connection was made, so the server saw no request. `untrusted`: the same, because of the server's
 * certificate, so a later attempt will fail too. `denied`: a proxy will not pass the request on. `broken`: the
 * connection failed before the response was complete.
 */
export type ConnectionFailure = "unreachable" | "untrusted" | "denied" | "broken";

/** The error codes of both runtimes, each with the one wording that we give it. The first match counts. */
const FAILURES: [codes: RegExp, kind: ConnectionFailure, message: string][] = [
  [/CERT|UNABLE_TO_VERIFY/, "untrusted", "its certificate is not trusted"],
  [/REFUSED|FailedToOpenSocket/i, "unreachable", "no connection: it was refused"],
  [/NOTFOUND|EAI_|^DNS/, "unreachable", "no connection: the host was not found"],
  [/UNREACH|EADDRNOTAVAIL/, "unreachable", "no connection: there is no route to the host"],
  [/PROXY/i, "unreachable", "no connection through the proxy"],
  [/TLS|SSL|EPROTO/i, "unreachable", "no connection: the TLS handshake failed"],
];

export class ConnectionError extends Error {
  readonly kind: ConnectionFailure;

  constructor(cause: unknown) {
    const [kind, message] = describeFailure(cause);
    super(message, { cause });
    this.kind = kind;
  }
}

function describeFailure(cause: unknown): [kind: ConnectionFailure, message: string] {
  const [code, status] = [systemCodeOf(cause), valueAt(cause, "status")];
  if (/PROXY/.test(code) && status === 407) return ["denied", "the proxy wants a valid user and password (HTTP 407)"];
  if (/PROXY/.test(code) && status === 403)
    return ["denied", "the request was forbidden at or behind the proxy (HTTP 403)"];
  const [, kind = "broken", message = "the connection broke"] = FAILURES.find(([codes]) => codes.test(code)) ?? [];
  return [kind, `${message} (${code || messageOf(cause)})`];
}

/**
 * Sends one request, and resolves once the response's headers have come. It honours `HTTP_PROXY`, `HTTPS_PROXY` and
 * `NO_PROXY`. It follows no redirect, since that would carry our secrets to a host that nobody chose.
 * It throws the signal's reason or a `ConnectionError`, and so does reading the body.
 */
export async function sendRequest(url: string | URL, request: HttpRequest): Promise<HttpResponse> {
  const target = typeof url === "string" ? new URL(url) : url;
  // The runtime says how long the body is, and a caller's word for it could only be wrong.
  const { "content-length": _length, "transfer-encoding": _framing, ...headers } = request.headers ?? {};
  const proxy = proxyFor(target);
  try {
    const response = await send(target, { ...request, headers: { ...DEFAULT_HEADERS, ...headers } }, proxy);
    if (proxy && target.protocol === "http:" && isProxyRefusal(response)) {
      response.discard();
      throw Object.assign(new Error("The proxy refused"), { code: "ERR_PROXY_REFUSED", status: response.status });
    }
    return new HttpResponse(response, request.signal);
  } catch (error) {
    throw failureOf(error, request.signal);
  }
}

/** Without a tunnel, a proxy's answer comes as if it were the server's. An API gives its own refusals in JSON. */
function isProxyRefusal({ status, headers }: RawResponse): boolean {
  return status === 407 || (status === 403 && !/json/i.test(headers.get("content-type") ?? ""));
}

/** Its body must be read or discarded, or its connection stays open. */
export class HttpResponse {
  readonly status: number;
  readonly ok: boolean;
  readonly headers: ResponseHeaders;

  constructor(
    private readonly raw: RawResponse,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.status = raw.status;
    this.ok = raw.status >= 200 && raw.status < 300;
    this.headers = raw.headers;
  }

  /** The body as it arrives. Leaving the loop early closes the connection. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    const encoding = this.headers.get("content-encoding");
    let readToEnd = false;
    try {
      if (encoding === null) yield* this.raw.chunks();
      else yield* (await import("./decompress.ts")).decompress(this.raw.chunks(), encoding);
      readToEnd = true;
    } catch (error) {
      throw failureOf(error, this.signal);
    } finally {
      if (!readToEnd) this.discard();
    }
    // A body of no stated length ends when its connection closes, so an abort can look like its end.
    this.signal?.throwIfAborted();
  }

  /** The first `maxBytes` of the body, and whether that was all of it. */
  async readText(maxBytes: number): Promise<{ text: string; complete: boolean }> {
    const length = this.headers.get("content-encoding") === null ? this.headers.get("content-length") : null;
    // Most responses state their length, and are read faster in one piece.
    const { bytes, complete } =
      length !== null && Number(length) <= maxBytes
        ? { bytes: await this.allBytes(), complete: true }
        : await readLimited(this.chunks(), maxBytes);
    return { text: new TextDecoder().decode(bytes), complete };
  }

  discard(): void {
    this.raw.discard();
  }

  private allBytes(): Promise<Uint8Array> {
    return this.raw.bytes().catch((error) => Promise.reject(failureOf(error, this.signal)));
  }
}

function failureOf(error: unknown, signal: AbortSignal | undefined): unknown {
  return signal?.aborted ? signal.reason : new ConnectionError(error);
}
