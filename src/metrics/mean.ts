import { z } from "zod";
import { CaseMean } from "./case-mean.ts";
import { defineMetric } from "./define.ts";
import { evaluatorSchema, traitsOfEvaluator } from "./of-evaluator.ts";

/**
 * The mean of one evaluator's scores.
 * @example mean("tone", 0.7)
 */
export const mean = defineMetric({
  kind: "mean",
  summary: "The mean of one evaluator's scores, each case's trials averaged first.",
  params: z.strictObject({ evaluator: evaluatorSchema }),
  positional: ["evaluator", "min"],
  traits: ({ evaluator }) => traitsOfEvaluator(evaluator),
  start({ evaluator }, { repeats }) {
    const byCase = new CaseMean(repeats);
    return {
      add({ id, status, scores }) {
        if (status === "errored") return byCase.add(id, null);
        for (const { name, value } of scores) if (name === evaluator) byCase.add(id, Number(value));
      },
      finish: () => byCase.finish(),
    };
  },
});
