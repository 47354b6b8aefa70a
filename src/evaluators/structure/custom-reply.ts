import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { atLeast } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import type { Outcome } from "../define.ts";
import { showJson } from "./json-answer.ts";

/** Strict, since a key that we ignored, such as `pass` or `error`, could be the one that holds the verdict. */
const scoreSchema = z
  .strictObject({
    value: z.union([z.boolean(), z.number(), z.string()]).optional(),
    passed: z.boolean().nullish(),
    comment: z.string().nullish(),
    details: z.record(z.string(), z.unknown()).optional(),
    dataType: z.enum(["NUMERIC", "BOOLEAN", "CATEGORICAL"]).optional(),
    name: z.string().optional(),
    source: z.string().optional(),
  })
  .refine(({ value, passed }) => typeof value !== "boolean" || value === (passed ?? value), "value contradicts passed")
  .refine(({ value, dataType }) => typeof value !== "string" || dataType === "CATEGORICAL", "value is text")
  .refine(
    ({ value, passed }) => passed != null || typeof value === "number" || typeof value === "boolean",
    "it has neither a number nor a verdict",
  );

/** What your own check returns: pass or fail, a grade from 0 to 1, or either with a comment. */
export type CustomReply = boolean | number | z.input<typeof scoreSchema>;

/** Throws for a reply that is not a score, and adds `note` to that error's message. */
export function readReply(reply: unknown, note = ""): Outcome {
  const score = scoreSchema.safeParse(isRecord(reply) ? reply : { value: reply });
  if (!score.success) {
    const [issue] = score.error.issues;
    const why = isRecord(reply) ? ` (${[...(issue?.path ?? []), issue?.message].join(": ")})` : "";
    throw new ProofmarkError("custom_no_score", `The custom evaluator gave ${showJson(reply)}${why}.${note}`.trim());
  }
  const { value: given, dataType, details, comment } = score.data;
  const passed = score.data.passed ?? undefined;
  if (typeof given === "string") {
    return { value: passed === true, comment: comment ?? given, details: { ...details, label: given } };
  }
  const isBit = dataType === "BOOLEAN" && (given === 0 || given === 1);
  const value = isBit ? given === 1 : (given ?? passed === true);
  return {
    value,
    passed,
    comment: comment ?? `gave ${typeof value === "number" ? formatNumber(value) : value}`,
    details,
  };
}

/** A grade passes only if it reaches the pass mark, and the check did not itself say that it failed. */
export function withPassMark(outcome: Outcome, min: number | undefined): Outcome {
  if (min === undefined || typeof outcome.value === "boolean") return outcome;
  return { ...outcome, passed: outcome.passed !== false && atLeast(outcome.value, min) };
}
