import type { CaseResult } from "./schemas/result.ts";

export type { CaseResult, MaskRecord } from "./schemas/result.ts";

/** Identifies one result within a run. */
export type ResultKey = Pick<CaseResult, "id" | "candidate" | "trial">;

/** Enough of a result to list it and to put it in order. */
export type ResultSummary = ResultKey & Pick<CaseResult, "status">;

export function keyOf({ id, candidate, trial }: ResultKey): string {
  return `${trial}\0${candidate}\0${id}`;
}
