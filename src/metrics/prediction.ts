import { z } from "zod";
import { asText } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import { compilePlainPath } from "../core/sandbox/json-path.ts";
import { hashOf } from "../core/util/hash.ts";
import { findJson } from "../core/util/json.ts";
import { clip } from "../core/util/text.ts";
import type { MetricTraits } from "./define.ts";
import { traitsOfEvaluator } from "./of-evaluator.ts";

/** Where the classification metrics find the predicted label: by default, in the trimmed final text. */
export const predictionSchema = z
  .strictObject({
    path: z
      .string()
      .refine(compilePlainPath, "Write a path of names and indices, such as $.result.label.")
      .optional()
      .describe("A JSONPath to the label in a JSON answer, and in a JSON `expected`."),
    evaluator: z
      .string()
      .min(1)
      .optional()
      .describe("The name of an evaluator that gives a label, such as a classifier."),
  })
  .refine(({ path, evaluator }) => path === undefined || evaluator === undefined, "Give path or evaluator, not both.");

type Source = z.output<typeof predictionSchema>;
type ReadLabels = (result: CaseResult) => [expected: string, predicted: string] | undefined;

/** An answer with no label is a wrong prediction: leaving it out would flatter the subject. */
const NO_LABEL = "(none)";
const MAX_LABEL_LENGTH = 100;

export function predictionTraits({ evaluator }: Source): MetricTraits {
  return { ...(evaluator === undefined ? { scale: [0, 1] } : traitsOfEvaluator(evaluator)), readsText: true };
}

/** Gives `undefined` for a case with no `expected`, or one to which the evaluator gave no label. */
export function labelReader({ path, evaluator }: Source): ReadLabels {
  const select = path === undefined ? undefined : compilePlainPath(path);
  const within = (value: unknown): unknown => select?.(typeof value === "string" ? findJson(value)?.value : value)[0];
  return ({ expected, transcript, scores }) => {
    if (expected == null || !transcript) return undefined;
    const details = evaluator === undefined ? undefined : scores.find(({ name }) => name === evaluator)?.details;
    // An evaluator such as `choice` also says which of its labels the row expects.
    const wanted = toLabel(details?.expected ?? within(expected) ?? expected);
    if (!transcript.completed || transcript.error !== null) return [wanted, NO_LABEL];
    if (evaluator === undefined) return [wanted, toLabel(select ? within(transcript.finalText) : transcript.finalText)];
    return details?.label === undefined ? undefined : [wanted, toLabel(details.label)];
  };
}

/** A long answer is cut, and kept apart from others by its hash, so that no transcript stays in memory. */
function toLabel(value: unknown): string {
  const text = asText(value ?? "").trim() || NO_LABEL;
  return text.length <= MAX_LABEL_LENGTH ? text : Buffer.from(`${clip(text, 60)} ${hashOf(text)}`).toString();
}
