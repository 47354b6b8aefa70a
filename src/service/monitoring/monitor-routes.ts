import { z } from "zod";
import { instantSchema } from "../../core/config/monitor-schema.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { MINIMUM_SAMPLES } from "../../monitor/detect/detector.ts";
import { statusSchema } from "../../monitor/status.ts";
import { apiRoute, createRouter, json } from "../http/route.ts";
import { changeMonitor, observationsIn } from "./change-monitor.ts";
import { getMonitor, listMonitors } from "./status.ts";

const rebaselineSchema = z
  .strictObject({ from: instantSchema.optional(), to: instantSchema.optional().describe("Defaults to now.") })
  .refine(({ from, to }) => from !== undefined || to === undefined, "to needs a from.")
  .describe("The period to pin. Without one, the next samples are the baseline.");

export const monitorRoutes = createRouter()
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/monitors",
      summary: "List the monitors, each with its series",
      responses: { 200: json(z.object({ monitors: z.array(statusSchema) }), "All monitors") },
    }),
    async (c) => c.json({ monitors: await listMonitors(c.var.service) }, 200),
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/monitors/{name}",
      summary: "Get an evaluation's monitor",
      responses: { 200: json(statusSchema, "The monitor") },
    }),
    async (c) => c.json(await getMonitor(c.var.service, c.req.param("name")), 200),
  )
  .openapi(
    apiRoute("admin", {
      method: "post",
      path: "/v1/monitors/{name}/rebaseline",
      summary: "Give a monitor a new baseline, and resolve its drift alerts",
      request: { body: json(rebaselineSchema, "Optional") },
      responses: { 200: json(statusSchema, "The monitor") },
    }),
    async (c) => {
      const { service } = c.var;
      const { from, to } = c.req.valid("json");
      const name = c.req.param("name");
      await changeMonitor(service, await service.monitors.get(name), async ({ tx, monitor, now }) => {
        if (from === undefined) return monitor.rebaseline(now);
        const period = { from: Date.parse(from), to: to === undefined ? now : Date.parse(to) };
        const found = await monitor.rebaseline(now, period, observationsIn(tx, name, period));
        const canStillFill = period.to > now && period.to > period.from;
        if (found >= MINIMUM_SAMPLES || canStillFill) return found;
        const reason = `Too few samples in that period: ${found}, and the minimum is ${MINIMUM_SAMPLES}`;
        throw new ProofmarkError("too_few_samples", reason);
      });
      return c.json(await getMonitor(service, name), 200);
    },
  );
