import { z } from "zod";
import { pingDatabase } from "../../storage/sql/drivers/outage.ts";
import { apiRoute, createRouter, json, raw } from "./route.ts";

const healthy = { 200: json(z.object({ status: z.literal("ok") }), "All is well") };

/** What every process answers, workers too. */
export const healthRoutes = createRouter()
  .openapi(
    apiRoute("public", { method: "get", path: "/healthz", summary: "The process is alive", responses: healthy }),
    (c) => c.json({ status: "ok" as const }, 200),
  )
  .openapi(
    apiRoute("public", {
      method: "get",
      path: "/readyz",
      summary: "The process can take work: its database answers, and it is not stopping",
      responses: healthy,
    }),
    async (c) => {
      const { db, stopping } = c.var.service;
      stopping.throwIfAborted();
      await pingDatabase(db);
      return c.json({ status: "ok" as const }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/metrics",
      summary: "Prometheus metrics",
      responses: { 200: raw("The metrics of this process", "text/plain") },
    }),
    async (c) => {
      const { registry } = c.var.service.metrics;
      return c.body(await registry.metrics(), 200, { "content-type": registry.contentType });
    },
  );
