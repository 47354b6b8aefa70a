import { collectDefaultMetrics } from "prom-client";
import { z } from "zod";
import { promptly } from "../storage/sql/drivers/outage.ts";
import type { Feature } from "./feature.ts";
import { route } from "./http/route.ts";

const health = z.object({ status: z.literal("ok") });

/** What every process answers, workers too. */
export const operations: Feature = {
  measure: ({ metrics }) => collectDefaultMetrics({ register: metrics }),
  routes: [
    route({
      method: "get",
      path: "/healthz",
      role: "public",
      summary: "The process is alive",
      responses: { 200: health },
      handle: ({ c }) => c.json({ status: "ok" }),
    }),
    route({
      method: "get",
      path: "/readyz",
      role: "public",
      summary: "The process can take work: its database answers, and it is not stopping",
      responses: { 200: health },
      async handle({ c, service }) {
        service.stopping.throwIfAborted();
        await promptly(service.db.selectFrom("migrations").select("name").limit(1).execute());
        return c.json({ status: "ok" });
      },
    }),
    route({
      method: "get",
      path: "/metrics",
      role: "read",
      summary: "Prometheus metrics",
      responses: { 200: "text/plain" },
      handle: async ({ c, service: { metrics } }) =>
        c.body(await metrics.metrics(), 200, { "content-type": metrics.contentType }),
    }),
  ],
};
