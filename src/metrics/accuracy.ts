import { CaseMean } from "./case-mean.ts";
import { ConfusionMatrix } from "./confusion.ts";
import { defineMetric } from "./define.ts";
import { labelReader, predictionSchema, predictionTraits } from "./prediction.ts";

/**
 * The share of cases whose predicted label is the case's `expected`.
 * @example accuracy(0.9)
 */
export const accuracy = defineMetric({
  kind: "accuracy",
  summary: "The share of cases whose predicted label is the row's `expected`, with the confusion matrix.",
  params: predictionSchema,
  positional: ["min"],
  traits: predictionTraits,
  start(params, { repeats }) {
    const labelsOf = labelReader(params);
    const confusion = new ConfusionMatrix();
    const byCase = new CaseMean(repeats);
    return {
      add(result) {
        if (result.status === "errored") return byCase.add(result.id, null);
        const labels = labelsOf(result);
        if (!labels) return;
        confusion.add(...labels);
        byCase.add(result.id, Number(labels[0] === labels[1]));
      },
      finish() {
        const measure = byCase.finish();
        return measure && { ...measure, details: { ...measure.details, ...confusion.details() } };
      },
    };
  },
});
