import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { MAX_TIMER_MS } from "../../core/util/duration.ts";
import { capsFrom, MAX_CALLS, MAX_ROUNDS } from "../../explore/allowance.ts";
import type { Caps, ExploreRequest } from "../../explore/exploration.ts";
import { newExploration } from "../../explore/explore.ts";
import { setUp } from "../../explore/set-up.ts";
import type { Db } from "../../storage/sql/schema.ts";
import {
  countRunningExplorations,
  getExploration,
  insertExploration,
  updateExploration,
} from "../../storage/sql/tables/explorations.ts";
import { type Route, route } from "../http/route.ts";
import type { Service } from "../service.ts";
import { laneTopic } from "../topics.ts";
import { CONCURRENCY, columnsOf, explorationIn, locate, stopExploration } from "./job.ts";

const text = z
  .string()
  .min(1)
  .max(500)
  .regex(/^\P{Cc}*$/u, "Use one line of text.")
  .optional();

const capsSchema = z.strictObject({
  max_rounds: z.int().min(1).max(MAX_ROUNDS).optional(),
  max_calls: z.int().min(1).max(MAX_CALLS).optional().describe("To the explorer, judge and subject together."),
  budget_eur: z.number().nonnegative().optional(),
  timeout_ms: z.int().min(1).max(MAX_TIMER_MS).optional(),
});

const requestSchema = capsSchema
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

const accepted = { 202: z.object({ id: z.string() }) };

function briefOf({ subject = "", from, ...body }: z.output<typeof requestSchema>): ExploreRequest {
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

function capsOf(body: z.output<typeof capsSchema>, earlier?: Caps): Caps {
  return capsFrom(
    { rounds: body.max_rounds, calls: body.max_calls, eur: body.budget_eur, ms: body.timeout_ms },
    earlier,
  );
}

/** Stores a sitting and its job together, so that one which was accepted takes place. */
async function enqueue(service: Service, id: string, sitting: number, store: (tx: Db) => Promise<void>): Promise<void> {
  await service.db.transaction().execute(async (tx) => {
    if ((await countRunningExplorations(tx)) >= service.settings.maxQueue) {
      throw new ProofmarkError("overloaded", `The queue is at its limit of ${service.settings.maxQueue}`);
    }
    await store(tx);
    await service.queue.add(tx, [{ lane: "background", kind: "explore", key: id, data: sitting }]);
  });
  service.signals.publish(laneTopic("background"));
}

const conflict = (state: string): ProofmarkError =>
  new ProofmarkError("conflict", `The exploration is ${state}`, { hint: "" });

export const startRoutes: Route[] = [
  route({
    method: "post",
    path: "/v1/explorations",
    role: "admin",
    summary: "Explore a subject in the background, from an intent in plain words",
    body: requestSchema,
    responses: accepted,
    async handle({ c, service, caller, body }) {
      const brief = briefOf(body);
      const exploration = newExploration(brief, capsOf(body), body.name);
      await setUp(exploration, await locate(service, brief), CONCURRENCY);
      const { id, name } = exploration;
      const row = { id, name, sitting: 1, created_at: Date.now(), created_by: caller.name, ...columnsOf(exploration) };
      await enqueue(service, id, row.sitting, (tx) => insertExploration(tx, row));
      c.header("location", `/v1/explorations/${id}`);
      return c.json({ id }, 202);
    },
  }),
  route({
    method: "post",
    path: "/v1/explorations/:id/resume",
    role: "admin",
    summary: "Go on with an exploration that has ended, under the same or larger caps",
    body: capsSchema,
    responses: accepted,
    async handle({ c, service, param, body }) {
      const row = await getExploration(service.db, param("id"));
      const stored = explorationIn(row);
      const columns = columnsOf({
        ...stored,
        caps: capsOf(body, stored.caps),
        status: "running",
        stoppedBy: undefined,
      });
      const sitting = row.sitting + 1;
      await enqueue(service, row.id, sitting, async (tx) => {
        if (row.status === "running" || !(await updateExploration(tx, row, { ...columns, sitting })))
          throw conflict("running");
      });
      return c.json({ id: row.id }, 202);
    },
  }),
  route({
    method: "post",
    path: "/v1/explorations/:id/cancel",
    role: "admin",
    summary: "Stop an exploration at its next step; it can be resumed",
    responses: accepted,
    async handle({ c, service, caller, param }) {
      const row = await getExploration(service.db, param("id"));
      const reason = new ProofmarkError("interrupted", `The exploration was cancelled by ${caller.name}`, { hint: "" });
      if (row.status !== "running" || !(await stopExploration(service, row, reason))) throw conflict("not running");
      return c.json({ id: row.id }, 202);
    },
  }),
];
