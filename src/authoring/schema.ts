import { z } from "zod";
import { monitorSchema } from "../core/config/monitor-schema.ts";
import { unitInterval } from "../evaluators/entry.ts";
import { regressionSchema } from "../metrics/regression.ts";

const plainName = z.string().regex(/^\S[^\p{Cc}]*$/u, "A name is one line of text.");

const candidateSchema = z.union([
  plainName.describe("A model."),
  z.strictObject({
    name: plainName.optional().describe("Defaults to the model, ref and version."),
    model: z.string().min(1).optional(),
    ref: z.string().min(1).optional(),
    version: z.string().min(1).optional(),
    params: z.record(z.string(), z.unknown()).optional(),
  }),
]);

export type CandidateEntry = z.output<typeof candidateSchema>;

/** The subject, dataset, evaluators and metrics are left open here. Each is validated by the module of its kind. */
export const specSchema = z.strictObject({
  subject: z.unknown(),
  candidates: z.array(candidateSchema).min(1).optional().describe("The variants of the subject to compare."),
  baseline: z.string().optional().describe("The candidate in production now."),
  judge_model: z.string().min(1).optional(),
  trials: z.int().min(1).max(1000).default(1).describe("How often each case is run."),
  concurrency: z.int().min(1).max(1024).optional().describe("How many cases run at once. Defaults to 16."),
  dataset: z.unknown().optional(),
  evaluators: z.array(z.unknown()).nullish(),
  metrics: z.array(z.unknown()).nullish(),
  thresholds: z
    .strictObject({
      overall_score: unitInterval.optional().describe("The least mean of the cases' scores."),
      regression: regressionSchema.nullish().describe("Fails on a drop from the baseline; `{}` takes the defaults."),
    })
    .nullish(),
  monitor: monitorSchema.nullish(),
});

export const definitionSchema = z.strictObject({
  kind: z.literal("evaluation"),
  metadata: z.strictObject({
    name: plainName.max(200).describe("Names the suite in results."),
    description: z.string().optional(),
    authored_by: z.string().optional().describe("The person or coding agent that wrote it."),
    labels: z.record(z.string(), z.string()).optional(),
    origin: z.record(z.string(), z.unknown()).optional().describe("Where a generated Definition came from."),
  }),
  spec: specSchema,
});
