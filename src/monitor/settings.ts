import { Cron } from "croner";
import { type MonitorSettings, monitorSchema } from "../core/config/monitor-schema.ts";
import { validate } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, messageOf, ProofmarkError } from "../core/errors.ts";
import { parseDuration } from "../core/util/duration.ts";
import { quote } from "../core/util/text.ts";

interface MonitoredSpec {
  subject?: { kind?: string; ref?: string };
  monitor?: unknown;
}

/** Returns `undefined` for a Definition that is not monitored. One with a `traffic` subject is always monitored. */
export function monitorSettingsOf(name: string, spec: MonitoredSpec): MonitorSettings | undefined {
  return spec.monitor == null && spec.subject?.kind !== "traffic" ? undefined : resolveSettings(name, spec);
}

/** Checks `spec.monitor` against the subject, and fills in its defaults and its source. */
export function resolveSettings(name: string, { subject, monitor }: MonitoredSpec): MonitorSettings {
  const isTraffic = subject?.kind === "traffic";
  const at = locate(monitor);
  const settings = validate(monitorSchema, monitor ?? {}, { label: "monitor", at });
  const { traffic = isTraffic ? (subject.ref ?? name) : undefined } = settings;
  if (isTraffic && subject.ref !== undefined && subject.ref !== traffic) {
    const reason = `The subject is the source ${quote(subject.ref)}, and monitor.traffic names another`;
    throw new ProofmarkError("invalid_monitor", reason, { at, hint: "Leave monitor.traffic out." });
  }
  if (!settings.mask && settings.mask_model !== undefined) {
    throw new ProofmarkError("invalid_monitor", "monitor.mask is false, so mask_model would mask nothing", {
      at,
      hint: "Leave one out.",
    });
  }
  nextScheduledRun(settings, 0, locate(monitor, "schedule"));
  return { ...settings, traffic };
}

/** The time of the first scheduled run after `time`, or `null` if there is none. */
export function nextScheduledRun({ schedule, timezone }: MonitorSettings, time: number, at?: Location): number | null {
  if (schedule === undefined) return null;
  try {
    return new Cron(schedule, { timezone }).nextRun(new Date(time))?.getTime() ?? null;
  } catch (error) {
    const reason = `The schedule ${quote(schedule)} in ${quote(timezone)} cannot be read: ${messageOf(error)}`;
    const hint = 'Write it like schedule: "0 6 * * *", with a timezone such as Europe/Berlin.';
    throw new ProofmarkError("invalid_monitor", reason, { at, hint });
  }
}

/** Converts a duration that its schema has already accepted, such as `30d`. */
export function millisecondsOf(duration: string): number {
  return parseDuration(duration) as number;
}

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
