import { z } from "zod";
import { totalOverAnswers } from "./answers.ts";
import { defineMetric } from "./define.ts";

/**
 * What one answer of the subject costs on average, in euros.
 * @example eurPerCase(0.02)
 */
export const eurPerCase = defineMetric({
  kind: "eur_per_case",
  summary:
    'What one answer of the subject costs on average, in euros. Judges are not counted; with no price it is "unknown".',
  params: z.strictObject({}),
  positional: ["max"],
  traits: () => ({ scale: [0, Infinity], needs: { cost: true } }),
  start: () =>
    totalOverAnswers(
      "cost",
      ({ costEur }) => costEur,
      (total, answers) => ({ value: total / answers }),
    ),
});
