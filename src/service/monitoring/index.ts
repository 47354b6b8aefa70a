import type { Feature } from "../feature.ts";
import { alertRoutes } from "./alert-routes.ts";
import { checkMonitor } from "./check.ts";
import { measureMonitors } from "./gauges.ts";
import { monitorRoutes } from "./monitor-routes.ts";
import { otlpRoute } from "./otlp-route.ts";
import { retention } from "./retention.ts";
import { clock, withBaselineGate } from "./schedule.ts";
import { scoring } from "./scoring.ts";
import { trafficRoute } from "./traffic-route.ts";
import { endpointOf, webhooks } from "./webhooks.ts";
import { trafficDataset, withUnmaskedResults } from "./window.ts";

export const monitoring: Feature = {
  routes: [trafficRoute, otlpRoute, ...alertRoutes, ...monitorRoutes],
  loops: [scoring, clock, webhooks, retention],
  measure: measureMonitors,
  datasetFor: trafficDataset,
  evaluationFor: withBaselineGate,
  planFor: withUnmaskedResults,
  checkUpload: async ({ config }, document) => checkMonitor(config, document),
};
