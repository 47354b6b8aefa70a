import { atLeast } from "../../core/model/score.ts";
import type { Moments } from "../../stats/intervals.ts";
import type { DetectorState, Position, Segment } from "../state.ts";
import { type Level, levelsOf } from "./baseline-bounds.ts";

/** A bet that the mean has fallen by `drop`, with the stake that it places against each level of the baseline. */
interface Bet {
  drop: number;
  weight: number;
  levels: (Level & { stake: number })[];
}

/** The sizes of fall to look for, as multiples of the smallest that matters. The small ones catch a slow decline. */
const BETS = [
  { multiple: 1, weight: 0.2 },
  { multiple: 2, weight: 0.6 },
  { multiple: 5, weight: 0.2 },
];

/** A baseline and an alarm each need at least this many values. */
export const MINIMUM_SAMPLES = 30;

/** The allowed chance of a false alarm is spread over an endless stream. Half of it goes to this many first values. */
const ALPHA_HALF_LIFE = 20_000;
/** When a segment ends, its bet keeps at most this many times the capital that a new bet starts with. */
const MAX_CARRY_OVER = 100;
/**
 * A stream can settle a little under its baseline, by less than matters. It then gathers real evidence of a fall, and
 * sooner or later an unlucky segment makes that fall look large. So a segment must also stand out, at these odds, from
 * the running mean of all values. That mean is taken as at most `slack` times `minDrop` under the baseline.
 */
const RUNNING_MEAN = { odds: 300, slack: 0.6 };
const MAX_EVIDENCE = 1e100;
/** An alarm ends when the log-likelihood ratio for a recovery reaches this. */
const RECOVERY_THRESHOLD = 10;

export function newDetectorState(baseline: Moments, alpha: number): DetectorState {
  return { baseline, alpha, age: 0, seen: { count: baseline.count, sum: baseline.sum }, bets: [] };
}

/**
 * Watches values in 0..1 for a fall of their mean: a Shiryaev-Roberts e-detector. Every value starts a new bet that
 * the mean has fallen, and the winnings are the evidence. The starting capitals add up to 1. So, by Ville's inequality,
 * the chance that a stable stream of independent values ever raises an alarm is at most `alpha`. That includes the
 * chance that the baseline was unusually high.
 */
export class Detector {
  private readonly mean: number;
  private readonly variance: number;
  private readonly bets: Bet[];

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

  /**
   * Takes the next value, scaled to 0..1, and the same value in its own unit. Returns the segment behind an alarm if
   * this value raises one, and `"recovered"` if it ends one.
   */
  add(value: number, raw: number, position: Position): Segment | "recovered" | undefined {
    const { state } = this;
    state.age++;
    if (state.fallen) return this.recover(value, state.fallen);
    const capital = ALPHA_HALF_LIFE / (ALPHA_HALF_LIFE + state.age) ** 2;
    const runningMean = Math.min(
      Math.max(state.seen.sum / state.seen.count, this.mean - RUNNING_MEAN.slack * this.minDrop),
      this.mean,
    );
    state.seen.count++;
    state.seen.sum += value;
    let alarm: Segment | undefined;
    for (const [index, bet] of state.bets.entries()) {
      const { drop, weight, levels } = this.bets[index] as Bet;
      const segment = bet.stretch ?? { ...position, count: 0, sum: 0, rawSum: 0 };
      segment.count++;
      segment.sum += value;
      segment.rawSum += raw;
      const fall = this.mean - segment.sum / segment.count;
      // As in CUSUM, a segment ends once its mean is nearer to the baseline than to the fall that this bet looks for.
      bet.stretch = fall > drop / 2 ? segment : null;
      const maxEvidence = bet.stretch ? MAX_EVIDENCE : MAX_CARRY_OVER * capital;
      bet.beyond = Math.min(
        (bet.beyond + capital) * (1 + this.stakeAt(runningMean, drop) * (runningMean - value)),
        maxEvidence,
      );
      let isSignificant = weight * bet.beyond >= RUNNING_MEAN.odds;
      for (let at = 0; at < levels.length; at++) {
        const { mean, needed, stake } = levels[at] as (typeof levels)[number];
        const evidence = Math.min(((bet.evidence[at] as number) + capital) * (1 + stake * (mean - value)), maxEvidence);
        bet.evidence[at] = evidence;
        isSignificant &&= weight * evidence >= needed;
      }
      if (isSignificant && segment.count >= MINIMUM_SAMPLES && atLeast(fall, this.minDrop)) alarm = segment;
    }
    if (alarm) state.fallen = { count: alarm.count, sum: alarm.sum, recovery: 0 };
    return alarm;
  }

  /** Roughly the Kelly stake for a bet against `level`, limited so that one value can lose at most half the capital. */
  private stakeAt(level: number, drop: number): number {
    const shortfall = this.mean - level;
    const edge = Math.max(drop - shortfall, drop / 2);
    return Math.min(edge / (this.variance + shortfall), 0.5 / Math.max(1 - level, Number.EPSILON)) || 0;
  }

  /**
   * Runs a CUSUM test for a return to the baseline. A mean that stays low then keeps one alert open, and opens no
   * others.
   */
  private recover(value: number, fallen: NonNullable<DetectorState["fallen"]>): "recovered" | undefined {
    fallen.count++;
    fallen.sum += value;
    const gap = Math.min(Math.max(this.mean - fallen.sum / fallen.count, this.minDrop), 2 * this.minDrop);
    fallen.recovery = Math.max(0, fallen.recovery + value - (this.mean - gap / 2));
    if ((fallen.recovery * gap) / (this.variance + gap / 2) < RECOVERY_THRESHOLD) return undefined;
    this.restart();
    return "recovered";
  }

  private restart(): void {
    this.state.fallen = undefined;
    this.state.bets = this.bets.map(({ levels }) => ({ evidence: levels.map(() => 0), beyond: 0, stretch: null }));
  }
}
