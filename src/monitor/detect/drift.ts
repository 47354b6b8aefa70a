import { hashOf } from "../../core/util/hash.ts";
import { ERROR_RATE, kindOf, type Observation, valueIn } from "../score/observation.ts";
import { DAY_MS, type Settings } from "../settings.ts";
import { MINIMUM_SAMPLES, type Position } from "./detector.ts";
import { type Change, Series, type SeriesState } from "./series.ts";

export interface Period {
  from: number;
  to: number;
}

/** A monitor's 5% chance of ever raising a false alarm. Most goes to the checks, so that they are heard soonest. */
const ALPHA = { checks: 0.04, others: 0.01 };
/** Of what is left of it, this much stays for series that appear later. */
const KEPT_BACK = 0.1;
const WEEK_MS = 7 * DAY_MS;
/** Apps name their own tools and scores. */
const MAX_PER_KIND = 40;

export interface DriftState {
  pinned?: Period;
  series: Record<string, SeriesState>;
  /** The samples that a tool could have been called in, while the baseline was open. */
  answered: number;
}

/** All series of one monitor: when their baselines close, and how they share the chance of a false alarm. */
export class Drift {
  readonly series = new Map<string, Series>();
  private readonly ignored: Set<string>;
  private learning: Series[];

  /** `identities` tells the checks apart; the series of one that has changed starts again. */
  constructor(
    private readonly state: DriftState,
    private readonly settings: Settings,
    private readonly identities?: Record<string, string>,
    formerIdentities = identities,
  ) {
    this.ignored = new Set(settings.ignore);
    for (const [name, known] of Object.entries(state.series)) {
      if (identities && known.identity === this.identityOf(name, formerIdentities))
        known.identity = this.identityOf(name);
      const stale = identities && known.identity !== this.identityOf(name);
      if (stale || this.isIgnored(name)) delete state.series[name];
      else this.series.set(name, new Series(name, known, settings));
    }
    this.learning = [...this.series.values()].filter(({ isLearning }) => isLearning);
  }

  /** A sample that is dated after `now` does not end a baseline early. */
  observe(observation: Observation, position: Position, now = Infinity): [Series, Change][] {
    const { state } = this;
    if (state.pinned && position.time < state.pinned.from) return [];
    const clock = { ...position, time: Math.min(position.time, now) };
    this.closeBaselines(clock.sample - 1, clock.time);
    for (const name in observation.values) if (!this.series.has(name)) this.begin(name, clock);
    const changes: [Series, Change][] = [];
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
    // A week with too few values gets another. Else one trial request, long before the launch, would leave a baseline of 30.
    for (const { state } of this.learning) {
      if (time >= state.weekEnds && state.baseline.count < MINIMUM_SAMPLES) state.weekEnds = time + WEEK_MS;
    }
    const due = this.learning.filter(({ state: { start, weekEnds, baseline } }) => {
      if (baseline.count < MINIMUM_SAMPLES) return false;
      if (pinned && start.time < pinned.to) return time >= pinned.to;
      return sample - start.sample + 1 >= this.settings.baseline_samples || time >= weekEnds;
    });
    if (due.length === 0) return;
    const shares = due.map((series) => this.shareFor(series));
    for (const [index, series] of due.entries()) series.close(shares[index] as number, time);
    this.learning = this.learning.filter(({ isLearning }) => isLearning);
  }

  private shareFor({ name }: Series): number {
    const pool = poolOf(name);
    const members = [...this.series.values()].filter((series) => poolOf(series.name) === pool);
    const sides = members.flatMap(({ state }) => state.sides);
    const left = sides.reduce((rest, { detector }) => rest - (detector?.alpha ?? 0), ALPHA[pool]);
    return ((1 - KEPT_BACK) * left) / members.filter(({ isLearning }) => isLearning).length;
  }

  private begin(name: string, position: Position): void {
    const kind = kindOf(name);
    if (this.isIgnored(name)) return;
    if ([...this.series.keys()].filter((other) => kindOf(other) === kind).length >= MAX_PER_KIND) return;
    // Every sample counts towards the error rate, so its baseline is the monitor's.
    const main = this.series.get(ERROR_RATE);
    const { start, weekEnds } =
      main && (main.isLearning || kind === "tool")
        ? main.state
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
    const uncalled = Math.min(this.state.answered, main?.state.baseline.count ?? Infinity);
    for (let count = 0; count < uncalled; count++) series.add(0, position);
    this.closeBaselines(position.sample - 1, position.time);
  }

  private isIgnored(name: string): boolean {
    return this.ignored.has(name) || (kindOf(name) === "tool" && this.ignored.has("tool_mix"));
  }

  /** A check can give scores under names of its own; those follow the checks as a whole. */
  private identityOf(name: string, identities = this.identities): string | undefined {
    if (kindOf(name) !== "evaluator" || !identities) return undefined;
    return identities[name] ?? hashOf(identities);
  }
}

function poolOf(name: string): keyof typeof ALPHA {
  return kindOf(name) === "evaluator" ? "checks" : "others";
}
