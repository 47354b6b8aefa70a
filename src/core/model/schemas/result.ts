import { z } from "zod";
import { errorSchema, fraction, object, openEnum, strings, stringsByName } from "./fields.ts";
import { type Score, scoreSchema } from "./score.ts";
import { spendSchema } from "./spend.ts";
import { transcriptSchema } from "./transcript.ts";

export const caseStatusSchema = z.enum(["passed", "failed", "errored"]);

/** Verdicts are computed from these scores, so a value outside 0..1 makes the result unreadable. */
const checkScoreSchema: z.ZodType<Score> = scoreSchema.extend({ value: fraction }).meta({ id: "CheckScore" });

const maskRecordSchema = object({
  salt: z.string(),
  /** A fingerprint for each mask in the result's JSON, in order. It is `null` where the text only looks like a mask. */
  secrets: z.array(z.string().nullable()),
});

export const caseResultSchema = object({
  /** The case's id. */
  id: z.string(),
  candidate: z.string(),
  /** Which repetition of the case this is, counted from 1. */
  trial: z.number(),
  status: caseStatusSchema,
  /** Between 0 and 1, or `null` if the case errored: an error is not a score. */
  score: fraction.nullable(),
  input: z.string().default(""),
  /** The conversation so far as text, if the row gives more than `input`, which is its last message from the user. */
  conversation: z
    .array(object({ role: openEnum(["system", "user", "assistant", "tool"]), content: z.string() }))
    .optional(),
  expected: z.unknown().optional(),
  tags: strings.optional(),
  /** The run fails unless this case passes. */
  mustPass: z.literal(true).optional(),
  /** A hash of the row without its recorded output, so that a baseline can tell that a case was edited. */
  rowHash: z.string().default(""),
  /** A hash of all that a live subject was given, so that a rescore can tell that the question has changed. */
  questionHash: z.string().optional(),
  /** `null` if the subject gave no answer. */
  transcript: transcriptSchema.nullable().default(null),
  /** What each check gave. */
  scores: z.array(checkScoreSchema).default([]),
  /** For each judge, by the name that the suite gives it, the model that its replies named. */
  judges: stringsByName.optional(),
  /** The model calls, by who made them. Absent if there were none. */
  spend: object({
    subject: spendSchema.optional(),
    judge: spendSchema.optional(),
    simulator: spendSchema.optional(),
  }).optional(),
  /** Why the case errored. */
  error: errorSchema.optional(),
  /** Present on a result that was read back with secrets still masked in it. */
  masked: maskRecordSchema.optional(),
}).meta({ id: "Case", description: "A line of a local run's cases.jsonl." });

/** What the masks in a stored result stand for. */
export interface MaskRecord extends z.output<typeof maskRecordSchema> {}

/** One trial of one case for one candidate, and one line of `cases.jsonl`. The verdict is computed from these alone. */
export interface CaseResult extends z.output<typeof caseResultSchema> {}
