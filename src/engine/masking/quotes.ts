// A check may quote a piece of an answer, such as the match of a pattern. No later masking would recognise a piece
// of a secret, so the pieces are masked as soon as the checks have run.

import type { CaseResult } from "../../core/model/result.ts";
import { redactFragments, secretsIn } from "../../core/util/redact.ts";

/** Masks the pieces of secrets in what the checks wrote. `seen` is all that they could quote from. */
export function maskQuotes({ scores, error }: Pick<CaseResult, "scores" | "error">, seen: unknown): void {
  const secrets = secretsIn(seen);
  if (secrets.length === 0) return;
  const mask = (value: unknown): unknown => {
    if (typeof value === "string") return redactFragments(value, secrets);
    if (Array.isArray(value)) return value.map(mask);
    if (typeof value !== "object" || value === null || "toJSON" in value) return value;
    return maskFields(value);
  };
  const maskFields = (fields: object): Record<string, unknown> =>
    Object.fromEntries(Object.entries(fields).map(([key, part]) => [key, mask(part)]));
  if (error) error.message = redactFragments(error.message, secrets);
  for (const score of scores) {
    score.comment = redactFragments(score.comment, secrets);
    if (!score.details) continue;
    // A judge's label stays as it is: it comes from the suite's own list, and metrics count it.
    const { label } = score.details;
    score.details = { ...maskFields(score.details), ...(score.source === "JUDGE" && label ? { label } : {}) };
  }
}
