import type { ProofmarkError } from "../../core/errors.ts";
import { iso } from "../../core/model/alert.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { redact } from "../../core/util/redact.ts";
import { clip, plural } from "../../core/util/text.ts";
import { formatDuration } from "../../reports/format.ts";
import type { Ledger } from "../alerts/alert-state.ts";
import { toMinute } from "../alerts/explain.ts";
import type { Scored } from "../score/scorer.ts";
import { DAY_MS, HOUR_MS, millisecondsOf, type Settings } from "../settings.ts";
import type { MonitorState } from "../state.ts";
import { MINIMUM_SAMPLES, type Position } from "./detector.ts";

/** Checks are failing when this many of the latest samples met with an error, and well again when none did. */
const FAULTS = { failing: 5, of: 20 };
/** A source is silent after this many of its usual gaps between samples. */
const USUAL_GAPS = 20;

export function watchChecks(state: MonitorState, ledger: Ledger, { error, tried }: Scored, now: Position): void {
  const { faults } = state;
  if (!error && (!tried || faults.length === 0)) return;
  const open = ledger.find("judge_failing");
  if (faults.push(error !== undefined) > FAULTS.of) faults.shift();
  const count = faults.filter(Boolean).length;
  if (count === 0) {
    faults.length = 0;
    ledger.resolve((alert) => alert === open, now);
  } else if (error && open) ledger.update(open, { count: open.count + 1 });
  else if (error && count >= FAULTS.failing) {
    const message = `Checks could not decide ${count} of the last ${plural(faults.length, "sample")}, which count towards no score. The latest error: ${clip(error.message, 300)}`;
    ledger.raise({ kind: "judge_failing", score: null, message, count }, now, now);
  }
}

export function noteBrokenChecks(state: MonitorState, ledger: Ledger, error: ProofmarkError, now: Position): void {
  // So that the alert resolves as any other does, once samples are scored without errors.
  state.faults = [true];
  const message = `The checks cannot be set up, so traffic waits unscored: ${clip(redact(error.message), 300)}`;
  ledger.raise({ kind: "judge_failing", score: null, message }, now, now);
}

/** A run that ends in an error, or inconclusive, says nothing of quality: it leaves a regression as it stands. */
export function watchRuns(ledger: Ledger, record: RunRecord | undefined, now: Position): void {
  const { classification = "pass" } = record ?? {};
  const isError = classification === "config_error" || classification === "harness_error";
  if (!isError) ledger.resolve(({ kind }) => kind === "schedule_error", now);
  if (classification === "pass") ledger.resolve(({ kind }) => kind === "schedule_regression", now);
  if (!record || classification === "pass" || classification === "inconclusive") return;
  const kind = isError ? "schedule_error" : "schedule_regression";
  const message = `The scheduled run ${isError ? "reached no verdict" : "failed"}: ${clip(record.reasons[0]?.message ?? classification, 500)}`;
  const compared = record.candidates.find((each) => each.classification === "regression")?.comparison;
  const figures = { run_id: record.id, message, before: compared?.before ?? null, after: compared?.after ?? null };
  const score = isError ? null : "overall_score";
  const open = ledger.find(kind, score);
  if (open) ledger.update(open, { ...figures, count: open.count + 1 });
  else ledger.raise({ kind, score, count: 1, ...figures }, { ...now, time: Date.parse(record.startedAt) }, now);
}

export function watchSource(state: MonitorState, ledger: Ledger, settings: Settings, now: number): void {
  const { since, last } = state.heard;
  const limit = silenceLimit(state, settings);
  const quietSince = last ?? since;
  if (now - quietSince <= limit) {
    ledger.resolve(({ kind }) => kind === "silent_source", { time: now, sample: state.samples });
    return;
  }
  const what = last === undefined ? "has sent nothing yet" : `has sent nothing since ${toMinute(iso(last))}`;
  const message = `The source ${settings.traffic} ${what}, for over ${formatDuration(limit)}.`;
  const [began, noticed] = [quietSince, quietSince + limit].map((time) => ({ time, sample: state.samples }));
  ledger.raise({ kind: "silent_source", score: null, message }, began as Position, noticed as Position);
}

function silenceLimit(
  { heard: { first = 0, last = 0 }, samples }: MonitorState,
  { traffic, silent_after }: Settings,
): number {
  if (traffic === undefined || silent_after === "never") return Infinity;
  if (silent_after !== undefined) return millisecondsOf(silent_after);
  const usual = samples > 1 ? (USUAL_GAPS * (last - first)) / samples : 0;
  return Math.max(usual, samples < MINIMUM_SAMPLES ? DAY_MS : HOUR_MS);
}
