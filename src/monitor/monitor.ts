import type { MonitorSettings } from "../core/config/monitor-schema.ts";
import type { ProofmarkError } from "../core/errors.ts";
import type { Alert } from "../core/model/alert.ts";
import type { RunRecord } from "../core/model/run.ts";
import { hashOf } from "../core/util/hash.ts";
import { plural } from "../core/util/text.ts";
import { describeChange, exampleOf, responsibleSlice, toMinute, worstObservations } from "./alerts/explain.ts";
import { alertOnBrokenChecks, alertOnCheckErrors, alertOnScheduledRun, alertOnSilence } from "./alerts/health.ts";
import { OpenAlerts } from "./alerts/open-alerts.ts";
import { DriftTracker } from "./detect/drift.ts";
import type { Series, SeriesChange } from "./detect/series.ts";
import { addToHistory } from "./history.ts";
import type { TrafficSample } from "./ingest/sample.ts";
import { kindOfSeries, type Observation, type ScoredSample, seriesOfCheck } from "./score/observation.ts";
import type { CheckSummary } from "./score/scorer.ts";
import type { SkipReason } from "./score/skip-reasons.ts";
import { DAY_MS } from "./settings.ts";
import type { MonitorState, Period, Position } from "./state.ts";

/** Where earlier traffic is kept: the service's database, or a replay's memory. */
export interface TrafficArchive {
  /** The latest observations, at most `limit` of them, with the oldest first. */
  latest(limit: number): Promise<Observation[]>;
  samples(refs: number[]): Promise<Map<number, TrafficSample>>;
}

/** How many of the latest samples are read to explain an alert. They span the change and the time before it. */
export const RECENT_SAMPLES = 5000;
const DRIFT_KINDS: Alert["kind"][] = ["quality_drop", "shift"];

/** Turns scored traffic into alerts. It changes `state` in place, and reads no clock and no database. */
export class Monitor {
  readonly alerts: OpenAlerts;
  private drift: DriftTracker;

  constructor(
    readonly state: MonitorState,
    private readonly settings: MonitorSettings,
    private readonly checks?: CheckSummary,
  ) {
    this.alerts = new OpenAlerts(state.evaluation, state.open);
    this.drift = new DriftTracker(state.drift, settings, checks?.identities, checks?.formerIdentities);
    if (!checks) return;
    state.judges = checks.judges;
    state.leftOut = state.leftOut.filter(([check, , count]) => count > 0 && seriesOfCheck(check) in checks.identities);
    for (const [check, reason] of checks.usuallySkipped) this.countSkipped(check, reason, 0);
  }

  /** Starts a new baseline if the settings name another source or pinned period than the state was learnt under. */
  async applyBaselineSettings(
    now: number,
    recorded: (period: Period) => AsyncIterable<Observation[]> | Observation[][],
  ): Promise<void> {
    const { traffic, baseline } = this.settings;
    const basis = hashOf([traffic, baseline]);
    if (this.state.basis === basis) return;
    this.state.basis = basis;
    const period = baseline && { from: Date.parse(baseline.from), to: Date.parse(baseline.to) };
    await this.rebaseline(now, period, period && recorded(period));
  }

  /**
   * Drops the baseline and resolves its alerts. With a `period`, the new baseline is that period's traffic, starting
   * with the `recorded` part. Without one, it is the next samples. Returns how many samples it has so far.
   */
  async rebaseline(
    now: number,
    period?: Period,
    recorded: AsyncIterable<Observation[]> | Observation[][] = [],
  ): Promise<number> {
    const { state } = this;
    this.alerts.resolve(({ kind }) => DRIFT_KINDS.includes(kind), { time: now, sample: state.samples });
    state.drift = { pinned: period, series: {}, answered: 0 };
    this.drift = new DriftTracker(state.drift, this.settings, this.checks?.identities);
    let found = 0;
    for await (const observations of recorded) {
      found += observations.length;
      for (const each of observations) this.drift.observe(each, { sample: state.samples, time: each.time });
    }
    if (period && period.to <= now) this.drift.closeBaselines(state.samples, period.to);
    return found;
  }

