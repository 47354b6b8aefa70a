import { isRecord } from "../../core/config/validate.ts";
import type { ErrorCode } from "../../core/error-codes/index.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { requestedWait } from "../../core/http/retry-after.ts";
import type { ResponseHeaders } from "../../core/http/types.ts";
import { parseDuration } from "../../core/util/duration.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import { addressOf, type Route } from "../routes.ts";
import { errorIn, errorMessageOf, isWebPage } from "./error-body.ts";
import type { GatewayResponse, NoResponse } from "./transport.ts";

/** Why an attempt gave no usable reply. */
export interface Fault {
  /** What the call fails with, if this attempt is its last. */
  code: ErrorCode;
  detail: string;
  /** How to count a retry. Absent when another attempt would fail in the same way. */
  retry?: "throttled" | "failed";
  /** The wait that the gateway asked for. */
  waitMs?: number;
}

/** `detail` holds the gateway's own words, for callers that can correct their request and try again. */
export class GatewayError extends ProofmarkError {
  readonly detail: string;

  constructor({ code, detail }: Fault, route: Route) {
    const shown = clip(
      redact(detail)
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim(),
      400,
    );
    const keyHint = route.key
      ? `Check the key in ${route.keyVariable ?? "apiKey"}, and that it may use this model.`
      : NO_KEY_HINT;
    const hint = code === "bad_key" ? keyHint : undefined;
    super(code, `The call to "${route.model}" at ${addressOf(route)} failed: ${shown}`, { hint });
    this.detail = redact(detail);
  }
}

const NO_KEY_HINT = "No key was sent: set the one that belongs to this URL, or its api_key_env in proofmark.yaml.";

const OUT_OF_MONEY = anyOf(
  /insufficient_quota|budget_exceeded|credit_balance|credit balance is too low|(spend|usage)_limit_exceeded/,
  // Gemini, for a model that the account's plan does not include.
  /quota exceeded for metric: \S+ limit: 0,/,
);
const BAD_KEY = /invalid.api.key|incorrect api key|api key not valid/i;
const MODERATED = /flagged|moderation|content.(filter|policy)|guardrail/i;
const NO_SUCH_MODEL =
  /model.not.found|(invalid|unknown|no such|not a valid).model\b|\bmodel\W+(\S+ )?(is |was )?(not found|does not exist)/i;
/** A request field that the gateway will refuse in every request. Some gateways say so with a 404 or a 500. */
const FIELD_REFUSED = anyOf(
  /extra_forbidden|extra inputs are not permitted|extraneous key|UnsupportedParams/,
  /(unsupported|unknown|unrecognized).(param|value|field|request argument)|unknown name .{1,80}cannot find field/,
  /(argument|parameter|property)\b.{0,60}\b(not supported|unsupported)|does not support (param|tools)/,
  // DeepInfra, with a 405.
  /response format is not supported for model/,
  /no endpoints found that (support tool|can handle the requested parameters)|requires --(jinja|enable-auto-tool)/,
);
/**
 * Fields whose value is the same in every request, so that one refusal means that all will be refused. Only a 4xx is
 * matched this loosely.
 */
const FIELD = /\b(temperature|top_p|seed|response_format|reasoning_effort|\w+_penalty|max_(completion_)?tokens)\b/
  .source;
const VALUE_REFUSED = anyOf(
  new RegExp(`${FIELD}.{0,60}(support|deprecated|allowed|available|must|only|should be)`),
  new RegExp(`invalid (value for |type for |schema for )?['"]?${FIELD}`),
);
/** One request that is too long for the model or the rate limit. OpenAI says so with a 429, llama.cpp with a 500. */
const TOO_LONG = anyOf(
  /too large to process|request too large for|prompt is too long/,
  /context.?(length|window|size).?exceeded|maximum context length|exceeds the (available )?context/,
);
/** The types that an error inside a 200 has when the request is at fault. */
const INVALID_REQUEST = /invalid_request_error|BadRequestError|content_policy_violation/i;
/** Worth a retry, like a 5xx: timeouts, conflicts, locks, a failed dependency, and a proxy that is full or gave up. */
const TRANSIENT_STATUSES = [408, 409, 421, 423, 424, 425, 498, 499];
/** A rate limit admits requests again long before it is fully reset, so we wait at most this long. */
const MAX_RESET_MS = 60_000;

