import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import { hashOf } from "../../core/util/hash.ts";
import { ERROR_RATE, kindOfSeries, type Observation, valueIn } from "../score/observation.ts";
import { DAY_MS } from "../settings.ts";
import type { DriftState, Position } from "../state.ts";
import { MINIMUM_SAMPLES } from "./detector.ts";
import { Series, type SeriesChange } from "./series.ts";

/**
 * A monitor may raise a false alarm with a chance of 5% in all. The checks get most of that, so that they alert
 * soonest.
 */
const ALPHA = { checks: 0.04, others: 0.01 };
/** Whenever a part of that chance is handed out, this share of the remainder is kept for series that appear later. */
const RESERVED_SHARE = 0.1;
const WEEK_MS = 7 * DAY_MS;
/** Apps name their own tools and scores, so the number of series needs a limit. */
const MAX_PER_KIND = 40;

/**
 * Holds all series of one monitor. It decides when their baselines close, and how they share the chance of a false
 * alarm.
 */
export class DriftTracker {
  readonly series = new Map<string, Series>();
  private readonly ignored: Set<string>;
  private learning: Series[];

  /**
   * `identities` has the hash of each check. If a check has changed since the state was stored, its series starts
   * again.
   */
  constructor(
    private readonly state: DriftState,
    private readonly settings: MonitorSettings,
    private readonly identities?: Record<string, string>,
    formerIdentities = identities,
  ) {
    this.ignored = new Set(settings.ignore);
    for (const [name, known] of Object.entries(state.series)) {
      if (identities && known.identity === this.identityOf(name, formerIdentities)) {
        known.identity = this.identityOf(name);
      }
      const stale = identities && known.identity !== this.identityOf(name);
      if (stale || this.isIgnored(name)) delete state.series[name];
      else this.series.set(name, new Series(name, known, settings));
    }
    this.learning = [...this.series.values()].filter(({ isLearning }) => isLearning);
  }

  /**
   * Adds a sample to every series, and returns those that changed. A sample dated after `now` cannot close a baseline
   * early.
   */
  observe(observation: Observation, position: Position, now = Infinity): [Series, SeriesChange][] {
    const { state } = this;
    if (state.pinned && position.time < state.pinned.from) return [];
    const clock = { ...position, time: Math.min(position.time, now) };
    this.closeBaselines(clock.sample - 1, clock.time);
    for (const name in observation.values) if (!this.series.has(name)) this.addSeries(name, clock);
    const changes: [Series, SeriesChange][] = [];
    for (const series of this.series.values()) {
      const value = valueIn(observation, series.name);
      const change = value === undefined ? undefined : series.add(value, position);
      if (change) changes.push([series, change]);
    }
    if (observation.values[ERROR_RATE] === 0 && state.answered < this.settings.baseline_samples) state.answered++;
    this.closeBaselines(clock.sample, clock.time);
    return changes;
  }

  /** Closes the baselines that are complete once `sample` samples have been seen and it is `time`. */
  closeBaselines(sample: number, time: number): void {
    if (this.learning.length === 0) return;
    const { pinned } = this.state;
    // A baseline with too few values after a week gets another week. Otherwise one test request, sent long before the
    // launch, would make the baseline close at its 30th value.
    for (const { state } of this.learning) {
      if (time >= state.weekEnds && state.baseline.count < MINIMUM_SAMPLES) state.weekEnds = time + WEEK_MS;
    }
    const due = this.learning.filter(({ state: { start, weekEnds, baseline } }) => {
      if (baseline.count < MINIMUM_SAMPLES) return false;
      if (pinned && start.time < pinned.to) return time >= pinned.to;
      return sample - start.sample + 1 >= this.settings.baseline_samples || time >= weekEnds;
    });
    if (due.length === 0) return;
    const alphas = due.map((series) => this.alphaFor(series));
    for (const [index, series] of due.entries()) series.closeBaseline(alphas[index] as number, time);
    this.learning = this.learning.filter(({ isLearning }) => isLearning);
  }

  private alphaFor({ name }: Series): number {
    const group = alphaGroupOf(name);
    const members = [...this.series.values()].filter((series) => alphaGroupOf(series.name) === group);
    const sides = members.flatMap(({ state }) => state.sides);
    const left = sides.reduce((rest, { detector }) => rest - (detector?.alpha ?? 0), ALPHA[group]);
    return ((1 - RESERVED_SHARE) * left) / members.filter(({ isLearning }) => isLearning).length;
  }

  private addSeries(name: string, position: Position): void {
    const kind = kindOfSeries(name);
    if (this.isIgnored(name)) return;
    if ([...this.series.keys()].filter((other) => kindOfSeries(other) === kind).length >= MAX_PER_KIND) return;
    // Every sample counts towards the error rate, so other series take their baseline period from that one.
    const errorRate = this.series.get(ERROR_RATE);
    const { start, weekEnds } =
      errorRate && (errorRate.isLearning || kind === "tool")
        ? errorRate.state
        : { start: position, weekEnds: position.time + WEEK_MS };
    const state = {
      identity: this.identityOf(name),
      count: 0,
      start,
      weekEnds,
      baseline: { count: 0, sum: 0 },
      first: [],
      sides: [],
    };
    const series = new Series(name, state, this.settings);
    this.state.series[name] = state;
    this.series.set(name, series);
    this.learning.push(series);
    if (kind !== "tool") return;
    // A tool that is first seen now went uncalled in every sample so far.
    const uncalled = Math.min(this.state.answered, errorRate?.state.baseline.count ?? Infinity);
    for (let count = 0; count < uncalled; count++) series.add(0, position);
    this.closeBaselines(position.sample - 1, position.time);
  }

  private isIgnored(name: string): boolean {
    return this.ignored.has(name) || (kindOfSeries(name) === "tool" && this.ignored.has("tool_mix"));
  }

  /** A check can give scores under other names than its own. Their series start again when any check changes. */
  private identityOf(name: string, identities = this.identities): string | undefined {
    if (kindOfSeries(name) !== "evaluator" || !identities) return undefined;
    return identities[name] ?? hashOf(identities);
  }
}

function alphaGroupOf(name: string): keyof typeof ALPHA {
  return kindOfSeries(name) === "evaluator" ? "checks" : "others";
}
