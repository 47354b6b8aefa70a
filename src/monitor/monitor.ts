import type { ProofmarkError } from "../core/errors.ts";
import type { Alert } from "../core/model/alert.ts";
import type { RunRecord } from "../core/model/run.ts";
import { hashOf } from "../core/util/hash.ts";
import { plural } from "../core/util/text.ts";
import { Ledger } from "./alerts/alert-state.ts";
import { concentrationOf, describeChange, exampleOf, toMinute, worstOf } from "./alerts/explain.ts";
import type { Position } from "./detect/detector.ts";
import { Drift, type Period } from "./detect/drift.ts";
import { noteBrokenChecks, watchChecks, watchRuns, watchSource } from "./detect/health.ts";
import type { Change, Series } from "./detect/series.ts";
import { remember } from "./history.ts";
import type { Sample } from "./ingest/sample.ts";
import { kindOf, type Observation, scoreSeries } from "./score/observation.ts";
import type { Scored, Scorer } from "./score/scorer.ts";
import type { Lack } from "./score/skip-reasons.ts";
import { DAY_MS, type Settings } from "./settings.ts";
import type { MonitorState } from "./state.ts";

/** Where earlier traffic is kept: the service's database, or a replay's memory. */
export interface Archive {
  /** At most `limit` of the latest, oldest first. */
  latest(limit: number): Promise<Observation[]>;
  samples(refs: number[]): Promise<Map<number, Sample>>;
}

/** An alert is explained from at most this many samples, those since it began and those before. */
export const RECALLED = 5000;
const DRIFT_KINDS: Alert["kind"][] = ["quality_drop", "shift"];

/** Turns scored traffic into alerts. It changes `state` in place, and reads no clock and no database. */
export class Monitor {
  readonly ledger: Ledger;
  private drift: Drift;

  constructor(
    readonly state: MonitorState,
    private readonly settings: Settings,
    private readonly checks?: Pick<Scorer, "identities" | "formerIdentities" | "judges" | "wanting">,
  ) {
    this.ledger = new Ledger(state.evaluation, state.open);
    this.drift = new Drift(state.drift, settings, checks?.identities, checks?.formerIdentities);
    if (!checks) return;
    state.judges = checks.judges;
    state.leftOut = state.leftOut.filter(([check, , count]) => count > 0 && scoreSeries(check) in checks.identities);
    for (const [check, reason] of checks.wanting) this.leaveOut(check, reason, 0);
  }