  /**
   * Takes the next scored samples, and opens or resolves alerts. A replay gives no `now`, and goes by each sample's
   * time.
   */
  async observe(batch: ScoredSample[], archive: TrafficArchive, now?: number): Promise<void> {
    const { state, alerts } = this;
    const opened: Alert[] = [];
    const isWatched = (name: string): boolean => this.drift.series.has(name);
    for (const scored of batch) {
      const { observation } = scored;
      if (now === undefined) {
        this.tick(observation.time);
        this.noteTraffic(observation.time);
      }
      const position = { sample: ++state.samples, time: observation.time };
      const noticed = now === undefined ? position : { ...position, time: now };
      for (const [series, change] of this.drift.observe(observation, position, now)) {
        opened.push(...this.alertOnChange(series, change, noticed));
      }
      for (const check of observation.hard ?? []) opened.push(...this.alertOnHardFailure(check, position, noticed));
      alertOnCheckErrors(state, alerts, scored, noticed);
      addToHistory(state.history, observation, position, isWatched);
      for (const [check, reason] of scored.skipped) this.countSkipped(check, reason, 1);
    }
    if (opened.length === 0) return;
    const recent = [...(await archive.latest(RECENT_SAMPLES)), ...batch.map(({ observation }) => observation)];
    for (const alert of opened) await this.explain(alert, recent, archive);
  }

  /** Notes that the source sent something at `time`, whether or not it was sampled. */
  noteTraffic(time: number): void {
    const { heard } = this.state;
    heard.first ??= time;
    heard.last = Math.max(time, heard.last ?? time);
    if (this.alerts.open.length > 0) this.tick(time);
  }

  /** Opens and resolves the alerts that depend on time alone. */
  tick(now: number): void {
    const { state, alerts } = this;
    alertOnSilence(state, alerts, this.settings, now);
    if (alerts.open.length === 0) return;
    alerts.resolve(
      ({ kind, score }) => {
        if (kind === "hard_failure") return now - Number(state.hardFailures[String(score)]) >= DAY_MS;
        // When a check is changed or removed, its series is dropped, and the alert on that series ends too.
        return DRIFT_KINDS.includes(kind) && !this.drift.series.get(String(score))?.hasDrifted;
      },
      { time: now, sample: state.samples },
    );
  }

  /** Opens an alert to say that the checks could not be set up. */
  cannotScore(error: ProofmarkError, now: number): void {
    alertOnBrokenChecks(this.state, this.alerts, error, { time: now, sample: this.state.samples });
  }

  /**
   * Takes the verdict of a scheduled run. `undefined` means that the schedule was removed, which resolves its alerts.
   */
  onRunFinished(record: RunRecord | undefined, now: number): void {
    alertOnScheduledRun(this.alerts, record, { time: now, sample: this.state.samples });
  }

  private countSkipped(check: string, reason: SkipReason, samples: number): void {
    const known = this.state.leftOut.find((each) => each[0] === check && each[1] === reason);
    if (known) known[2] += samples;
    else this.state.leftOut.push([check, reason, samples]);
  }

  private alertOnChange({ name, mean }: Series, change: SeriesChange, now: Position): Alert[] {
    const kind = kindOfSeries(name) === "evaluator" ? "quality_drop" : "shift";
    // Any change ends the series' open alert. If the series swung to the other side, a new alert opens below.
    this.alerts.resolve((alert) => alert.kind === kind && alert.score === name, now);
    if (change === "recovered") return [];
    const { segment } = change;
    const means = { before: mean, after: segment.rawSum / segment.count, count: segment.count };
    return [this.alerts.raise({ kind, score: name, message: "", ...means }, segment, now) as Alert];
  }

  private alertOnHardFailure(check: string, position: Position, now: Position): Alert[] {
    this.state.hardFailures[check] = now.time;
    const opened = this.alerts.raise({ kind: "hard_failure", score: check, message: "" }, position, now);
    const alert = this.alerts.find("hard_failure", check) as Alert;
    const count = alert.count + 1;
    const message = `The fail_hard check ${check} failed on ${plural(count, "sample")} since ${toMinute(alert.began_at)}.`;
    this.alerts.update(alert, { count, message });
    return opened ? [opened] : [];
  }

  /** Gives a new alert its examples, its slice and its message. `recent` must end with the monitor's latest sample. */
  private async explain(alert: Alert, recent: Observation[], archive: TrafficArchive): Promise<void> {
    const indexOf = (sample: number): number => Math.max(0, recent.length - 1 - (this.state.samples - sample));
    const isHard = alert.kind === "hard_failure";
    const since = recent.slice(indexOf(alert.began_sample), isHard ? undefined : indexOf(alert.opened_sample) + 1);
    const worst = worstObservations(alert, since);
    const samples = await archive.samples(worst.map(({ ref }) => ref));
    alert.examples = worst.flatMap((observation) => {
      const sample = samples.get(observation.ref);
      return sample ? [exampleOf(String(alert.score), observation, sample)] : [];
    });
    if (isHard) return;
    alert.concentrated_in = responsibleSlice(alert, recent.slice(0, indexOf(alert.began_sample)), since);
    alert.message = describeChange(alert);
  }
}
