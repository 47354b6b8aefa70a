import type { Moments } from "../../stats/intervals.ts";
import { leastWhere } from "../../stats/solve.ts";

/** One interval of the values that the baseline's true mean may have. */
export interface Level {
  /** The lower end of the interval. */
  mean: number;
  /** The evidence that later samples must add before the whole interval is ruled out. */
  needed: number;
}

const LEVELS = 16;

/**
 * A mixture of stakes, as multiples of the best stake for pass-or-fail values. Larger ones suit values that vary less.
 */
const STAKES = [
  { multiple: 1, weight: 0.75 },
  { multiple: 3, weight: 0.1 },
  { multiple: 9, weight: 0.1 },
];
/** The share of the capital that is never bet, so that the evidence cannot fall to zero. */
const UNSTAKED = 0.05;
/** The first stake is tuned for a true mean this many standard errors under the measured one. */
const TUNED_STANDARD_ERRORS = 2.4;

/**
 * The baseline's mean is only an estimate, and the true mean may be lower. This divides the plausible lower means into
 * intervals. The less plausible the baseline makes an interval, the less evidence later samples need to rule it out.
 */
export function levelsOf(baseline: Moments, alpha: number): Level[] {
  const mean = baseline.sum / baseline.count;
  const lowest = leastWhere((level) => evidenceAgainst(level, baseline) < 1 / alpha, 0, mean);
  const step = (mean - lowest) / LEVELS;
  return Array.from({ length: LEVELS }, (_, index) => {
    const low = lowest + index * step;
    const known = index === LEVELS - 1 ? UNSTAKED : evidenceAgainst(low + step, baseline);
    return { mean: low, needed: 1 / (alpha * known) };
  });
}

/**
 * An e-value against the hypothesis that values in 0..1 have this mean. It is the winnings of bets that they are
 * higher. Fan's inequality gives a lower bound for those winnings from the count, the sum and the sum of squares alone.
 */
function evidenceAgainst(mean: number, { count, sum, sumOfSquares }: Moments): number {
  const excess = sum / mean - count;
  const spread = sumOfSquares / mean ** 2 - (2 * sum) / mean + count;
  const best = TUNED_STANDARD_ERRORS * Math.sqrt(mean / (count * (1 - mean)));
  return STAKES.reduce((total, { multiple, weight }) => {
    const stake = Math.min(multiple * best, 0.8);
    return total + weight * Math.exp(stake * excess + (Math.log1p(-stake) + stake) * spread);
  }, UNSTAKED);
}
