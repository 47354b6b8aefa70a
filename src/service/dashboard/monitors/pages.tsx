import { Hono } from "hono";
import { getAlert, listAlerts } from "../../../storage/sql/tables/alerts.ts";
import { getMonitor, listMonitors } from "../../monitoring/status.ts";
import type { Service } from "../../service.ts";
import { AlertDetail, alertTitle, MonitorDetail, MonitorOverview } from "./components.tsx";

const ALERTS_SHOWN = 50;

export function monitorPages(service: Service): Hono {
  return new Hono()
    .get("/monitors", async (c) => {
      const evaluation = c.req.query("name");
      if (evaluation === undefined) {
        const openAlerts = await listAlerts(service.db, { status: "unresolved", limit: ALERTS_SHOWN });
        return c.render(<MonitorOverview monitors={await listMonitors(service)} openAlerts={openAlerts} />, {
          title: "Monitors",
        });
      }
      const alerts = await listAlerts(service.db, { evaluation, limit: ALERTS_SHOWN });
      return c.render(<MonitorDetail monitor={await getMonitor(service, evaluation)} alerts={alerts} />, {
        title: evaluation,
      });
    })
    .get("/monitors/alerts/:id", async (c) => {
      const alert = await getAlert(service.db, c.req.param("id"));
      const monitor = (await listMonitors(service)).find(({ evaluation }) => evaluation === alert.evaluation);
      const series = monitor?.series.find(({ name }) => name === alert.score);
      return c.render(<AlertDetail alert={alert} series={series} />, { title: alertTitle(alert) });
    });
}
