import type { Moments } from "../../stats/intervals.ts";
import { leastWhere } from "../../stats/solve.ts";

/** One stretch of the values that the baseline's true mean may have. */
export interface Level {
  /** Its lower end. */
  mean: number;
  /** The evidence that later samples must add, to rule the whole stretch out. */
  needed: number;
}

const LEVELS = 16;

/** Stakes as multiples of the best one for pass-or-fail values; the larger suit values that vary less. */
const STAKES = [
  { multiple: 1, weight: 0.75 },
  { multiple: 3, weight: 0.1 },
  { multiple: 9, weight: 0.1 },
];
const UNSTAKED = 0.05;
/** How many standard errors under the baseline's mean the first stake is made for. */
const AIM = 2.4;

/**
 * The baseline's mean is itself an estimate. This cuts the lower means that it leaves possible into stretches, and
 * asks less of later samples where the baseline already speaks against a stretch.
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
 * An e-value against "these values in 0..1 have this mean": the winnings of bets that they are higher, bounded from
 * below by Fan's inequality, so that the moments are enough.
 */
function evidenceAgainst(mean: number, { count, sum, sumOfSquares }: Moments): number {
  const excess = sum / mean - count;
  const spread = sumOfSquares / mean ** 2 - (2 * sum) / mean + count;
  const best = AIM * Math.sqrt(mean / (count * (1 - mean)));
  return STAKES.reduce((total, { multiple, weight }) => {
    const stake = Math.min(multiple * best, 0.8);
    return total + weight * Math.exp(stake * excess + (Math.log1p(-stake) + stake) * spread);
  }, UNSTAKED);
}
