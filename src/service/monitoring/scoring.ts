import { toProofmarkError } from "../../core/errors.ts";
import { judgeSpendOn } from "../../monitor/state.ts";
import { findMonitor, releaseLease, takeLease } from "../../storage/sql/tables/monitors.ts";
import { addObservations } from "../../storage/sql/tables/observations.ts";
import { getIntake, samplesAfter } from "../../storage/sql/tables/samples.ts";
import { dueTraces } from "../../storage/sql/tables/traces.ts";
import type { Loop, Service } from "../service.ts";
import { TRAFFIC_TOPIC } from "../topics.ts";
import { archiveOf, changeMonitor, parseMonitorState } from "./change-monitor.ts";
import { completeTraces } from "./intake.ts";
import type { MonitoredEvaluation } from "./monitored.ts";

const SAMPLES_PER_BATCH = 2000;
const LEASE_MS = 6000;

/** Scores stored traffic. Each monitor is scored by itself, so that a slow judge holds up no other. */
export function scoringLoop(service: Service): Loop {
  const leaseHolder = crypto.randomUUID();
  const busy = new Set<string>();
  return {
    name: "traffic scoring",
    everyMs: 1000,
    topic: TRAFFIC_TOPIC,
    async pass() {
      for (const { name, settings } of await service.monitors.list()) {
        if (settings.traffic === undefined || busy.has(name)) continue;
        busy.add(name);
        void catchUp(service, name, leaseHolder)
          .catch(
            (error) => service.stopping.aborted || service.log.warn({ evaluation: name, error }, "traffic not scored"),
          )
          .finally(() => busy.delete(name));
      }
    },
  };
}

async function catchUp(service: Service, name: string, leaseHolder: string): Promise<void> {
  const { db, shared, stopping } = service;
  const { received, scored } = await getIntake(db, name);
  if (received <= scored && (await dueTraces(db, name, Date.now(), 1)).length === 0) return;
  // The lease only keeps two processes from paying for the same judge calls. Even without it no sample would count
  // twice, because `scoreBatch` compares positions before it saves.
  const lease = (): Promise<boolean> => takeLease(db, name, leaseHolder, LEASE_MS);
  if (shared && !(await lease())) return;
  const renewal = shared ? setInterval(() => lease().catch(() => {}), LEASE_MS / 3) : undefined;
  try {
    for (let more = true; more && !stopping.aborted; ) {
      const monitored = await service.monitors.get(name);
      const hadTraces = await completeTraces(service, monitored);
      more = (await scoreBatch(service, monitored)) || hadTraces;
    }
  } finally {
    clearInterval(renewal);
    if (shared) await releaseLease(db, name, leaseHolder);
  }
}

/** Scores the next samples and saves the outcome. Returns false when there is no more for this process to do. */
async function scoreBatch(service: Service, monitored: MonitoredEvaluation): Promise<boolean> {
  const { db, stopping } = service;
  const { name } = monitored;
  const { received, scored: from } = await getIntake(db, name);
  if (received <= from) return false;
  await requireChecks(service, monitored);
  const samples = await samplesAfter(db, name, from, SAMPLES_PER_BATCH);
  const before = judgeSpendOn(parseMonitorState(name, await findMonitor(db, name)), Date.now());
  const input = { monitored, samples, spend: before };
  const { batch, spend } = await service.threads.background.run("scoreSamples", input, stopping);

  return changeMonitor(service, monitored, async (change) => {
    const { tx, monitor, now } = change;
    const today = judgeSpendOn(monitor.state, now);
    today.calls += spend.calls - before.calls;
    today.eur += spend.eur - before.eur;
    // Another process has scored these samples meanwhile.
    if (change.scored !== from) return false;
    // The batch is empty if retention has deleted the samples before they were scored.
    change.scored = batch.at(-1)?.observation.ref ?? received;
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

/** Checks that cannot be set up raise an alert. A thread that was lost meanwhile is not the monitor's fault. */
async function requireChecks(service: Service, monitored: MonitoredEvaluation): Promise<void> {
  try {
    await service.monitors.getChecks(monitored);
  } catch (thrown) {
    const error = toProofmarkError(thrown);
    if (error.code !== "thread_lost" && !service.stopping.aborted) {
      await changeMonitor(service, monitored, async ({ monitor, now }) => monitor.cannotScore(error, now));
    }
    throw thrown;
  }
}
