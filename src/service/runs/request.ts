import { z } from "zod";
import { durationSchema, instantSchema } from "../../core/config/monitor-schema.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { MAX_TIMER_MS } from "../../core/util/duration.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import type { RunRow } from "../../storage/sql/tables/runs.ts";

/** The `trigger` of a run that a monitor's schedule started. */
export const SCHEDULE_TRIGGER = "schedule";

const fields = z.record(z.string(), z.unknown());

const draftSchema = z
  .strictObject({
    messages: z.array(fields).optional().describe("A prompt's messages."),
    template: z.string().optional().describe("A prompt as one template."),
    files: z.record(z.string(), z.string()).optional().describe("A skill's files: each path with its text."),
    model: z.string().optional(),
    params: fields.optional(),
    tools: z.array(fields).optional(),
  })
  .refine(
    ({ messages, template, files }) => [messages, template, files].filter((text) => text !== undefined).length === 1,
    "Give it one of messages, template and files.",
  )
  .describe("An unpublished prompt or skill, run in place of the subject.");

export const runRequestSchema = z
  .strictObject({
    subject_version: z.string().max(200).optional().describe("Fills {version} in the subject; with a draft, names it."),
    draft: draftSchema.optional(),
    version: z
      .int()
      .min(1)
      .max(1e9)
      .optional()
      .describe("Of the Definition. Defaults to the latest; only an admin may name an older one."),
    window: z
      .union([durationSchema, z.strictObject({ from: instantSchema, to: instantSchema.optional() })])
      .optional()
      .describe("The traffic that a `traffic` subject is gated on. Defaults to the last 24h."),
    without_baseline: z.boolean().optional().describe("For a run that is to become the baseline. It cannot pass."),
    timeout_ms: z
      .int()
      .min(1)
      .max(MAX_TIMER_MS - 60_000)
      .optional()
      .describe("From the request to the verdict. A gate's default is ten minutes; a background run has none."),
  })
  .meta({ id: "RunRequest" });

export type Draft = z.output<typeof draftSchema>;
export type RunRequest = z.output<typeof runRequestSchema>;

/** What was in force when a run was accepted. */
interface AcceptedWith {
  /** The hash of the baseline that the service held. */
  baseline?: string;
  /** Tells the Definition from one that has the same version number because the evaluation was deleted in between. */
  upload?: string;
}

/** A run's row in the service's database. Its `record` is what a local run keeps in run.json. */
export type ServiceRun = RunRow<RunRequest & AcceptedWith>;

/** The reason in a run's record until the run is decided, so that an undecided run reads as a failure. */
export function unfinishedError(): ProofmarkError {
  return new ProofmarkError("run_unfinished", "The run has not finished", { hint: "Ask again later." });
}

/** A version's number starts again at 1 when its evaluation is deleted, so the number alone does not identify it. */
export function isRunOf({ version, request, created_at }: ServiceRun, definition: StoredDefinition): boolean {
  if (version !== definition.version) return false;
  // Runs that an earlier release stored do not name their upload.
  return request.upload === undefined ? definition.created_at <= created_at : request.upload === uploadIdOf(definition);
}

export function uploadIdOf({ hash, created_at }: StoredDefinition): string {
  return `${hash}@${created_at}`;
}
