import { z } from "zod";
import { plural } from "../core/util/text.ts";
import { defineMetric } from "./define.ts";
import { evaluatorSchema, traitsOfEvaluator } from "./of-evaluator.ts";
import { percentileOf, percentSchema } from "./quantile.ts";

/**
 * A percentile of one evaluator's scores. A low one shows how bad the worst answers get.
 * @example percentile("tone", 10, { min: 0.5 })
 */
export const percentile = defineMetric({
  kind: "percentile",
  summary: "A percentile of one evaluator's scores, over every trial. A low one shows how bad the worst answers get.",
  params: z.strictObject({ evaluator: evaluatorSchema, p: percentSchema }),
  positional: ["evaluator", "p"],
  traits: ({ evaluator }) => traitsOfEvaluator(evaluator),
  start({ evaluator, p }) {
    const values: number[] = [];
    return {
      add({ status, scores }) {
        if (status === "errored") return;
        for (const { name, value } of scores) if (name === evaluator) values.push(Number(value));
      },
      finish() {
        if (values.length === 0) return undefined;
        return {
          value: percentileOf(values, p),
          comment: `p${p} of ${plural(values.length, "score")} of ${evaluator}`,
        };
      },
    };
  },
});
