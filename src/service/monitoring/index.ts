import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { settingsOf } from "../../monitor/settings.ts";
import type { Feature } from "../feature.ts";
import { alertRoutes } from "./alert-routes.ts";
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
  async checkUpload({ config }, document) {
    const { metadata, spec } = Object(document);
    const settings = settingsOf(metadata.name, spec);
    if (!settings) return;
    if (settings.traffic === undefined && settings.schedule === undefined) {
      const details = { at: locate(spec, "monitor"), hint: "Give it traffic, a schedule, or both." };
      throw new ProofmarkError("invalid_monitor", "The monitor has nothing to watch", details);
    }
    for (const name of settings.webhooks ?? Object.keys(config.webhooks)) endpointOf(config, name);
  },
};
