import { z } from "zod";
import { parseDuration } from "../util/duration.ts";

export const durationSchema = z
  .string()
  .refine((text) => parseDuration(text) !== undefined, "Write a duration, such as 30s, 12h or 7d.");

export const instantSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: "Write a day or a time with its zone, such as 2026-03-01 or 2026-03-01T06:00:00Z.",
});

const periodSchema = z
  .strictObject({ from: instantSchema, to: instantSchema.describe("The first moment that is left out.") })
  .refine(({ from, to }) => Date.parse(from) < Date.parse(to), "from must be before to.");

export const sourceSchema = z.string().regex(/^\P{Cc}{1,200}$/u, "A source is one line of at most 200 characters.");

const SHARE = "A share lies above 0 and at most at 1: write 5% as 0.05.";
const share = z.number().gt(0, SHARE).max(1, SHARE);
const RATE = "A rate lies from 0 to 1: write 5% as 0.05.";
const growth = z.number().positive().max(4).default(0.25);

export const monitorSchema = z.strictObject({
  traffic: sourceSchema.optional().describe("The source to watch. For a `traffic` subject, its `ref`."),
  sample_rate: z.number().min(0, RATE).max(1, RATE).default(1).describe("The share of traces that is kept and scored."),
  judge_budget: z
    .strictObject({ eur: z.number().nonnegative().default(5), calls: z.int().nonnegative().default(2000) })
    .prefault({})
    .describe("For each UTC day. Once either is spent, the checks that call a model are left out."),
  min_drop: share.default(0.05).describe("The least fall of a score's mean that matters."),
  min_change: z
    .strictObject({
      latency_ms: growth,
      cost_eur: growth,
      answer_length: growth,
      error_rate: share.default(0.02),
      tool_mix: share.default(0.1),
    })
    .prefault({})
    .describe("The least change that matters: of the baseline's mean, or of all samples for errors and tools."),
  ignore: z.array(z.string()).default([]).describe("Series that are not watched, such as `answer_length`."),
  baseline: periodSchema.optional().describe("Pins the baseline to the traffic of this period."),
  baseline_samples: z.int().min(30).default(2000).describe("How many samples make a baseline that is not pinned."),
  silent_after: z
    .union([z.literal("never"), durationSchema])
    .optional()
    .describe("How long the source may send nothing. By default that follows its volume."),
  trace_wait: durationSchema.default("6s").describe("How long a finished trace waits for late spans."),
  mask: z.boolean().default(true).describe("Mask personal data and secrets before traffic is stored."),
  mask_model: z
    .string()
    .min(1)
    .optional()
    .describe("A local token classifier, with which names are masked too. Defaults to that of a `pii` check."),
  retention: durationSchema.default("30d").describe("How long sampled traffic is kept."),
  schedule: z.string().min(1).optional().describe("When to run the evaluation's own dataset, in cron form."),
  timezone: z.string().min(1).default("UTC").describe("Of the schedule, such as Europe/Berlin."),
  subject_version: z.string().max(200).optional().describe("The version that the schedule runs."),
  webhooks: z.array(z.string()).optional().describe("Entries of `webhooks` in proofmark.yaml. Defaults to all."),
});

export type MonitorSettings = z.output<typeof monitorSchema>;
