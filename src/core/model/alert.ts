import { z } from "zod";
import { computed, object } from "./schemas/fields.ts";

export const ALERT_KINDS = [
  "quality_drop",
  "shift",
  "hard_failure",
  "silent_source",
  "judge_failing",
  "schedule_regression",
  "schedule_error",
] as const;

export const ALERT_STATUSES = ["open", "acknowledged", "resolved"] as const;

/** Samples bring their own times, and one far in the future must not make its alert unreadable. */
const time = z.string().meta({ format: "date-time" });

const exampleSchema = object({
  id: z.string().describe("The row's or trace's id."),
  time,
  value: z.number().nullable(),
  input: z.string(),
  output: z.string(),
  comment: z.string().describe("What the check found."),
  version: z.string().optional(),
});

const sliceSchema = object({
  by: z.enum(["version", "tag", "model"]),
  name: z.string(),
  mean: computed.describe("The mean of its samples since the change began."),
  share: computed.describe("How much of the change it accounts for."),
});

export const alertSchema = object({
  id: z.string(),
  evaluation: z.string(),
  kind: z.enum(ALERT_KINDS),
  score: z.string().nullable().describe("The series or check; null where the alert is about neither."),
  status: z.enum(ALERT_STATUSES),
  message: z.string(),
  before: z.number().nullable().describe("The baseline's mean."),
  after: z.number().nullable().describe("The mean from `began_at` to `opened_at`."),
  count: z.int().describe("The samples behind `after`, or the failures that it groups."),
  began_at: time.describe("An estimate of when the change began."),
  opened_at: time,
  acknowledged_at: time.nullable(),
  acknowledged_by: z.string().nullable(),
  resolved_at: time.nullable(),
  began_sample: z.int().describe("Counts the monitor's samples from 1."),
  opened_sample: z.int(),
  resolved_sample: z.int().nullable(),
  concentrated_in: sliceSchema.nullable(),
  examples: z.array(exampleSchema).describe("The worst first. They are deleted when their traffic expires."),
  run_id: z.string().nullable().describe("The scheduled run that raised it."),
}).meta({ id: "Alert" });

export type Alert = z.output<typeof alertSchema>;
export type AlertExample = Alert["examples"][number];
export type AlertSlice = z.output<typeof sliceSchema>;

export function iso(time: number): string {
  return new Date(time).toISOString();
}