  /** Starts a new baseline if the Definition names another source or period than before. */
  async follow(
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

  /** Forgets the baseline and its alerts. The new one is `period`, with what is `recorded` of it, or the next samples. Returns how many samples it has so far. */
  async rebaseline(
    now: number,
    period?: Period,
    recorded: AsyncIterable<Observation[]> | Observation[][] = [],
  ): Promise<number> {
    const { state } = this;
    this.ledger.resolve(({ kind }) => DRIFT_KINDS.includes(kind), { time: now, sample: state.samples });
    state.drift = { pinned: period, series: {}, answered: 0 };
    this.drift = new Drift(state.drift, this.settings, this.checks?.identities);
    let found = 0;
    for await (const observations of recorded) {
      found += observations.length;
      for (const each of observations) this.drift.observe(each, { sample: state.samples, time: each.time });
    }
    if (period && period.to <= now) this.drift.closeBaselines(state.samples, period.to);
    return found;
  }

  /** `now` is absent in a replay, where each sample's own time stands for it. */
  async observe(batch: Scored[], archive: Archive, now?: number): Promise<void> {
    const { state, ledger } = this;
    const opened: Alert[] = [];
    const isWatched = (name: string): boolean => this.drift.series.has(name);
    for (const scored of batch) {
      const { observation } = scored;
      if (now === undefined) {
        this.tick(observation.time);
        this.hear(observation.time);
      }
      const position = { sample: ++state.samples, time: observation.time };
      const noticed = now === undefined ? position : { ...position, time: now };
      for (const [series, change] of this.drift.observe(observation, position, now)) {
        opened.push(...this.react(series, change, noticed));
      }
      for (const check of observation.hard ?? []) opened.push(...this.failHard(check, position, noticed));
      watchChecks(state, ledger, scored, noticed);
      remember(state.history, observation, position, isWatched);
      for (const [check, reason] of scored.leftOut) this.leaveOut(check, reason, 1);
    }
    if (opened.length === 0) return;
    const recalled = [...(await archive.latest(RECALLED)), ...batch.map(({ observation }) => observation)];
    for (const alert of opened) await this.explain(alert, recalled, archive);
  }

  /** Notes that the source sent something at `time`, sampled or not. */
  hear(time: number): void {
    const { heard } = this.state;
    heard.first ??= time;
    heard.last = Math.max(time, heard.last ?? time);
    if (this.ledger.open.length > 0) this.tick(time);
  }

  /** Opens and resolves the alerts that depend on time alone. */
  tick(now: number): void {
    const { state, ledger } = this;
    watchSource(state, ledger, this.settings, now);
    if (ledger.open.length === 0) return;
    ledger.resolve(
      ({ kind, score }) => {
        if (kind === "hard_failure") return now - Number(state.hardFailures[String(score)]) >= DAY_MS;
        // The series of a check that has changed, or gone, is no longer the one that drifted.
        return DRIFT_KINDS.includes(kind) && !this.drift.series.get(String(score))?.hasDrifted;
      },
      { time: now, sample: state.samples },
    );
  }

  cannotScore(error: ProofmarkError, now: number): void {
    noteBrokenChecks(this.state, this.ledger, error, { time: now, sample: this.state.samples });
  }

  /** Takes the verdict of a scheduled run; without one, there is no schedule any more. */
  onRunFinished(record: RunRecord | undefined, now: number): void {
    watchRuns(this.ledger, record, { time: now, sample: this.state.samples });
  }

  private leaveOut(check: string, reason: Lack, samples: number): void {
    const known = this.state.leftOut.find((each) => each[0] === check && each[1] === reason);
    if (known) known[2] += samples;
    else this.state.leftOut.push([check, reason, samples]);
  }

  private react({ name, mean }: Series, change: Change, now: Position): Alert[] {
    const kind = kindOf(name) === "evaluator" ? "quality_drop" : "shift";
    // A series that swings from one side to the other has a new alert.
    this.ledger.resolve((alert) => alert.kind === kind && alert.score === name, now);
    if (change === "recovered") return [];
    const { stretch } = change;
    const figures = { before: mean, after: stretch.rawSum / stretch.count, count: stretch.count };
    return [this.ledger.raise({ kind, score: name, message: "", ...figures }, stretch, now) as Alert];
  }

  private failHard(check: string, position: Position, now: Position): Alert[] {
    this.state.hardFailures[check] = now.time;
    const opened = this.ledger.raise({ kind: "hard_failure", score: check, message: "" }, position, now);
    const alert = this.ledger.find("hard_failure", check) as Alert;
    const count = alert.count + 1;
    const message = `The fail_hard check ${check} failed on ${plural(count, "sample")} since ${toMinute(alert.began_at)}.`;
    this.ledger.update(alert, { count, message });
    return opened ? [opened] : [];
  }

  /** The last of `recalled` is the monitor's latest sample. */
  private async explain(alert: Alert, recalled: Observation[], archive: Archive): Promise<void> {
    const indexOf = (sample: number): number => Math.max(0, recalled.length - 1 - (this.state.samples - sample));
    const isHard = alert.kind === "hard_failure";
    const since = recalled.slice(indexOf(alert.began_sample), isHard ? undefined : indexOf(alert.opened_sample) + 1);
    const worst = worstOf(alert, since);
    const samples = await archive.samples(worst.map(({ ref }) => ref));
    alert.examples = worst.flatMap((observation) => {
      const sample = samples.get(observation.ref);
      return sample ? [exampleOf(String(alert.score), observation, sample)] : [];
    });
    if (isHard) return;
    alert.concentrated_in = concentrationOf(alert, recalled.slice(0, indexOf(alert.began_sample)), since);
    alert.message = describeChange(alert);
  }
}
