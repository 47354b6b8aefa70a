import { z } from "zod";
import { computed, object, strings } from "./fields.ts";
import { intervalSchema } from "./score.ts";

const caseListSchema = object({
  count: z.number(),
  /** In sorted order. A stored run keeps only the first hundred. */
  ids: strings,
});

const leftOutSchema = object({
  added: caseListSchema,
  removed: caseListSchema,
  edited: caseListSchema,
  errored: caseListSchema,
  /** Evaluators that are new or gone, or whose rubric, judge or parameters changed. */
  evaluators: strings,
});

const differenceSchema = object({
  /** How many cases both sides scored. */
  paired: z.number(),
  before: computed,
  after: computed,
  difference: computed,
  interval: intervalSchema,
  /** The two-sided p-value. */
  pValue: computed,
});

export const comparisonSchema = object({
  /** The candidate that gave the `before` scores. */
  baseline: z.string(),
  ...differenceSchema.shape,
  /** `pValue`, corrected for the other comparisons that were made with this one. */
  adjustedPValue: computed,
  /** The cases that score lower than before. */
  broke: caseListSchema,
  /** The cases that score higher than before. */
  fixed: caseListSchema,
  leftOut: leftOutSchema,
});

export const stabilitySchema = object({
  /** The cases that passed in some trials and failed in others. */
  flaky: caseListSchema,
  /** The cases that failed in every trial. */
  steadyFailures: caseListSchema,
});

export const earlyStopSchema = object({
  /** How many results the run has. */
  ran: z.number(),
  /** How many results the whole run would have had. */
  of: z.number(),
  /** An upper bound on the chance that the whole run would have had another verdict. */
  risk: computed,
});

/** How many cases of some kind there are, and which. */
export interface CaseList extends z.output<typeof caseListSchema> {}
/** What a comparison leaves out, because the two sides did not measure the same thing. */
export interface LeftOut extends z.output<typeof leftOutSchema> {}
/** Two means over the same cases. */
export interface Difference extends z.output<typeof differenceSchema> {}
/** One candidate's case scores against another's, paired by case id. */
export interface Comparison extends z.output<typeof comparisonSchema> {}
/** How consistent the cases were over several trials. */
export interface Stability extends z.output<typeof stabilitySchema> {}
