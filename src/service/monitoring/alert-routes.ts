import { setImmediate as pause } from "node:timers/promises";
import { z } from "zod";
import { ALERT_KINDS, ALERT_STATUSES, type Alert, alertSchema } from "../../core/model/alert.ts";
import { isFailing } from "../../monitor/alerts/explain.ts";
import { type Sample, toDatasetRow } from "../../monitor/ingest/sample.ts";
import type { Observation } from "../../monitor/score/observation.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { acknowledgeAlert, getAlert, listAlerts } from "../../storage/sql/tables/alerts.ts";
import { readObservations } from "../../storage/sql/tables/observations.ts";
import { samplesAt } from "../../storage/sql/tables/samples.ts";
import { exactJson } from "../http/body.ts";
import { page, pageQuery, pageSchema } from "../http/paging.ts";
import { route } from "../http/route.ts";

export const alertRoutes = [
  route({
    method: "get",
    path: "/v1/alerts",
    role: "read",
    summary: "List alerts, newest first",
    query: pageQuery.extend({
      evaluation: z.string().optional(),
      status: z.enum([...ALERT_STATUSES, "unresolved"]).optional(),
      kind: z.enum(ALERT_KINDS).optional(),
    }),
    responses: { 200: pageSchema("alerts", alertSchema) },
    async handle({ c, service, query: { limit, cursor, ...filter } }) {
      const found = await listAlerts(service.db, { ...filter, before: cursor, limit: limit + 1 });
      const { items, next } = page(found, limit, ({ id }) => id);
      return c.json({ alerts: items, next });
    },
  }),
  route({
    method: "get",
    path: "/v1/alerts/:id",
    role: "read",
    summary: "Get an alert",
    responses: { 200: alertSchema },
    handle: async ({ c, service, param }) => c.json(await getAlert(service.db, param("id"))),
  }),
  route({
    method: "post",
    path: "/v1/alerts/:id/acknowledge",
    role: "gate",
    summary: "Mark an open alert as seen; it still resolves by itself",
    responses: { 200: alertSchema },
    handle: async ({ c, service, caller, param }) =>
      c.json(await acknowledgeAlert(service.db, param("id"), caller.name)),
  }),
  route({
    method: "get",
    path: "/v1/alerts/:id/rows",
    role: "read",
    summary: "List the traffic that counts against an alert, oldest first, as dataset rows",
    query: pageQuery.extend({
      cursor: z.coerce.number().int().min(0).optional().describe("The `next` of the previous page."),
    }),
    responses: { 200: pageSchema("rows", z.record(z.string(), z.unknown())) },
    async handle({ c, service: { db }, param, query: { limit, cursor = 0 } }) {
      const alert = await getAlert(db, param("id"));
      const { items, next } = page(await failingAfter(db, alert, cursor, limit + 1), limit, ({ sample }) => sample);
      const samples = await samplesAt<Sample>(
        db,
        alert.evaluation,
        items.map(({ ref }) => ref),
      );
      return exactJson(c, { rows: [...samples.values()].map(toDatasetRow), next });
    },
  }),
];

async function failingAfter(
  db: Db,
  alert: Alert,
  cursor: number,
  limit: number,
): Promise<{ sample: number; ref: number }[]> {
  const found: { sample: number; ref: number }[] = [];
  if (alert.score === null || alert.run_id !== null) return found;
  const after = Math.max(cursor, alert.began_sample - 1);
  for await (const { first, batch } of readObservations<Observation>(db, alert.evaluation, { after })) {
    for (const [index, observation] of batch.entries()) {
      const sample = first + index;
      if (found.length === limit || sample > (alert.resolved_sample ?? Infinity)) return found;
      if (sample > after && isFailing(alert, observation)) found.push({ sample, ref: observation.ref });
    }
    await pause();
  }
  return found;
}
