import { Gauge } from "prom-client";
import { ALERT_KINDS } from "../../core/model/alert.ts";
import type { MonitorStatus, SeriesStatus } from "../../monitor/status.ts";
import { listAlerts } from "../../storage/sql/tables/alerts.ts";
import type { Service } from "../service.ts";
import { listMonitors } from "./status.ts";

type GaugeSpec<Subject> = [name: string, help: string, read: (subject: Subject) => number | null | undefined];

const MONITOR_GAUGES: GaugeSpec<MonitorStatus>[] = [
  ["samples", "Samples scored so far.", ({ samples }) => samples],
  ["waiting_samples", "Samples stored and not yet scored.", ({ waiting }) => waiting],
  ["judge_calls", "Model calls by checks today.", ({ judge_spend }) => judge_spend.calls],
  ["judge_eur", "What those calls cost.", ({ judge_spend }) => judge_spend.eur],
  [
    "last_heard_seconds",
    "When the source last sent anything.",
    ({ last_heard_at: at }) => (at ? Date.parse(at) / 1000 : null),
  ],
];

const SERIES_GAUGES: GaugeSpec<SeriesStatus>[] = [
  ["baseline", "A series' mean in the baseline.", ({ baseline }) => baseline?.mean],
  ["recent", "A series' mean over its latest samples.", ({ recent }) => recent],
  ["drifted", "1 while a series has an alert.", ({ state }) => Number(state === "drifted")],
];

const MAX_ALERTS = 10_000;

/** The values come from the database, so every process reports the same. They are absent while it is unavailable. */
export function registerMonitorGauges(service: Service): void {
  // One scrape collects all gauges at once, and they share one read.
  let reading: Promise<MonitorStatus[]> | undefined;
  const addGauge = (
    name: string,
    help: string,
    labelNames: string[],
    fill: (gauge: Gauge, monitors: MonitorStatus[]) => unknown,
  ): Gauge =>
    new Gauge({
      name,
      help,
      labelNames,
      registers: [service.metrics.registry],
      async collect() {
        reading ??= listMonitors(service).finally(() => {
          reading = undefined;
        });
        const monitors = await reading.catch(() => []);
        this.reset();
        await fill(this, monitors);
      },
    });
  const set = (gauge: Gauge, labels: Record<string, string>, value: number | null | undefined): void => {
    if (value != null) gauge.set(labels, value);
  };

  for (const [name, help, read] of MONITOR_GAUGES) {
    addGauge(`proofmark_monitor_${name}`, help, ["evaluation"], (gauge, monitors) => {
      for (const monitor of monitors) set(gauge, { evaluation: monitor.evaluation }, read(monitor));
    });
  }
  for (const [name, help, read] of SERIES_GAUGES) {
    addGauge(`proofmark_drift_${name}`, help, ["evaluation", "series"], (gauge, monitors) => {
      for (const { evaluation, series } of monitors) {
        for (const each of series) set(gauge, { evaluation, series: each.name }, read(each));
      }
    });
  }
  addGauge(
    "proofmark_alerts_open",
    "Alerts that are open or acknowledged.",
    ["evaluation", "kind"],
    async (gauge, monitors) => {
      const alerts = await listAlerts(service.db, { status: "unresolved", limit: MAX_ALERTS }).catch(() => undefined);
      if (!alerts) return;
      for (const { evaluation } of monitors) for (const kind of ALERT_KINDS) gauge.set({ evaluation, kind }, 0);
      for (const { evaluation, kind } of alerts) gauge.inc({ evaluation, kind });
    },
  );
}
