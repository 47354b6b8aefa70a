import { isAbove, type Spread } from "./difference.ts";
import { momentsOf } from "./intervals.ts";
import { normalCutoff } from "./normal.ts";
import { leastWhere } from "./solve.ts";

/** Both estimates aim to succeed four times in five. */
const Z_POWER = 0.8416212335729143;
const MAX_CASES = 1e9;

/**
 * The smallest drop that a one-sided test at `alpha` finds on this many pairs, with the noise that they show. It
 * supposes the hardest drop to see: a few cases that break outright. `undefined` when not even all of them would do.
 */
export function detectableDrop(differences: readonly number[], alpha: number): number | undefined {
  const count = differences.length;
  if (0.5 ** count > alpha) return undefined;
  // Noise moves scores up and down alike, so it is estimated from the direction that moved less.
  const sumOfSquaresWithSign = (sign: number): number =>
    momentsOf(differences.filter((each) => each * sign > 0)).sumOfSquares;
  const noise = (2 * Math.min(sumOfSquaresWithSign(1), sumOfSquaresWithSign(-1))) / count;
  const z = normalCutoff(alpha);
  return leastWhere((drop) => isFound(count, drop, Math.min(1, noise + drop), 1, z), 0, 1);
}

/** About how many pairs like these would make their drop significant. `Infinity` when there is no drop. */
export function casesToConfirm(differences: readonly number[], alpha: number): number {
  const { count, sum, sumOfSquares } = momentsOf(differences);
  if (sum >= 0) return Infinity;
  const step = sumOfSquares / differences.reduce((total, each) => total + Math.abs(each), 0);
  const z = normalCutoff(alpha);
  return minCases((cases) => 0.5 ** cases <= alpha && isFound(cases, -sum / count, sumOfSquares / count, step, z));
}

/** About how many pairs like these would rule out a drop of `maxDrop` at `z`. `Infinity` when theirs is that large. */
export function casesToRuleOut(spread: Spread, maxDrop: number, z: number): number {
  const square = spread.shares.reduce((sum, [difference, share]) => sum + share * difference ** 2, 0);
  return minCases((pairs) => isAbove({ ...spread, pairs }, samplingShortfall(pairs, spread.mean, square) - maxDrop, z));
}

/** The normal form of the sign-flip test, with a continuity correction of one `step`. */
function isFound(cases: number, drop: number, square: number, step: number, z: number): boolean {
  return drop - samplingShortfall(cases, drop, square) - step / cases >= z * Math.sqrt(square / cases);
}

/** How far short of its expected value a mean falls one time in five. */
function samplingShortfall(cases: number, mean: number, square: number): number {
  return Z_POWER * Math.sqrt(Math.max(0, square - mean * mean) / cases);
}

function minCases(areEnough: (cases: number) => boolean): number {
  if (!areEnough(MAX_CASES)) return Infinity;
  return Math.floor(leastWhere((cases) => areEnough(Math.floor(cases)), 1, MAX_CASES));
}
