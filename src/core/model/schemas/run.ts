import { z } from "zod";
import { comparisonSchema, earlyStopSchema, stabilitySchema } from "./comparison.ts";
import { errorSchema, numberOrUnknown, object, openEnum, strings } from "./fields.ts";
import { provenanceSchema } from "./provenance.ts";
import { scoreSchema } from "./score.ts";
import { spendSchema } from "./spend.ts";

/**
 * Why a run passed or failed. It decides the exit code.
 * - `regression`: the subject fell short of a check or a gate, whether or not there is a baseline.
 * - `config_error`: the set-up is wrong, and no retry can mend it.
 * - `harness_error`: something around the subject failed, such as a gateway or Proofmark itself. A retry may succeed.
 * - `inconclusive`: the evidence does not decide.
 */
export const classificationSchema = z.enum(["pass", "regression", "config_error", "harness_error", "inconclusive"]);

export const caseCountsSchema = object({ total: z.int(), passed: z.int(), failed: z.int(), errored: z.int() });

const reasonSchema = object({
  code: errorSchema.shape.code,
  /** Absent if the reason concerns the whole run. */
  candidate: z.string().optional(),
  message: errorSchema.shape.message,
  /** What the user can do about it, as data that each front end puts in its own words. */
  remedy: errorSchema.shape.remedy,
});

const gateSchema = object({
  name: z.string(),
  min: z.number().optional(),
  max: z.number().optional(),
  /** `set_aside` means that errors or missing data kept the gate from being decided. */
  outcome: z.enum(["met", "missed", "set_aside"]),
});

const spendOrNone = spendSchema.prefault({ calls: 0, cachedCalls: 0, inputTokens: 0, outputTokens: 0, eur: 0 });

const candidateSchema = object({
  name: z.string(),
  model: z.string().nullable().default(null),
  classification: classificationSchema,
  /** How many of its results have each status. Every trial counts. */
  cases: caseCountsSchema,
  /** `overall_score`, `pass_rate`, each evaluator's mean under its name, and each metric. */
  scores: z.array(scoreSchema).default([]),
  gates: z.array(gateSchema).default([]),
  /** The figures in the table that compares candidates. `null` means unknown. */
  summary: object({
    /** Where the model is hosted, and under whose law. */
    sovereignty: openEnum(["strict", "eu_hosted", "global", "unknown"]).default("unknown"),
    /** The judges' mean score, out of 10. */
    judge: numberOrUnknown,
    latencyP50Ms: numberOrUnknown,
    eurPerCase: numberOrUnknown,
  }).prefault({}),
  spend: object({ subject: spendOrNone, judge: spendOrNone, simulator: spendOrNone }).prefault({}),
  /** The scores of the cases with each tag. */
  tags: z
    .array(object({ tag: z.string(), cases: z.number(), overallScore: numberOrUnknown, passRate: numberOrUnknown }))
    .default([]),
  /** How it compares with the baseline, if there is one and this candidate is not it. */
  comparison: comparisonSchema.optional(),
  /** Present if cases have several trials. */
  stability: stabilitySchema.optional(),
});

const narrowingSchema = object({
  candidates: strings.optional(),
  cases: strings.optional(),
  tags: strings.optional(),
  /** The latest of the runs whose passed cases were left out. */
  failed: z.string().optional(),
});

export const runRecordSchema = object({
  format: z.literal(1),
  id: z.string(),
  suite: z.string(),
  verdict: z.enum(["pass", "fail"]),
  /** `pass`, or the kind of failure. It decides the exit code. */
  classification: classificationSchema,
  /** Why the run did not pass. */
  reasons: z.array(reasonSchema).default([]),
  candidates: z.array(candidateSchema),
  /** The candidate that the others are compared with. */
  baseline: z.string().optional(),
  /** The candidate whose overall score leads every other's by more than noise. It needs a `baseline`. */
  winner: z.string().optional(),
  /** Present if the run stopped as soon as its verdict was settled. */
  earlyStop: earlyStopSchema.optional(),
  /** Sentences on how the run went, none of which changes the verdict. */
  notes: strings.default([]),
  /** Present if the run left out cases or candidates. */
  narrowed: narrowingSchema.optional(),
  /** The Definition or eval file, relative to where the run was started. */
  file: z.string().optional(),
  startedAt: z.iso.datetime({ offset: true }).default(new Date(0).toISOString()),
  durationMs: z.number().default(0),
  provenance: provenanceSchema.prefault({}),
}).meta({ id: "RunRecord", description: "The run.json of a local run." });

/** `pass`, or the kind of failure. */
export type Classification = z.output<typeof classificationSchema>;
/** One reason why a run did not pass. */
export interface Reason extends z.output<typeof reasonSchema> {}
/** A bound on the candidate's score of the same name, and whether it held. */
export interface GateRecord extends z.output<typeof gateSchema> {}
/** How one candidate did in a run. */
export interface CandidateRecord extends z.output<typeof candidateSchema> {}
/** The filters that left cases or candidates out of a run. */
export interface Narrowing extends z.output<typeof narrowingSchema> {}
/** The verdict of a run and the figures behind it. This is the content of `run.json`. */
export interface RunRecord extends z.output<typeof runRecordSchema> {}
