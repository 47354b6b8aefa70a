import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { ALERT_KINDS, ALERT_STATUSES, type Alert, alertSchema } from "../../core/model/alert.ts";
import { object } from "../../core/model/schemas/fields.ts";
import { isFailing } from "../../monitor/alerts/explain.ts";
import { type TrafficSample, toDatasetRow } from "../../monitor/ingest/sample.ts";
import type { Observation } from "../../monitor/score/observation.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { acknowledgeAlert, getAlert, listAlerts } from "../../storage/sql/tables/alerts.ts";
import { readObservations } from "../../storage/sql/tables/observations.ts";
import { samplesAt } from "../../storage/sql/tables/samples.ts";
import { exactJson } from "../http/body.ts";
import { pageQuery, pageSchema, toPage } from "../http/paging.ts";
import { apiRoute, createRouter, json } from "../http/route.ts";

const alertsQuery = pageQuery.extend({
  evaluation: z.string().optional(),
  status: z.enum([...ALERT_STATUSES, "unresolved"]).optional(),
  kind: z.enum(ALERT_KINDS).optional(),
});

/** A monitor can count more samples than the 32 bits of other numbered cursors hold. */
const rowsQuery = pageQuery.extend({
  cursor: z.coerce.number().int().min(0).optional().describe("The `next` of the previous page."),
});

const rowSchema = object({ id: z.string() });

export const alertRoutes = createRouter()
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/alerts",
      summary: "List alerts, newest first",
      request: { query: alertsQuery },
      responses: { 200: json(pageSchema({ alerts: z.array(alertSchema) }), "A page of alerts") },
    }),
    async (c) => {
      const { limit, cursor, ...filter } = c.req.valid("query");
      const found = await listAlerts(c.var.service.db, { ...filter, before: cursor, limit: limit + 1 });
      const { items, next } = toPage(found, limit, ({ id }) => id);
      return c.json({ alerts: items, next }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/alerts/{id}",
      summary: "Get an alert",
      responses: { 200: json(alertSchema, "The alert") },
    }),
    async (c) => c.json(await getAlert(c.var.service.db, c.req.param("id")), 200),
  )
  .openapi(
    apiRoute("gate", {
      method: "post",
      path: "/v1/alerts/{id}/acknowledge",
      summary: "Mark an open alert as seen; it still resolves by itself",
      responses: { 200: json(alertSchema, "The alert") },
    }),
    async (c) => c.json(await acknowledgeAlert(c.var.service.db, c.req.param("id"), c.var.caller.name), 200),
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/alerts/{id}/rows",
      summary: "List the traffic that counts against an alert, oldest first, as dataset rows",
      request: { query: rowsQuery },
      responses: { 200: json(pageSchema({ rows: z.array(rowSchema) }), "A page of rows") },
    }),
    async (c) => {
      const { db } = c.var.service;
      const { limit, cursor = 0 } = c.req.valid("query");
      const alert = await getAlert(db, c.req.param("id"));
      const found = await findFailingSamples(db, alert, cursor, limit + 1);
      const { items, next } = toPage(found, limit, ({ sample }) => sample);
      const positions = items.map(({ ref }) => ref);
      const samples = await samplesAt<TrafficSample>(db, alert.evaluation, positions);
      return exactJson(c, { rows: [...samples.values()].map(toDatasetRow), next }, 200);
    },
  );

/** Each one's number in the monitor's count, and in `ref` its position in the stored traffic. */
async function findFailingSamples(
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
    await nextTurn();
  }
  return found;
}
