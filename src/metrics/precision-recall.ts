import { z } from "zod";
import { plural, quote } from "../core/util/text.ts";
import { ConfusionMatrix, type LabelCounts } from "./confusion.ts";
import { defineMetric, type Measure, type MetricDeclaration } from "./define.ts";
import { labelReader, predictionSchema, predictionTraits } from "./prediction.ts";

const params = predictionSchema
  .safeExtend({
    average: z
      .enum(["macro", "micro", "weighted"])
      .optional()
      .describe(
        "Labels count alike (macro, the default), by how often they are expected (weighted), or are pooled (micro).",
      ),
    label: z.string().min(1).optional().describe("Scores this one label in place of an average."),
  })
  .refine(({ average, label }) => average === undefined || label === undefined, "Give average or label, not both.");

type Ratio = (counts: LabelCounts) => number;

/** What precision, recall and F1 share: a ratio for each label, and scikit-learn's ways to average them. */
function perLabelMetric(ratio: Ratio): Pick<MetricDeclaration<typeof params>, "params" | "traits" | "start"> {
  return {
    params,
    traits: predictionTraits,
    start(options) {
      const labelsOf = labelReader(options);
      const confusion = new ConfusionMatrix();
      return {
        add(result) {
          const labels = result.status === "errored" ? undefined : labelsOf(result);
          if (labels) confusion.add(...labels);
        },
        // 0 of 0 counts as 0, as in scikit-learn.
        finish: () => measure(confusion, (counts) => ratio(counts) || 0, options),
      };
    },
  };
}

function measure(confusion: ConfusionMatrix, ratio: Ratio, options: z.output<typeof params>): Measure | undefined {
  const { label, average = "macro" } = options;
  const all = confusion
    .labels()
    .filter((each) => label === undefined || each === label)
    .map((each) => confusion.countsOf(each));
  if (all.length === 0) return undefined;
  const sum = (of: Ratio): number => all.reduce((total, counts) => total + of(counts), 0);
  const pooled = {
    correct: sum(({ correct }) => correct),
    expected: sum(({ expected }) => expected),
    predicted: sum(({ predicted }) => predicted),
  };
  const value = {
    macro: sum(ratio) / all.length,
    micro: ratio(pooled),
    weighted: sum((counts) => ratio(counts) * counts.expected) / pooled.expected,
  }[average];
  const comment = label === undefined ? `${average} average over ${plural(all.length, "label")}` : `of ${quote(label)}`;
  return { value, comment, details: confusion.details() };
}

/**
 * Of the answers that predict a label, the share that are right.
 * @example precision(0.9, { label: "spam" })
 */
export const precision = defineMetric({
  kind: "precision",
  summary: "Of the answers that predict a label, the share that are right; with the confusion matrix.",
  positional: ["min"],
  ...perLabelMetric(({ correct, predicted }) => correct / predicted),
});

/**
 * Of the cases that expect a label, the share that get it.
 * @example recall(0.9, { label: "spam" })
 */
export const recall = defineMetric({
  kind: "recall",
  summary: "Of the cases that expect a label, the share that get it; with the confusion matrix.",
  positional: ["min"],
  ...perLabelMetric(({ correct, expected }) => correct / expected),
});

/**
 * The harmonic mean of precision and recall, averaged over the labels.
 * @example f1(0.8)
 */
export const f1 = defineMetric({
  kind: "f1",
  summary: "The harmonic mean of a label's precision and recall; with the confusion matrix.",
  positional: ["min"],
  ...perLabelMetric(({ correct, expected, predicted }) => (2 * correct) / (expected + predicted)),
});
