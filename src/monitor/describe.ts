import type { MonitorSettings } from "../core/config/monitor-schema.ts";
import { iso } from "../core/model/alert.ts";
import { listSome, plural } from "../core/util/text.ts";
import { toMinute } from "./alerts/explain.ts";
import { MINIMUM_SAMPLES } from "./detect/detector.ts";
import { DriftTracker } from "./detect/drift.ts";
import type { Series } from "./detect/series.ts";
import { pointsOf, recentMean } from "./history.ts";
import { kindOfSeries } from "./score/observation.ts";
import { SKIP_REASONS } from "./score/skip-reasons.ts";
import { judgeSpendOn, type MonitorState } from "./state.ts";
import type { MonitorStatus, SeriesStatus } from "./status.ts";

const KIND_ORDER: SeriesStatus["kind"][] = ["evaluator", "judge", "app", "errors", "amount", "tool"];

export function describeMonitor(state: MonitorState, settings: MonitorSettings, now: number): MonitorStatus {
  const { evaluation, samples, open, heard, schedule } = state;
  const series = [...new DriftTracker(state.drift, settings).series.values()]
    .map((each) => describeSeries(each, state))
    .sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
  const { calls, eur } = judgeSpendOn(state, now);
  const { schedule: cron, timezone } = settings;
  const next_at = schedule?.next ? iso(schedule.next) : null;
  return {
    evaluation,
    source: settings.traffic ?? null,
    ...headline(state, settings, series),
    sample_rate: settings.sample_rate,
    samples,
    waiting: 0,
    minimum_samples: MINIMUM_SAMPLES,
    last_heard_at: heard.last === undefined ? null : iso(heard.last),
    open_alerts: open.length,
    judge_spend: { calls, eur },
    notes: notesOn(state),
    schedule: cron === undefined ? null : { cron, timezone, next_at, last_run_id: schedule?.run ?? null },
    series,
  };
}

function headline(
  { open, drift }: MonitorState,
  settings: MonitorSettings,
  series: SeriesStatus[],
): Pick<MonitorStatus, "state" | "message"> {
  if (open.length > 0) {
    const about = open.map(({ kind, score }) => score ?? kind);
    return { state: "alerting", message: `${plural(open.length, "alert")} open: ${listSome(about)}.` };
  }
  if (settings.traffic === undefined) return { state: "watching", message: "Runs on its schedule." };
  const watched = series.filter(({ baseline }) => baseline).length;
  if (watched > 0) return { state: "watching", message: `No drift in ${plural(watched, "series", "series")}.` };
  const seen = Math.max(0, ...series.map(({ samples }) => samples));
  const { pinned } = drift;
  const full = pinned
    ? `the traffic up to ${toMinute(iso(pinned.to))}`
    : `${settings.baseline_samples} samples, or a week with at least ${MINIMUM_SAMPLES}`;
  return seen < MINIMUM_SAMPLES
    ? {
        state: "too_few_samples",
        message: `Too few samples: ${seen}, and the minimum is ${MINIMUM_SAMPLES}. The baseline takes ${full}.`,
      }
    : { state: "learning", message: `Too few samples to tell drift yet: ${seen}. The baseline takes ${full}.` };
}

function notesOn({ leftOut, samples }: MonitorState): string[] {
  return leftOut.map(([check, reason, count]) =>
    count === 0
      ? `${check} ${SKIP_REASONS[reason]}, and is left out of traffic that has none.`
      : `${check} was left out of ${count} of ${plural(samples, "sample")}: it ${SKIP_REASONS[reason]}.`,
  );
}

function describeSeries(series: Series, { history, judges }: MonitorState): SeriesStatus {
  const { name, mean, minChange, directions, state } = series;
  const { count, to } = state.baseline;
  const points = pointsOf(history, name);
  const learning = count < MINIMUM_SAMPLES ? "too_few_samples" : "learning";
  const low = directions.includes("fall") ? Math.max(0, mean - minChange) : null;
  const high = directions.includes("rise") ? mean + minChange : null;
  return {
    name,
    kind: judges.includes(name) ? "judge" : kindOfSeries(name),
    state: series.isLearning ? learning : series.hasDrifted ? "drifted" : "stable",
    samples: state.count,
    baseline: to === undefined ? null : { mean, samples: count, from: iso(state.start.time), to: iso(to), low, high },
    recent: recentMean(points),
    points,
  };
}
