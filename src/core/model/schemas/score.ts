import { z } from "zod";
import { computed, object, openEnum, userObject } from "./fields.ts";

export type Interval = [low: number, high: number];

export const intervalSchema: z.ZodType<Interval> = z.tuple([computed, computed]);

export const scoreSchema = object({
  name: z.string(),
  /** A string only when `dataType` is CATEGORICAL. The values of evaluators and judges lie between 0 and 1. */
  value: z.union([computed, z.string()]),
  dataType: openEnum(["NUMERIC", "BOOLEAN", "CATEGORICAL"]).default("NUMERIC"),
  /**
   * What gave it: a check that asks a judge, any other check (EVALUATOR), or a metric. An ASSERTION comes from a
   * case's `assert` function in TypeScript, or is the failing `unfinished` score.
   */
  source: openEnum(["ASSERTION", "EVALUATOR", "JUDGE", "METRIC"]).default("EVALUATOR"),
  /** Why it got this value. */
  comment: z.string().default(""),
  /** The comment ends with a diff, whose lines start with "-", "+" or a space. */
  hasDiff: z.literal(true).optional(),
  /** The one turn of a conversation that it scores, counted from 0. Absent if it scores the whole case. */
  turn: z.number().optional(),
  /** Absent for a graded check with no pass mark, and for a metric that is only reported. */
  passed: z.boolean().optional(),
  /** The 95% confidence interval, which treats each case as one observation. */
  interval: intervalSchema.optional(),
  /** The name of the check that gave this score, if the score has another name. */
  evaluator: z.string().optional(),
  /** Its weight in the case's score. Absent when that is 1. */
  weight: z.number().nonnegative().optional(),
  /** It comes from a hard check. If it fails, the case scores 0 and the run fails. */
  failHard: z.literal(true).optional(),
  /** Facts for metrics and reports, such as a classifier's label or a confusion matrix. */
  details: userObject.optional(),
}).meta({ id: "Score" });

/** What every assertion, evaluator, judge and metric yields, and what every report reads. */
export interface Score extends z.output<typeof scoreSchema> {}
