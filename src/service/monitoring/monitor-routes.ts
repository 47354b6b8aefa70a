import { z } from "zod";
import { instantSchema } from "../../authoring/monitor-schema.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { MINIMUM_SAMPLES } from "../../monitor/detect/detector.ts";
import { statusSchema } from "../../monitor/status.ts";
import { route } from "../http/route.ts";
import { changeMonitor, recordedIn } from "./change.ts";
import { getMonitor, listMonitors } from "./read.ts";
import { getWatch } from "./watches.ts";

const rebaselineSchema = z
  .strictObject({ from: instantSchema.optional(), to: instantSchema.optional().describe("Defaults to now.") })
  .refine(({ from, to }) => from !== undefined || to === undefined, "to needs a from.")
  .describe("The period to pin. Without one, the next samples are the baseline.");

export const monitorRoutes = [
  route({
    method: "get",
    path: "/v1/monitors",
    role: "read",
    summary: "List the monitors, each with its series",
    responses: { 200: z.object({ monitors: z.array(statusSchema) }) },
    handle: async ({ c, service }) => c.json({ monitors: await listMonitors(service) }),
  }),
  route({
    method: "get",
    path: "/v1/monitors/:name",
    role: "read",
    summary: "Get an evaluation's monitor",
    responses: { 200: statusSchema },
    handle: async ({ c, service, param }) => c.json(await getMonitor(service, param("name"))),
  }),
  route({
    method: "post",
    path: "/v1/monitors/:name/rebaseline",
    role: "admin",
    summary: "Give a monitor a new baseline, and resolve its drift alerts",
    body: rebaselineSchema,
    responses: { 200: statusSchema },
    async handle({ c, service, param, body: { from, to } }) {
      const watch = await getWatch(service, param("name"));
      await changeMonitor(service, watch, async ({ tx, monitor, now }) => {
        if (from === undefined) return monitor.rebaseline(now);
        const period = { from: Date.parse(from), to: to === undefined ? now : Date.parse(to) };
        const found = await monitor.rebaseline(now, period, recordedIn(tx, watch.name, period));
        if (found < MINIMUM_SAMPLES && (period.to <= now || period.to <= period.from)) {
          throw new ProofmarkError(
            "too_few_samples",
            `Too few samples in that period: ${found}, and the minimum is ${MINIMUM_SAMPLES}`,
          );
        }
        return found;
      });
      return c.json(await getMonitor(service, watch.name));
    },
  }),
];
