import { toProofmarkError } from "../../core/errors.ts";
import type { Sample } from "../../monitor/ingest/sample.ts";
import { spendOn } from "../../monitor/state.ts";
import { findMonitor, releaseLease, takeLease } from "../../storage/sql/tables/monitors.ts";
import { addObservations } from "../../storage/sql/tables/observations.ts";
import { getIntake, samplesAfter } from "../../storage/sql/tables/samples.ts";
import { dueTraces } from "../../storage/sql/tables/traces.ts";
import type { Loop, Service } from "../service.ts";
import { archiveOf, changeMonitor, stateOf } from "./change.ts";
import { TRAFFIC_TOPIC } from "./intake.ts";
import { settleTraces } from "./traces.ts";
import { getWatch, listWatches, type Watch } from "./watches.ts";

const SAMPLES_PER_BATCH = 2000;
const LEASE_MS = 6000;
const HOLDER = crypto.randomUUID();

/** The monitors that this process is scoring. Each goes at its own pace, so a slow judge holds up no other. */
const busy = new Set<string>();

export const scoring: Loop = {
  name: "traffic scoring",
  everyMs: 1000,
  topic: TRAFFIC_TOPIC,
  async pass(service) {
    for (const { name, settings } of await listWatches(service)) {
      if (settings.traffic === undefined || busy.has(name)) continue;
      busy.add(name);
      void catchUp(service, name)
        .catch(
          (error) => service.stopping.aborted || service.log.warn({ evaluation: name, error }, "traffic not scored"),
        )
        .finally(() => busy.delete(name));
    }
  },
};

async function catchUp(service: Service, name: string): Promise<void> {
  const { db, shared, stopping } = service;
  const { received, scored } = await getIntake(db, name);
  if (received <= scored && (await dueTraces(db, name, Date.now(), 1)).length === 0) return;
  // The lease only saves work and judge calls. That a sample counts once rests on the position.
  const lease = (): Promise<boolean> => takeLease(db, name, HOLDER, LEASE_MS);
  if (shared && !(await lease())) return;
  const renewal = shared ? setInterval(() => lease().catch(() => {}), LEASE_MS / 3) : undefined;
  try {
    for (let more = true; more && !stopping.aborted; ) {
      const watch = await getWatch(service, name);
      const settled = await settleTraces(service, watch);
      more = (await scoreBatch(service, watch)) || settled;
    }
  } finally {
    clearInterval(renewal);
    if (shared) await releaseLease(db, name, HOLDER);
  }
}

/** False when there is no more for this process to do. */
async function scoreBatch(service: Service, watch: Watch): Promise<boolean> {
  const { db, stopping } = service;
  const { name } = watch;
  const { received, scored: from } = await getIntake(db, name);
  if (received <= from) return false;
  const scorer = await watch.scorer().catch(async (error) => {
    await changeMonitor(service, watch, async ({ monitor, now }) => monitor.cannotScore(toProofmarkError(error), now));
    throw error;
  });
  const samples = await samplesAfter<Sample>(db, name, from, SAMPLES_PER_BATCH);
  const before = spendOn(stateOf(name, await findMonitor(db, name)), Date.now());
  const spend = { ...before };
  const batch = await scorer.score(samples, spend, stopping);

  return changeMonitor(service, watch, async (opened) => {
    const { tx, monitor, now } = opened;
    const today = spendOn(monitor.state, now);
    today.calls += spend.calls - before.calls;
    today.eur += spend.eur - before.eur;
    if (opened.scored !== from) return false;
    // Retention can take samples that were never scored.
    opened.scored = batch.at(-1)?.observation.ref ?? received;
    if (batch.length === 0) return true;
    await monitor.observe(batch, archiveOf(tx, name), now);
    await addObservations(
      tx,
      name,
      monitor.state.samples,
      batch.map(({ observation }) => observation),
    );
    return true;
  });
}
