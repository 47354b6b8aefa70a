import { type ProofmarkError, storeError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";

export type Grading = Pick<CaseResult, "status" | "score" | "scores" | "error">;

export function errored(error: ProofmarkError, scores: Score[] = []): Grading {
  return { status: "errored", score: null, scores, error: storeError(error) };
}
