import { z } from "zod";
import type { DropRule } from "../stats/regression.ts";
import { defineMetric, type MetricTraits } from "./define.ts";

export type RegressionTraits = MetricTraits & { dropRule: DropRule };

export const regressionSchema = z.strictObject({
  max_drop: z
    .number()
    .gt(0, "No number of cases can rule out every drop; leave max_drop out to fail on any significant one.")
    .max(0.5, "It is a drop in a score of 0..1, and at most 0.5: 0.02 is two points.")
    .optional()
    .describe("Passes only when the cases rule out a drop this large; 0.02 is two points."),
  alpha: z.number().gt(0).lt(0.5).default(0.05).describe("The chance of calling an unchanged subject a regression."),
});

/**
 * Fails the run if its scores have dropped from the baseline's by more than noise.
 * @example noRegression()
 */
export const noRegression = defineMetric({
  kind: "regression",
  summary: "The change in case scores from the baseline, paired by case. It always gates; see statistics.md.",
  params: regressionSchema,
  positional: ["max_drop"],
  traits: ({ alpha, max_drop }): RegressionTraits => ({ gates: true, dropRule: { alpha, maxDrop: max_drop } }),
  // One candidate's results cannot measure it, so the engine does, for all candidates together.
  start: () => ({ add() {}, finish: () => undefined }),
});
