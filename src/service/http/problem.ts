import { STATUS_CODES } from "node:http";
import { z } from "zod";
import type { ErrorCode } from "../../core/error-codes/index.ts";
import { kindOfError, ProofmarkError } from "../../core/errors.ts";
import { PROBLEM_TYPE } from "../../core/model/api.ts";
import { errorSchema } from "../../core/model/schemas/fields.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import { isDatabaseOutage } from "../../storage/sql/drivers/outage.ts";
import { explainForApi } from "../remedies.ts";

/** A message can quote what was sent, which can be megabytes. */
const MAX_DETAIL_CHARACTERS = 2000;

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    code: z.string(),
    remedy: errorSchema.shape.remedy,
  })
  .meta({ id: "Problem", description: "RFC 9457, with a stable code from docs/errors.md." });

/** Every other config error is a 400, and every other harness error a 503. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  idempotency_key_reused: 409,
  too_large: 413,
  dataset_too_large: 413,
  overloaded: 429,
  internal_error: 500,
};

/** Of an unexpected error, the caller learns only that it happened. The log has the rest. */
export function toApiError(thrown: unknown): ProofmarkError {
  if (thrown instanceof ProofmarkError) return thrown;
  return isDatabaseOutage(thrown)
    ? new ProofmarkError("database_unavailable", "The database is unavailable")
    : new ProofmarkError("internal_error", "The service failed unexpectedly");
}

export function httpStatusOf({ code }: ProofmarkError): number {
  return STATUSES[code] ?? (kindOfError(code).classification === "config_error" ? 400 : 503);
}

export function problemResponse(error: ProofmarkError): Response {
  const status = httpStatusOf(error);
  const headers = {
    "content-type": PROBLEM_TYPE,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...((status === 429 || status === 503) && { "retry-after": "2" }),
  };
  const body: z.output<typeof problemSchema> = {
    type: "about:blank",
    title: String(STATUS_CODES[status]),
    status,
    detail: clip(redact(explainForApi(error)), MAX_DETAIL_CHARACTERS),
    code: error.code,
    remedy: error.remedy,
  };
  return Response.json(body, { status, headers });
}