const SERVER_FAILED = { code: "gateway_error", retry: "failed" } as const;

export function faultOfNoResponse({ failure, detail }: NoResponse): Fault {
  if (failure === "untrusted") return { code: "bad_gateway_url", detail };
  if (failure === "denied") return { code: "proxy_refused", detail };
  return { code: failure === "timeout" ? "gateway_timeout" : "gateway_error", detail, retry: "failed" };
}

/** The fault that a response reports, by its status or inside a 200. */
export function faultOfResponse({ status, headers, body }: GatewayResponse): Fault | undefined {
  const error = errorIn(body);
  if (!error && status < 300) return undefined;
  if (status >= 300 && status < 400) {
    const target = headers.get("location")?.split("?")[0];
    return { code: "bad_gateway_url", detail: `HTTP ${status}, a redirect${target ? ` to ${target}` : ""}` };
  }
  const message = errorMessageOf(error || body);
  const detail = `HTTP ${status}, ${message || "no body"}`;
  // These come from something on the way that no variable names. The API would not answer with a page.
  if (status === 407 || (status === 403 && isWebPage(body))) return { code: "proxy_refused", detail };
  const code = isRecord(error) ? error.code : undefined;
  const innerStatus = typeof code !== "object" && /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined;
  const waitMs = requestedWait(headers) ?? (status === 429 ? untilReset(headers) : undefined);
  // A web page's text is not classified. A web host that cannot find a "deployment" does not mean a model.
  const fault = {
    ...classify(status < 300 ? innerStatus : status, isWebPage(body) ? "" : message, waitMs),
    detail,
    waitMs,
  };
  const advice = headers.get("x-should-retry");
  if (advice === "false") return { ...fault, retry: undefined };
  return advice === "true" && fault.code === "request_rejected" ? { ...fault, ...SERVER_FAILED } : fault;
}

/** `status` is absent for an error inside a 200 that names none. */
function classify(status: number | undefined, detail: string, waitMs?: number): Pick<Fault, "code" | "retry"> {
  if (OUT_OF_MONEY.test(detail) || (status === 402 && waitMs === undefined)) return { code: "quota_spent" };
  if (TOO_LONG.test(detail) || exceedsWholeLimit(detail)) return { code: "request_rejected" };
  if (status === 429 || status === 402) return { code: "gateway_throttled", retry: "throttled" };
  if (status === 403 && MODERATED.test(detail)) return { code: "request_rejected" };
  if (status === 401 || status === 403) return { code: "bad_key" };
  if (FIELD_REFUSED.test(detail)) return { code: "parameter_refused" };
  if (status === 501) return { code: "request_rejected" };
  if (status !== undefined && (status >= 500 || TRANSIENT_STATUSES.includes(status))) return SERVER_FAILED;
  if (BAD_KEY.test(detail)) return { code: "bad_key" };
  const isMissing = status === 404 || status === 410;
  if (NO_SUCH_MODEL.test(detail) || (isMissing && /model|endpoints|deployment/i.test(detail))) {
    return { code: "unknown_model" };
  }
  if (isMissing || status === 405) return { code: "bad_gateway_url" };
  if (status === undefined && !INVALID_REQUEST.test(detail)) return SERVER_FAILED;
  return { code: VALUE_REFUSED.test(detail) ? "parameter_refused" : "request_rejected" };
}

/** A request for more than a rate limit ever allows is refused however long it waits. */
function exceedsWholeLimit(detail: string): boolean {
  const [, limit, requested] = /\blimit:? (\d+),.{0,40}\brequested:? ~?(\d+)/i.exec(detail) ?? [];
  return Number(requested) > Number(limit);
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

/**
 * How long until the exhausted rate limits are reset. Scaleway and OpenAI also send reset times for limits that were
 * not reached.
 */
function untilReset(headers: ResponseHeaders): number | undefined {
  const waits = ["requests", "tokens"]
    .filter((limit) => headers.get(`x-ratelimit-remaining-${limit}`) === "0")
    .flatMap((limit) => parseDuration(headers.get(`x-ratelimit-reset-${limit}`) ?? "") ?? []);
  return waits.length > 0 ? Math.min(MAX_RESET_MS, Math.max(...waits)) : undefined;
}
