import { type Command, Option } from "commander";
import { ERROR_CODES, type ErrorCode } from "../core/error-codes/index.ts";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { parseExactly, toJson } from "../core/util/long-integers.ts";
import { redact, registerSecret } from "../core/util/redact.ts";

export interface ServerFlags {
  server?: string;
  token?: string;
}

export interface Reply {
  status: number;
  body: unknown;
}

interface Sending {
  /** A form is sent as it is, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** Without one, the service has a minute to answer. */
  signal?: AbortSignal;
}

/** A proxy that answers one of these will do so again. */
const REFUSALS = new Map<number, ErrorCode>([
  [401, "unauthorized"],
  [403, "forbidden"],
  [413, "too_large"],
]);

export function withServerFlags(command: Command): Command {
  return command
    .addOption(new Option("--server <url>", "the service").env("PROOFMARK_SERVER"))
    .addOption(new Option("--token <token>", "from `proofmark token create`").env("PROOFMARK_TOKEN"));
}

/** A client of the service's API. */
export class Remote {
  readonly url: string;
  private readonly authorization: Record<string, string>;

  constructor({ server = "", token = "" }: ServerFlags) {
    const url = URL.parse(server);
    if (!url || !/^https?:$/.test(url.protocol)) {
      const hint = "Pass --server, such as http://127.0.0.1:8787, or set PROOFMARK_SERVER.";
      throw new ProofmarkError("invalid_flag", "The service's URL is missing or not HTTP", { hint });
    }
    if (!/^[\x21-\x7e]*$/.test(token.trim())) throw new ProofmarkError("unauthorized", "The token is not one word");
    registerSecret(token);
    this.url = `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, "")}`;
    this.authorization = token.trim() ? { authorization: `Bearer ${token.trim()}` } : {};
  }

  /** The body of a successful answer. */
  async json<Body>(method: string, path: string, body?: unknown): Promise<Body> {
    const reply = await this.send(method, path, { body });
    if (reply.status >= 300) throw this.unexpected(reply.status);
    return reply.body as Body;
  }

  /** Any answer in JSON but a problem, which is thrown as the error that it was in the service. */
  async send(method: string, path: string, { body, headers, signal }: Sending = {}): Promise<Reply> {
    const isJson = body !== undefined && !(body instanceof FormData);
    let response: Response;
    let text: string;
    try {
      response = await fetch(`${this.url}${path}`, {
        method,
        headers: { ...this.authorization, ...(isJson && { "content-type": "application/json" }), ...headers },
        body: isJson ? toJson(body) : (body as FormData | undefined),
        // A redirect can turn a POST into a GET of something that answers 200.
        redirect: "manual",
        signal: signal ?? AbortSignal.timeout(60_000),
        // Bun otherwise gives up on a silent connection after five minutes, and a gate can take longer.
        timeout: false,
      });
      text = await response.text();
    } catch (error) {
      signal?.throwIfAborted();
      const reason = redact(`Cannot reach ${this.url}: ${messageOf(error)}`);
      throw Object.assign(new ProofmarkError("server_unreachable", reason), { cause: error });
    }
    const { status } = response;
    let parsed: unknown;
    try {
      parsed = status === 204 ? null : parseExactly(text);
    } catch {
      throw this.unexpected(status);
    }
    if (!response.headers.get("content-type")?.startsWith("application/problem+json")) return { status, body: parsed };
    const { code, detail } = Object(parsed);
    if (!Object.hasOwn(ERROR_CODES, code)) throw this.unexpected(status);
    if (code === "unauthorized") {
      throw new ProofmarkError(code, `${this.url} wants a valid token`, {
        hint: "Set PROOFMARK_TOKEN, or pass --token.",
      });
    }
    throw ProofmarkError.restore({ code, message: String(detail) });
  }

  unexpected(status: number): ProofmarkError {
    const reason = `${this.url} answered ${status}, and not as Proofmark does`;
    const code = REFUSALS.get(status);
    if (!code) return new ProofmarkError("server_unreachable", reason);
    return new ProofmarkError(code, reason, { hint: "Check --server, and any proxy in front of the service." });
  }
}

export function evaluationPath(name: string): string {
  return `/v1/evaluations/${encodeURIComponent(name)}`;
}
