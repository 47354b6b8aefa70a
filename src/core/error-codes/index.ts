import { CALL_ERRORS } from "./calls.ts";
import { EVALUATION_ERRORS } from "./evaluation.ts";
import { RUN_ERRORS } from "./runs.ts";
import { SERVICE_ERRORS } from "./service.ts";

/** Merges two tables. It does not compile if both declare the same code. */
function merge<First, Second>(first: First, second: Second & { [Code in keyof First]?: never }): First & Second {
  return { ...first, ...second };
}

/** Codes are stable: scripts match on them. docs/errors.md is generated from this table. */
export const ERROR_CODES = merge(merge(EVALUATION_ERRORS, CALL_ERRORS), merge(RUN_ERRORS, SERVICE_ERRORS));

export type ErrorCode = keyof typeof ERROR_CODES;
