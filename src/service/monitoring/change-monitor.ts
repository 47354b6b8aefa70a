import { ProofmarkError } from "../../core/errors.ts";
import { Monitor, type TrafficArchive } from "../../monitor/monitor.ts";
import type { Observation } from "../../monitor/score/observation.ts";
import type { Period } from "../../monitor/state.ts";
import { isMonitorState, type MonitorState, newState } from "../../monitor/state.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { getAlert, saveAlert } from "../../storage/sql/tables/alerts.ts";
import { addDelivery } from "../../storage/sql/tables/deliveries.ts";
import { findMonitor, type MonitorRow, saveMonitor } from "../../storage/sql/tables/monitors.ts";
import { readObservations } from "../../storage/sql/tables/observations.ts";
import { getIntake, samplesAt } from "../../storage/sql/tables/samples.ts";
import type { Service } from "../service.ts";
import { WEBHOOKS_TOPIC } from "../topics.ts";
import type { MonitoredEvaluation } from "./monitored.ts";

/** A stored monitor inside the transaction that changes it. */
export interface MonitorChange {
  tx: Db;
  monitor: Monitor;
  /** The position of the last sample that it has counted. */
  scored: number;
  now: number;
}

export const monitorLock = (evaluation: string): string => `monitor ${evaluation}`;

/**
 * Changes a monitor, its alerts and the webhook calls that they cause, in one transaction and one server at a time.
 * That is why each sample counts once and each alert opens once.
 */
export async function changeMonitor<Result>(
  service: Service,
  monitored: MonitoredEvaluation,
  change: (current: MonitorChange) => Promise<Result>,
): Promise<Result> {
  const { name, settings } = monitored;
  const checks = await service.monitors.findChecks(monitored);
  const webhooks = settings.webhooks ?? Object.keys(service.config.webhooks);
  const { result, events } = await service.db.transaction().execute(async (tx) => {
    await service.lock(tx, monitorLock(name));
    const row = await findMonitor(tx, name);
    const now = Date.now();
    const monitor = new Monitor(parseMonitorState(name, row), settings, checks);
    await monitor.applyBaselineSettings(now, (period) => observationsIn(tx, name, period));
    const { heard_at } = await getIntake(tx, name);
    if (heard_at !== undefined) monitor.noteTraffic(heard_at);
    monitor.tick(now);
    const current = { tx, monitor, now, scored: row?.scored ?? 0 };
    const result = await change(current);

    const events = monitor.alerts.takeEvents();
    for (const { type, alert } of events) {
      await saveAlert(tx, alert);
      if (type === "alert.updated") continue;
      const event = { type, timestamp: new Date(now).toISOString(), data: await getAlert(tx, alert.id) };
      for (const webhook of webhooks) await addDelivery(tx, webhook, event);
    }
    const changed = { evaluation: name, scored: current.scored, state: JSON.stringify(monitor.state) };
    if (changed.state !== row?.state || changed.scored !== row.scored) await saveMonitor(tx, changed);
    return { result, events: events.filter(({ type }) => type !== "alert.updated") };
  });
  for (const { type, alert } of events) service.log.info({ alert: alert.id, evaluation: name, kind: alert.kind }, type);
  if (events.length > 0) service.signals.publish(WEBHOOKS_TOPIC);
  return result;
}

export function parseMonitorState(evaluation: string, row: MonitorRow | undefined): MonitorState {
  const state: unknown = row ? JSON.parse(row.state) : newState(evaluation, Date.now());
  if (isMonitorState(state)) return state;
  throw new ProofmarkError("invalid_monitor_state", "The monitor was stored by a later release", {
    hint: "Upgrade Proofmark.",
  });
}

export async function* observationsIn(db: Db, evaluation: string, period: Period): AsyncIterable<Observation[]> {
  for await (const { batch } of readObservations<Observation>(db, evaluation, { period })) {
    yield batch.filter(({ time }) => time >= period.from && time < period.to);
  }
}

export function archiveOf(db: Db, evaluation: string): TrafficArchive {
  return {
    samples: (refs) => samplesAt(db, evaluation, refs),
    async latest(limit) {
      const batches: Observation[][] = [];
      let count = 0;
      for await (const { batch } of readObservations<Observation>(db, evaluation, { newestFirst: true })) {
        batches.push(batch);
        count += batch.length;
        if (count >= limit) break;
      }
      return batches.reverse().flat().slice(-limit);
    },
  };
}
