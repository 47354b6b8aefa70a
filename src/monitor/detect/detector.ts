import { atLeast } from "../../core/model/score.ts";
import type { Moments } from "../../stats/intervals.ts";
import { levelsOf } from "./baseline-bounds.ts";

/** Where a sample stands in the monitor's stream. */
export interface Position {
  sample: number;
  time: number;
}

/** The samples since a change seems to have begun. */
export interface Stretch extends Position {
  count: number;
  sum: number;
  /** Of the values in their own unit. */
  rawSum: number;
}

export interface DetectorState {
  baseline: Moments;
  /** Its share of the monitor's chance of a false alarm. */
  alpha: number;
  /** Values since the baseline. */
  age: number;
  /** The baseline's values and all since, but for those during an alarm. */
  seen: { count: number; sum: number };
  /** `evidence` is against each level that the baseline leaves possible, and `beyond` against the usual level. */
  bets: { evidence: number[]; beyond: number; stretch: Stretch | null }[];
  /** Present from an alarm until the recovery. */
  fallen?: { count: number; sum: number; recovery: number };
}

/** The falls that are looked for, as multiples of the least one that matters. Small ones catch slow decay. */
const BETS = [
  { multiple: 1, weight: 0.2 },
  { multiple: 2, weight: 0.6 },
  { multiple: 5, weight: 0.2 },
];

/** No baseline and no alarm rests on fewer values. */
export const MINIMUM_SAMPLES = 30;

/** The chance of a false alarm is spread over all time, half of it over this many values. */
const HALF_SPENT = 20_000;
/** A bet carries into a new stretch at most the evidence of this many fresh starts. */
const CARRIED_STARTS = 100;
/**
 * A stream that has settled a little under its baseline has real evidence of a fall, and sooner or later a stretch
 * whose bad luck makes that look large. So a stretch must also stand out, at these odds, from the mean of all values
 * so far, which may lie up to `slack` times the least fall that matters under the baseline.
 */
const USUAL = { odds: 300, slack: 0.6 };
const MAX_EVIDENCE = 1e100;
/** The log-likelihood ratio that ends an alarm. */
const RECOVERED = 10;

export function newDetectorState(baseline: Moments, alpha: number): DetectorState {
  return { baseline, alpha, age: 0, seen: { count: baseline.count, sum: baseline.sum }, bets: [] };
}

/**
 * Watches values in 0..1 for a fall of their mean: a Shiryaev-Roberts e-detector. Every value starts a new bet that
 * the mean has fallen, and the starting capitals add up to 1, so by Ville's inequality a stable stream of independent
 * values ever raises an alarm with a chance of at most `alpha`, the luck of its baseline included.
 */
export class Detector {
  private readonly mean: number;
  private readonly variance: number;
  private readonly bets: { drop: number; weight: number; levels: { mean: number; needed: number; stake: number }[] }[];

  constructor(
    private readonly state: DetectorState,
    private readonly minDrop: number,
  ) {
    const { count, sum, sumOfSquares } = state.baseline;
    this.mean = sum / count;
    this.variance = Math.max(0, sumOfSquares / count - this.mean ** 2);
    const levels = levelsOf(state.baseline, state.alpha);
    this.bets = BETS.map(({ multiple, weight }) => {
      const drop = Math.min(multiple * minDrop, this.mean);
      return { drop, weight, levels: levels.map((level) => ({ ...level, stake: this.stakeAt(level.mean, drop) })) };
    });
    if (state.bets.length === 0) this.restart();
  }

  /** The stretch that raises an alarm, or `"recovered"` at the value that ends one. */
  add(value: number, raw: number, position: Position): Stretch | "recovered" | undefined {
    const { state } = this;
    state.age++;
    if (state.fallen) return this.recover(value, state.fallen);
    const capital = HALF_SPENT / (HALF_SPENT + state.age) ** 2;
    const usual = Math.min(
      Math.max(state.seen.sum / state.seen.count, this.mean - USUAL.slack * this.minDrop),
      this.mean,
    );
    state.seen.count++;
    state.seen.sum += value;
    let alarm: Stretch | undefined;
    for (const [index, bet] of state.bets.entries()) {
      const { drop, weight, levels } = this.bets[index] as Detector["bets"][number];
      const stretch = bet.stretch ?? { ...position, count: 0, sum: 0, rawSum: 0 };
      stretch.count++;
      stretch.sum += value;
      stretch.rawSum += raw;
      const fall = this.mean - stretch.sum / stretch.count;
      // As in CUSUM, a stretch ends once it is nearer to the baseline than to the fall that this bet looks for.
      bet.stretch = fall > drop / 2 ? stretch : null;
      const most = bet.stretch ? MAX_EVIDENCE : CARRIED_STARTS * capital;
      bet.beyond = Math.min((bet.beyond + capital) * (1 + this.stakeAt(usual, drop) * (usual - value)), most);
      let proven = weight * bet.beyond >= USUAL.odds;
      for (let at = 0; at < levels.length; at++) {
        const { mean, needed, stake } = levels[at] as (typeof levels)[number];
        const evidence = Math.min(((bet.evidence[at] as number) + capital) * (1 + stake * (mean - value)), most);
        bet.evidence[at] = evidence;
        proven &&= weight * evidence >= needed;
      }
      if (proven && stretch.count >= MINIMUM_SAMPLES && atLeast(fall, this.minDrop)) alarm = stretch;
    }
    if (alarm) state.fallen = { count: alarm.count, sum: alarm.sum, recovery: 0 };
    return alarm;
  }

  /** About Kelly's stake, and never more than half the capital. */
  private stakeAt(level: number, drop: number): number {
    const doubt = this.mean - level;
    const edge = Math.max(drop - doubt, drop / 2);
    return Math.min(edge / (this.variance + doubt), 0.5 / Math.max(1 - level, Number.EPSILON)) || 0;
  }

  /** A CUSUM for the way back, so that a mean that stays down does not close its alert and open another. */
  private recover(value: number, fallen: NonNullable<DetectorState["fallen"]>): "recovered" | undefined {
    fallen.count++;
    fallen.sum += value;
    const gap = Math.min(Math.max(this.mean - fallen.sum / fallen.count, this.minDrop), 2 * this.minDrop);
    fallen.recovery = Math.max(0, fallen.recovery + value - (this.mean - gap / 2));
    if ((fallen.recovery * gap) / (this.variance + gap / 2) < RECOVERED) return undefined;
    this.restart();
    return "recovered";
  }

  private restart(): void {
    this.state.fallen = undefined;
    this.state.bets = this.bets.map(({ levels }) => ({ evidence: levels.map(() => 0), beyond: 0, stretch: null }));
  }
}
