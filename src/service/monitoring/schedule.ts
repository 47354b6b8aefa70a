import { hashOf } from "../../core/util/hash.ts";
import { millisecondsOf, nextScheduledRun } from "../../monitor/settings.ts";
import type { MonitorState } from "../../monitor/state.ts";
import { findRun } from "../../storage/sql/tables/runs.ts";
import { contentKey } from "../evaluations/load.ts";
import { acceptRun, storedIdempotencyKey } from "../runs/accept.ts";
import { SCHEDULE_TRIGGER } from "../runs/request.ts";
import type { Loop, Service } from "../service.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";
import { changeMonitor, type MonitorChange } from "./change-monitor.ts";
import type { MonitoredEvaluation } from "./monitored.ts";

type Schedule = NonNullable<MonitorState["schedule"]>;

const MAX_INTERVAL_MS = 10_000;

/** Does what depends on the clock for each monitor: notices a silent source, and starts and follows scheduled runs. */
export function scheduleLoop(service: Service): Loop {
  /** When each version of a monitor next needs attention. */
  let dueTimes = new Map<string, number>();
  return {
    name: "monitor schedule",
    everyMs: 500,
    topic: DEFINITIONS_TOPIC,
    async pass() {
      const nextDueTimes = new Map<string, number>();
      for (const monitored of await service.monitors.list()) {
        const key = contentKey(monitored.definition);
        const dueAt = dueTimes.get(key) ?? 0;
        nextDueTimes.set(key, dueAt > Date.now() ? dueAt : await advanceMonitor(service, monitored));
      }
      dueTimes = nextDueTimes;
    },
  };
}

/** Brings a monitor up to the present, and returns when that is next needed. */
async function advanceMonitor(service: Service, monitored: MonitoredEvaluation): Promise<number> {
  const { silent_after = "never" } = monitored.settings;
  const silenceMs = silent_after === "never" ? Infinity : millisecondsOf(silent_after);
  const routinely = Date.now() + Math.min(MAX_INTERVAL_MS, silenceMs / 4);
  try {
    const schedule = await changeMonitor(service, monitored, (change) => updateSchedule(change, monitored));
    if (!schedule) return routinely;
    const { key, next, running } = schedule;
    // A run that lasts past the next scheduled time is waited for. All the times that were missed then give one run.
    if (running) return 0;
    if (next !== null && next <= Date.now()) await startScheduledRun(service, monitored, key, next);
    return Math.min(routinely, next ?? Infinity);
  } catch (error) {
    service.log.warn({ evaluation: monitored.name, error }, "monitor not updated");
    return routinely;
  }
}

async function startScheduledRun(
  service: Service,
  monitored: MonitoredEvaluation,
  scheduleKey: string,
  time: number,
): Promise<void> {
  const { name, settings } = monitored;
  const request = { subject_version: settings.subject_version };
  // Every server that gets this far, before or after a crash, asks for the same run.
  const by = "monitor";
  const idempotencyKey = hashOf([name, scheduleKey, time]);
  // A scheduled time that has its run keeps it, even if the Definition has changed since.
  const { id } =
    (await findRun(service.db, "idempotency_key", storedIdempotencyKey(by, idempotencyKey))) ??
    (await acceptRun(service, { evaluation: name, request, trigger: SCHEDULE_TRIGGER, by, idempotencyKey }));
  await changeMonitor(service, monitored, async ({ monitor: { state }, now }) => {
    if (state.schedule?.next === time) {
      state.schedule = { ...state.schedule, next: nextScheduledRun(settings, now), run: id, running: true };
    }
  });
}

/** Applies a change of the schedule's settings, and takes the verdict of a scheduled run that has finished. */
async function updateSchedule(
  { tx, monitor, now }: MonitorChange,
  { settings }: MonitoredEvaluation,
): Promise<Schedule | undefined> {
  const { state } = monitor;
  if (settings.schedule === undefined) {
    monitor.onRunFinished(undefined, now);
    state.schedule = undefined;
    return undefined;
  }
  const key = hashOf([settings.schedule, settings.timezone, settings.subject_version]);
  const schedule =
    state.schedule?.key === key ? state.schedule : { ...state.schedule, key, next: nextScheduledRun(settings, now) };
  state.schedule = schedule;
  if (schedule.running) {
    const run = await findRun(tx, "id", String(schedule.run));
    schedule.running = run !== undefined && run.status !== "finished";
    if (run?.status === "finished") monitor.onRunFinished(run.record, now);
  }
  return schedule;
}
