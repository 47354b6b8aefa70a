import { type Command, Option } from "commander";
import { hc } from "hono/client";
import { z } from "zod";
import { ERROR_CODES, type ErrorCode } from "../core/error-codes/index.ts";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { httpFetch } from "../core/http/fetch.ts";
import { PROBLEM_TYPE } from "../core/model/api.ts";
import { errorSchema } from "../core/model/schemas/fields.ts";
import type { Remedy, WithRemedy } from "../core/remedy.ts";
import { parseExactly } from "../core/util/long-integers.ts";
import { redact, registerSecret } from "../core/util/redact.ts";
import type { Api } from "../service/http/app.ts";

export interface ServerFlags {
  server?: string;
  token?: string;
}

/** For a request that brings no signal of its own. */
const DEFAULT_TIMEOUT_MS = 60_000;

/** A proxy that answers with one of these statuses will do so again, so they are config errors. */
const PROXY_REFUSALS = new Map<number, ErrorCode>([
  [401, "unauthorized"],
  [403, "forbidden"],
  [413, "too_large"],
]);

const CLIENT_REMEDIES: Partial<Record<Remedy["action"], string>> = {
  set_subject_version: " With `proofmark gate`, pass --subject-version.",
  upload_definition: " `proofmark apply` does that.",
};

const problemSchema = z.object({ code: z.string(), detail: z.string(), remedy: errorSchema.shape.remedy });

export function withServerFlags(command: Command): Command {
  return command
    .addOption(new Option("--server <url>", "the service").env("PROOFMARK_SERVER"))
    .addOption(new Option("--token <token>", "from `proofmark token create`").env("PROOFMARK_TOKEN"));
}

/** A client of the service's API. */
export class Remote {
  readonly url: string;
  /** Hono's typed client. It does not encode a path's parameters, so the caller must. */
  readonly v1: ReturnType<typeof hc<Api>>["v1"];

  constructor({ server = "", token = "" }: ServerFlags) {
    const url = URL.parse(server);
    if (!url || !/^https?:$/.test(url.protocol)) {
      const hint = "Pass --server, such as http://127.0.0.1:8787, or set PROOFMARK_SERVER.";
      throw new ProofmarkError("invalid_flag", "The service's URL is missing or not HTTP", { hint });
    }
    if (!/^[\x21-\x7e]*$/.test(token.trim())) throw new ProofmarkError("unauthorized", "The token is not one word");
    registerSecret(token);
    this.url = `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, "")}`;
    const headers: Record<string, string> = token.trim() ? { authorization: `Bearer ${token.trim()}` } : {};
    this.v1 = hc<Api>(this.url, { headers, fetch: this.send.bind(this) }).v1;
  }

  /** The body of a successful answer. */
  async read<Body>(request: Promise<{ status: number; json(): Promise<Body> }>): Promise<Body> {
    const response = await request;
    if (response.status >= 300) throw this.unexpected(response.status);
    return response.json();
  }

  /** The error for an answer that the service would not give, such as a proxy's or another server's. */
  unexpected(status: number): ProofmarkError {
    const reason = `${this.url} answered ${status}, and not as Proofmark does`;
    const code = PROXY_REFUSALS.get(status);
    if (!code) return new ProofmarkError("server_unreachable", reason);
    return new ProofmarkError(code, reason, { hint: "Check --server, and any proxy in front of the service." });
  }

  /** Returns any answer in JSON, except a problem document, which is thrown as the error that it was in the service. */
  private async send(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
    let response: Response;
    try {
      response = await httpFetch(input, { ...init, signal: init.signal ?? AbortSignal.timeout(DEFAULT_TIMEOUT_MS) });
    } catch (error) {
      init.signal?.throwIfAborted();
      const reason = redact(`Cannot reach ${this.url}: ${messageOf(error)}`);
      throw Object.assign(new ProofmarkError("server_unreachable", reason), { cause: error });
    }
    let body: unknown;
    try {
      body = parseExactly(await response.text());
    } catch {
      throw this.unexpected(response.status);
    }
    if (response.headers.get("content-type")?.startsWith(PROBLEM_TYPE)) throw this.toError(body, response.status);
    // The usual `json()` would round the long integers in users' values.
    return Object.assign(response, { json: async () => body });
  }

  private toError(body: unknown, status: number): ProofmarkError {
    const problem = problemSchema.safeParse(body).data;
    if (!problem || !Object.hasOwn(ERROR_CODES, problem.code)) return this.unexpected(status);
    const { code, detail: message, remedy } = problem;
    if (code !== "unauthorized") return ProofmarkError.restore(withClientWording({ code, message, remedy }));
    const hint = "Set PROOFMARK_TOKEN, or pass --token.";
    return new ProofmarkError(code, `${this.url} wants a valid token`, { hint });
  }
}

/**
 * The service has put the remedy into the message already. It is dropped here, so that the flags of a local run are
 * not offered as well. Where a command of this client does the same as the API's remedy, that is added.
 */
export function withClientWording<Explained extends WithRemedy>(error: Explained): Explained {
  const addition = (error.remedy && CLIENT_REMEDIES[error.remedy.action]) ?? "";
  return { ...error, message: error.message + addition, remedy: undefined };
}
