import { getAlert, listAlerts } from "../../../storage/sql/tables/alerts.ts";
import type { Pages } from "../../../web/site/site.ts";
import { getMonitor, listMonitors } from "../../monitoring/read.ts";
import type { Service } from "../../service.ts";
import { alertTitle, alertView, monitorsView, monitorView } from "./views.ts";

const ALERTS_SHOWN = 50;

export const MONITOR_PAGES: Pages<{ service: Service }> = {
  async "/monitors"(c, { service }) {
    const evaluation = c.req.query("name");
    if (evaluation === undefined) {
      const unresolved = await listAlerts(service.db, { status: "unresolved", limit: ALERTS_SHOWN });
      return { title: "Monitors", body: monitorsView(await listMonitors(service), unresolved) };
    }
    const alerts = await listAlerts(service.db, { evaluation, limit: ALERTS_SHOWN });
    return { title: evaluation, body: monitorView(await getMonitor(service, evaluation), alerts) };
  },

  async "/monitors/alerts/:id"(c, { service }) {
    const alert = await getAlert(service.db, c.req.param("id") ?? "");
    const monitor = (await listMonitors(service)).find(({ evaluation }) => evaluation === alert.evaluation);
    return {
      title: alertTitle(alert),
      body: alertView(
        alert,
        monitor?.series.find(({ name }) => name === alert.score),
      ),
    };
  },
};
