import { z } from "zod";
import type { MetricTraits } from "./define.ts";

export const evaluatorSchema = z.string().min(1).describe("The name of the evaluator whose scores are read.");

/** The traits of a metric that is computed from one evaluator. A gate on it covers that evaluator's failures. */
export function traitsOfEvaluator(evaluator: string): MetricTraits {
  return { scale: [0, 1], covers: ({ name }) => name === evaluator, readsGrades: true, needs: { evaluator } };
}
