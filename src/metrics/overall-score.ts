import { z } from "zod";
import { CaseMean } from "./case-mean.ts";
import { defineMetric } from "./define.ts";

/**
 * The mean of the cases' weighted scores.
 * @example overallScore(0.8)
 */
export const overallScore = defineMetric({
  kind: "overall_score",
  summary: "The mean of the cases' weighted scores, each case's trials averaged first.",
  params: z.strictObject({}),
  positional: ["min"],
  traits: () => ({ scale: [0, 1], covers: "all", readsGrades: true }),
  start(_params, { repeats }) {
    const mean = new CaseMean(repeats);
    return { add: ({ id, score }) => mean.add(id, score), finish: () => mean.finish() };
  },
});
