import type { ZodError } from "zod";
import type { ErrorCode } from "../../core/error-codes/index.ts";
import { messageOf } from "../../core/errors.ts";
import { valueAt } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { type Fault, faultOfResponse } from "../http/faults.ts";
import type { GatewayResponse } from "../http/transport.ts";
import type { Provider } from "../providers/provider.ts";

/** A request that cannot be sent as the user wrote it. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code: ErrorCode = "parameter_refused",
  ) {
    super(message);
  }
}

/** The errors that the AI SDK throws before it sends anything, by their names. */
const UNSENT: [name: RegExp, code: ErrorCode][] = [
  [/^AI_Load(APIKey|Setting)Error$/, "no_gateway"],
  [/^AI_NoSuchModelError$/, "unknown_model"],
  [/^AI_InvalidArgumentError$/, "parameter_refused"],
  [/^AI_(UnsupportedFunctionality|InvalidPrompt|TooManyEmbeddingValuesForCall)Error$/, "request_rejected"],
];

/** The error response that an error of the AI SDK stands for, which may have come in the middle of a stream. */
export function responseInError(error: unknown): GatewayResponse | undefined {
  const [status, text] = [valueAt(error, "statusCode"), valueAt(error, "responseBody")];
  if (typeof status !== "number" || status < 300) return undefined;
  const headers = new Headers(valueAt(error, "responseHeaders") as Record<string, string> | undefined);
  const body =
    typeof text === "string" && text !== "" ? (readJson(text, true)?.value ?? text) : { error: labelled(error) };
  return { status, headers, body, latencyMs: 0 };
}

/** What an error means that comes with no response. */
export function faultOfError(error: unknown): Fault {
  const detail = misfitIn(error) ?? labelled(error).message;
  const code =
    error instanceof Refusal ? error.code : UNSENT.find(([name]) => name.test(String(valueAt(error, "name"))))?.[1];
  return code ? { code, detail } : { code: "gateway_error", detail, retry: "failed" };
}

/** The packages say only "Invalid JSON response" for a reply that is JSON of another shape. */
function misfitIn(error: unknown): string | undefined {
  const cause = valueAt(error, "cause", "cause");
  if (!Array.isArray(valueAt(cause, "issues"))) return undefined;
  const [issue] = (cause as ZodError).issues;
  return issue && `the reply is not in this API's format (${issue.path.join(".") || "body"}: ${issue.message})`;
}

/** The fault in a response, as for any gateway, unless one of the providers knows better. */
export function faultOfProvider(response: GatewayResponse, providers: Provider[]): Fault | undefined {
  const fault = faultOfResponse(response);
  if (!fault) return undefined;
  const body = toJson(response.body);
  const known = providers
    .flatMap(({ errors = [] }) => errors)
    .find(([status, pattern]) => status === response.status && pattern.test(body));
  if (known) return { code: known[2], detail: fault.detail };
  return { ...fault, waitMs: fault.waitMs ?? providers.map(({ waitMs }) => waitMs?.(body)).find(Boolean) };
}

/**
 * For a request with a `response_format` and no tools. A package gets JSON from some models by forcing a tool on them,
 * so a refusal of that tool is one of the format, and a judge can ask in plainer ways.
 */
export function blameFormat(fault: Fault): Fault {
  const isRefusal = fault.code === "request_rejected" || fault.code === "parameter_refused";
  if (!isRefusal || !/tool.?(choice|config|use)/i.test(fault.detail)) return fault;
  return { code: "parameter_refused", detail: `response_format is not supported for this model: ${fault.detail}` };
}

/** An error inside a stream may be a plain object, or the whole event that holds one. */
function labelled(thrown: unknown): { message: string; type: unknown; code: unknown } {
  const error = valueAt(thrown, "error") ?? thrown;
  const message = valueAt(error, "message");
  return {
    message: typeof message === "string" ? message : messageOf(error),
    type: valueAt(error, "type"),
    code: valueAt(error, "code"),
  };
}
