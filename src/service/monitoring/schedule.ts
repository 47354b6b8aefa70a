import { hashOf } from "../../core/util/hash.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { parseMetric } from "../../metrics/entry.ts";
import { noRegression } from "../../metrics/regression.ts";
import { millisecondsOf, nextRun } from "../../monitor/settings.ts";
import type { MonitorState } from "../../monitor/state.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { findRun } from "../../storage/sql/tables/runs.ts";
import { bringsBaseline } from "../baselines/read.ts";
import { acceptRun, storedKey } from "../runs/accept.ts";
import type { Run } from "../runs/request.ts";
import type { Loop, Service } from "../service.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";
import { changeMonitor, type Opened } from "./change.ts";
import { listWatches, type Watch } from "./watches.ts";

type Schedule = NonNullable<MonitorState["schedule"]>;

const TRIGGER = "schedule";
const MAX_REST_MS = 10_000;

/** Does what the clock asks of each monitor: notices silence, and fires and follows its schedule. */
export const clock: Loop = {
  name: "monitor clock",
  everyMs: 500,
  topic: DEFINITIONS_TOPIC,
  async pass(service) {
    for (const watch of await listWatches(service)) {
      if (watch.tendAt > Date.now()) continue;
      const { silent_after = "never" } = watch.settings;
      watch.tendAt =
        Date.now() + Math.min(MAX_REST_MS, silent_after === "never" ? Infinity : millisecondsOf(silent_after) / 4);
      await tend(service, watch).catch((error) =>
        service.log.warn({ evaluation: watch.name, error }, "monitor not tended"),
      );
    }
  },
};

async function tend(service: Service, watch: Watch): Promise<void> {
  const { name, settings } = watch;
  const schedule = await changeMonitor(service, watch, (opened) => follow(opened, watch));
  if (!schedule) return;
  const { next, running } = schedule;
  // A run that outlasts its turn is waited for. The turns missed meanwhile, or while no server ran, become one.
  watch.tendAt = Math.min(watch.tendAt, running ? 0 : (next ?? Infinity));
  if (running || next === null || next > Date.now()) return;
  const request = { subject_version: settings.subject_version };
  // Every server that gets this far, before or after a crash, asks for the same run.
  const by = "monitor";
  const idempotencyKey = hashOf([name, schedule.key, next]);
  // A turn that has its run keeps it, even if the Definition has changed since.
  const { id } =
    (await findRun(service.db, "idempotency_key", storedKey(by, idempotencyKey))) ??
    (await acceptRun(service, { evaluation: name, request, trigger: TRIGGER, by, idempotencyKey }));
  await changeMonitor(service, watch, async ({ monitor: { state }, now }) => {
    if (state.schedule?.next === next) {
      state.schedule = { ...state.schedule, next: nextRun(settings, now), run: id, running: true };
    }
  });
}

async function follow({ tx, monitor, now }: Opened, { settings }: Watch): Promise<Schedule | undefined> {
  const { state } = monitor;
  if (settings.schedule === undefined) {
    monitor.onRunFinished(undefined, now);
    state.schedule = undefined;
    return undefined;
  }
  const key = hashOf([settings.schedule, settings.timezone, settings.subject_version]);
  const schedule =
    state.schedule?.key === key ? state.schedule : { ...state.schedule, key, next: nextRun(settings, now) };
  state.schedule = schedule;
  if (schedule.running) {
    const run = await findRun(tx, "id", String(schedule.run));
    schedule.running = run !== undefined && run.status !== "finished";
    if (run?.status === "finished") monitor.onRunFinished(run.record, now);
  }
  return schedule;
}

/** A scheduled run is compared with the baseline, if there is one, whether or not the gate is. */
export function withBaselineGate(evaluation: Evaluation, definition: StoredDefinition, run: Run): Evaluation {
  const hasBaseline = run.request.baseline !== undefined || bringsBaseline(definition);
  // Traffic has other cases in every window.
  const canCompare = run.trigger === TRIGGER && hasBaseline && evaluation.subject.kind !== "traffic";
  if (!canCompare || evaluation.metrics.some(({ kind }) => kind === "regression")) return evaluation;
  return { ...evaluation, metrics: [...evaluation.metrics, parseMetric(noRegression())] };
}
