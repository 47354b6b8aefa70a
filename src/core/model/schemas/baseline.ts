import { z } from "zod";
import { fraction, object, strings, stringsByName } from "./fields.ts";
import { judgedBySchema } from "./provenance.ts";

const caseScoresSchema = object({
  score: fraction,
  /** Each check's value. A trial that scored 0 as a whole counts as 0 for all of its checks. */
  checks: z.record(z.string(), fraction),
  /** The checks' weights that are not 1. */
  weights: z.record(z.string(), z.number().positive()).optional(),
  /** The hard checks that failed, and so kept the others from running. */
  stoppedBy: strings.optional(),
  /** Absent if there was only one trial. */
  trials: z.int().min(2).optional(),
  tags: strings.optional(),
  mustPass: z.literal(true).optional(),
  /** The row's hash, which shows whether the case was edited. */
  row: z.string(),
});

export const baselineLineSchema = object({ candidate: z.string(), id: z.string(), ...caseScoresSchema.shape });

/**
 * The lines in `cases` are checked one at a time, because a copy of them all would double the memory of a large file.
 */
export const baselineFileSchema = object({
  format: z.literal(1),
  suite: z.string(),
  /** The id of the run that was accepted. */
  run: z.string(),
  provenance: z.looseObject({
    hashVersion: z.number().optional(),
    evaluatorHashes: stringsByName.optional(),
    judgedBy: judgedBySchema.optional(),
  }),
  cases: z.custom<unknown[]>(Array.isArray),
});

/** One case as a comparison needs it, with its trials averaged. */
export interface CaseScores extends z.output<typeof caseScoresSchema> {}
export interface BaselineLine extends z.output<typeof baselineLineSchema> {}
export interface BaselineFile extends z.output<typeof baselineFileSchema> {}
