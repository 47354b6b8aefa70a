import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import type { ProofmarkError } from "../../core/errors.ts";
import { iso } from "../../core/model/alert.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { redact } from "../../core/util/redact.ts";
import { clip, plural } from "../../core/util/text.ts";
import { formatDuration } from "../../reports/format.ts";
import { MINIMUM_SAMPLES } from "../detect/detector.ts";
import type { ScoredSample } from "../score/observation.ts";
import { DAY_MS, HOUR_MS, millisecondsOf } from "../settings.ts";
import type { MonitorState, Position } from "../state.ts";
import { toMinute } from "./explain.ts";
import type { OpenAlerts } from "./open-alerts.ts";

// These alerts are about the monitoring itself: checks that cannot decide, scheduled runs, and a source that is silent.

/**
 * The alert opens when checks ended in an error for 5 of the latest 20 samples. It resolves when that holds for none.
 */
const ERROR_WINDOW = { errors: 5, size: 20 };
/** By default, a source counts as silent after this many times the mean gap between its samples. */
const SILENT_GAPS = 20;

export function alertOnCheckErrors(
  state: MonitorState,
  alerts: OpenAlerts,
  { error, ranAllChecks }: ScoredSample,
  now: Position,
): void {
  const { faults } = state;
  if (!error && (!ranAllChecks || faults.length === 0)) return;
  const open = alerts.find("judge_failing");
  if (faults.push(error !== undefined) > ERROR_WINDOW.size) faults.shift();
  const count = faults.filter(Boolean).length;
  if (count === 0) {
    faults.length = 0;
    alerts.resolve((alert) => alert === open, now);
  } else if (error && open) alerts.update(open, { count: open.count + 1 });
  else if (error && count >= ERROR_WINDOW.errors) {
    const message = `Checks could not decide ${count} of the last ${plural(faults.length, "sample")}, which count towards no score. The latest error: ${clip(error.message, 300)}`;
    alerts.raise({ kind: "judge_failing", score: null, message, count }, now, now);
  }
}

export function alertOnBrokenChecks(
  state: MonitorState,
  alerts: OpenAlerts,
  error: ProofmarkError,
  now: Position,
): void {
  // Counting this as one error lets the alert resolve in the usual way, once samples are scored without errors.
  state.faults = [true];
  const message = `The checks cannot be set up, so traffic waits unscored: ${clip(redact(error.message), 300)}`;
  alerts.raise({ kind: "judge_failing", score: null, message }, now, now);
}

/**
 * A run that ends in an error, or is inconclusive, says nothing about quality. It leaves a regression alert as it is.
 */
export function alertOnScheduledRun(alerts: OpenAlerts, record: RunRecord | undefined, now: Position): void {
  const { classification = "pass" } = record ?? {};
  const isError = classification === "config_error" || classification === "harness_error";
  if (!isError) alerts.resolve(({ kind }) => kind === "schedule_error", now);
  if (classification === "pass") alerts.resolve(({ kind }) => kind === "schedule_regression", now);
  if (!record || classification === "pass" || classification === "inconclusive") return;
  const kind = isError ? "schedule_error" : "schedule_regression";
  const message = `The scheduled run ${isError ? "reached no verdict" : "failed"}: ${clip(record.reasons[0]?.message ?? classification, 500)}`;
  const compared = record.candidates.find((each) => each.classification === "regression")?.comparison;
  const fields = { run_id: record.id, message, before: compared?.before ?? null, after: compared?.after ?? null };
  const score = isError ? null : "overall_score";
  const open = alerts.find(kind, score);
  if (open) alerts.update(open, { ...fields, count: open.count + 1 });
  else alerts.raise({ kind, score, count: 1, ...fields }, { ...now, time: Date.parse(record.startedAt) }, now);
}

export function alertOnSilence(state: MonitorState, alerts: OpenAlerts, settings: MonitorSettings, now: number): void {
  const { since, last } = state.heard;
  const limit = silenceLimit(state, settings);
  const quietSince = last ?? since;
  if (now - quietSince <= limit) {
    alerts.resolve(({ kind }) => kind === "silent_source", { time: now, sample: state.samples });
    return;
  }
  const what = last === undefined ? "has sent nothing yet" : `has sent nothing since ${toMinute(iso(last))}`;
  const message = `The source ${settings.traffic} ${what}, for over ${formatDuration(limit)}.`;
  const began = { time: quietSince, sample: state.samples };
  alerts.raise({ kind: "silent_source", score: null, message }, began, { ...began, time: quietSince + limit });
}

function silenceLimit(
  { heard: { first = 0, last = 0 }, samples }: MonitorState,
  { traffic, silent_after }: MonitorSettings,
): number {
  if (traffic === undefined || silent_after === "never") return Infinity;
  if (silent_after !== undefined) return millisecondsOf(silent_after);
  const usual = samples > 1 ? (SILENT_GAPS * (last - first)) / samples : 0;
  return Math.max(usual, samples < MINIMUM_SAMPLES ? DAY_MS : HOUR_MS);
}
