import { Gauge } from "prom-client";
import { ALERT_KINDS } from "../../core/model/alert.ts";
import type { MonitorStatus, SeriesStatus } from "../../monitor/status.ts";
import { listAlerts } from "../../storage/sql/tables/alerts.ts";
import type { Service } from "../service.ts";
import { listMonitors } from "./read.ts";

type Reading<Subject> = [name: string, help: string, read: (subject: Subject) => number | null | undefined];

const OF_MONITOR: Reading<MonitorStatus>[] = [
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

const OF_SERIES: Reading<SeriesStatus>[] = [
  ["baseline", "A series' mean in the baseline.", ({ baseline }) => baseline?.mean],
  ["recent", "A series' mean over its latest samples.", ({ recent }) => recent],
  ["drifted", "1 while a series has an alert.", ({ state }) => Number(state === "drifted")],
];

const MAX_ALERTS = 10_000;

/** All are read from the database, so every process gives the same, and none while it is unavailable. */
export function measureMonitors(service: Service): void {
  // One scrape collects all gauges at once, and they share one read.
  let reading: Promise<MonitorStatus[]> | undefined;
  const gauge = (
    name: string,
    help: string,
    labelNames: string[],
    fill: (own: Gauge, monitors: MonitorStatus[]) => unknown,
  ): Gauge =>
    new Gauge({
      name,
      help,
      labelNames,
      registers: [service.metrics],
      async collect() {
        reading ??= listMonitors(service).finally(() => {
          reading = undefined;
        });
        const monitors = await reading.catch(() => []);
        this.reset();
        await fill(this, monitors);
      },
    });
  const set = (own: Gauge, labels: Record<string, string>, value: number | null | undefined): void => {
    if (value != null) own.set(labels, value);
  };

  for (const [name, help, read] of OF_MONITOR) {
    gauge(`proofmark_monitor_${name}`, help, ["evaluation"], (own, monitors) => {
      for (const monitor of monitors) set(own, { evaluation: monitor.evaluation }, read(monitor));
    });
  }
  for (const [name, help, read] of OF_SERIES) {
    gauge(`proofmark_drift_${name}`, help, ["evaluation", "series"], (own, monitors) => {
      for (const { evaluation, series } of monitors) {
        for (const each of series) set(own, { evaluation, series: each.name }, read(each));
      }
    });
  }
  gauge(
    "proofmark_alerts_open",
    "Alerts that are open or acknowledged.",
    ["evaluation", "kind"],
    async (own, monitors) => {
      const alerts = await listAlerts(service.db, { status: "unresolved", limit: MAX_ALERTS }).catch(() => undefined);
      if (!alerts) return;
      for (const { evaluation } of monitors) for (const kind of ALERT_KINDS) own.set({ evaluation, kind }, 0);
      for (const { evaluation, kind } of alerts) own.inc({ evaluation, kind });
    },
  );
}
