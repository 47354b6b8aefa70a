import { z } from "zod";
import { MAX_TIMER_MS } from "../../core/util/duration.ts";
import { capsFrom, MAX_CALLS, MAX_ROUNDS } from "../../explore/caps.ts";
import type { Caps, ExploreRequest } from "../../explore/exploration.ts";

const text = z
  .string()
  .min(1)
  .max(500)
  .regex(/^\P{Cc}*$/u, "Use one line of text.")
  .optional();

export const capsSchema = z.strictObject({
  max_rounds: z.int().min(1).max(MAX_ROUNDS).optional(),
  max_calls: z.int().min(1).max(MAX_CALLS).optional().describe("To the explorer, judge and subject together."),
  budget_eur: z.number().nonnegative().optional(),
  timeout_ms: z.int().min(1).max(MAX_TIMER_MS).optional(),
});

export const requestSchema = capsSchema
  .extend({
    intent: z.string().describe("What to check, in plain words."),
    subject: text.describe("`KIND:REF`."),
    from: text.describe("In place of `subject`: a stored Definition, for its subject."),
    context: z
      .array(z.strictObject({ name: z.string().max(200), text: z.string() }))
      .max(100)
      .default([]),
    subject_model: text.describe("With `subject`: the model that runs a prompt or skill."),
    candidate: text,
    subject_version: text,
    explorer_model: text,
    judge_model: text,
    name: text,
    probe: z.boolean().default(true),
    single_turn: z.boolean().default(false),
  })
  .refine(({ subject, from }) => (subject === undefined) !== (from === undefined), "Give either subject or from.")
  .refine(({ from, subject_model }) => !(from && subject_model), "subject_model goes with subject.");

export function toExploreRequest({ subject = "", from, ...body }: z.output<typeof requestSchema>): ExploreRequest {
  return {
    intent: body.intent,
    source: from === undefined ? { subject, model: body.subject_model } : { from },
    documents: body.context,
    candidate: body.candidate,
    probe: body.probe,
    subjectVersion: body.subject_version,
    explorerModel: body.explorer_model,
    judgeModel: body.judge_model,
    conversations: !body.single_turn,
  };
}

/** A cap that the body leaves out is that of `earlier`, or else the default. */
export function capsOf(body: z.output<typeof capsSchema>, earlier?: Caps): Caps {
  return capsFrom(
    { rounds: body.max_rounds, calls: body.max_calls, eur: body.budget_eur, ms: body.timeout_ms },
    earlier,
  );
}
