import { setImmediate as pause } from "node:timers/promises";
import { HOUR_MS, millisecondsOf, settingsOf } from "../../monitor/settings.ts";
import { deleteOldAlerts, forgetExamples } from "../../storage/sql/tables/alerts.ts";
import { listVersions } from "../../storage/sql/tables/definitions.ts";
import { deleteMonitor, monitoredNames } from "../../storage/sql/tables/monitors.ts";
import { deleteSomeObservations } from "../../storage/sql/tables/observations.ts";
import { deleteSomeSamples, intakeLock } from "../../storage/sql/tables/samples.ts";
import { deleteSomeTraces } from "../../storage/sql/tables/traces.ts";
import type { Loop, Service } from "../service.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";
import { monitorLock } from "./change.ts";
import { listWatches } from "./watches.ts";

/** How long a span can be late and still join its trace. */
const SPANS_KEPT_MS = HOUR_MS;

export const retention: Loop = {
  name: "traffic retention",
  everyMs: 60_000,
  topic: DEFINITIONS_TOPIC,
  async pass(service) {
    const { db, stopping } = service;
    const drain = async (deleteSome: () => Promise<boolean>): Promise<void> => {
      while (!stopping.aborted && (await deleteSome())) await pause();
    };
    const watches = await listWatches(service);
    for (const { name, settings } of watches) {
      const cutoff = Math.floor(Date.now() - millisecondsOf(settings.retention));
      await drain(() => deleteSomeSamples(db, name, cutoff));
      await drain(() => deleteSomeObservations(db, name, cutoff));
      await drain(() => deleteSomeTraces(db, name, Math.max(cutoff, Date.now() - SPANS_KEPT_MS)));
      await forgetExamples(db, name, cutoff);
    }
    await deleteOldAlerts(db, Date.now() - service.settings.retentionMs);
    for (const name of await monitoredNames(db)) {
      if (!watches.some((watch) => watch.name === name)) await forget(service, name);
    }
  },
};

/** An evaluation that is deleted, or no longer monitored, takes its traffic and alerts with it. */
function forget({ db, lock }: Service, name: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    await lock(tx, intakeLock(name));
    await lock(tx, monitorLock(name));
    const [latest] = await listVersions(tx, name, { limit: 1 });
    if (!latest || !settingsOf(name, latest.outline)) await deleteMonitor(tx, name);
  });
}
