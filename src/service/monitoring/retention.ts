import { setImmediate as nextTurn } from "node:timers/promises";
import { HOUR_MS, millisecondsOf, monitorSettingsOf } from "../../monitor/settings.ts";
import { deleteOldAlerts, forgetExamples } from "../../storage/sql/tables/alerts.ts";
import { listVersions } from "../../storage/sql/tables/definitions.ts";
import { deleteMonitor, monitoredNames } from "../../storage/sql/tables/monitors.ts";
import { deleteSomeObservations } from "../../storage/sql/tables/observations.ts";
import { deleteSomeSamples, intakeLock } from "../../storage/sql/tables/samples.ts";
import { deleteSomeTraces } from "../../storage/sql/tables/traces.ts";
import type { Loop, Service } from "../service.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";
import { monitorLock } from "./change-monitor.ts";

/** How long a span can be late and still join its trace. */
const SPANS_KEPT_MS = HOUR_MS;

/** Deletes traffic that is older than its monitor keeps it, and all that is left of monitors that are gone. */
export function trafficRetentionLoop(service: Service): Loop {
  return {
    name: "traffic retention",
    everyMs: 60_000,
    topic: DEFINITIONS_TOPIC,
    async pass() {
      const { db, stopping } = service;
      const deleteAll = async (deleteSome: () => Promise<boolean>): Promise<void> => {
        while (!stopping.aborted && (await deleteSome())) await nextTurn();
      };
      const monitors = await service.monitors.list();
      for (const { name, settings } of monitors) {
        const cutoff = Math.floor(Date.now() - millisecondsOf(settings.retention));
        await deleteAll(() => deleteSomeSamples(db, name, cutoff));
        await deleteAll(() => deleteSomeObservations(db, name, cutoff));
        await deleteAll(() => deleteSomeTraces(db, name, Math.max(cutoff, Date.now() - SPANS_KEPT_MS)));
        await forgetExamples(db, name, cutoff);
      }
      await deleteOldAlerts(db, Date.now() - service.settings.retentionMs);
      for (const name of await monitoredNames(db)) {
        if (!monitors.some((monitored) => monitored.name === name)) await deleteIfUnmonitored(service, name);
      }
    },
  };
}

/** An evaluation that is deleted, or no longer monitored, takes its traffic and alerts with it. */
function deleteIfUnmonitored({ db, lock }: Service, name: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    await lock(tx, intakeLock(name));
    await lock(tx, monitorLock(name));
    const [latest] = await listVersions(tx, name, { limit: 1 });
    if (!latest || !monitorSettingsOf(name, latest.outline)) await deleteMonitor(tx, name);
  });
}
