import { isAbove, mirrored, spreadOf } from "./difference.ts";
import { momentsOf } from "./intervals.ts";
import { normalTail } from "./normal.ts";
import { signFlipTest } from "./sign-flip.ts";
import { leastWhere } from "./solve.ts";

/** Each case's score minus its score in the baseline. */
export interface Paired {
  differences: readonly number[];
  /** Some case was averaged over more trials on one side, which skews its difference even when nothing changed. */
  unevenTrials?: boolean;
}

/** The one-sided p-value of a drop. */
export function dropPValue({ differences, unevenTrials }: Paired): number {
  const p = signFlipTest(differences);
  return unevenTrials ? Math.max(p, intervalPValue(differences)) : p;
}

export function twoSidedPValue(paired: Paired): number {
  const rose = momentsOf(paired.differences).sum > 0;
  const differences = rose ? paired.differences.map((difference) => -difference) : paired.differences;
  return Math.min(1, 2 * dropPValue({ ...paired, differences }));
}

/**
 * The level at which the interval of the difference excludes zero. The sign-flip test assumes symmetric differences.
 * The interval does not, so skewed differences must pass it too.
 */
function intervalPValue(differences: readonly number[]): number {
  const drops = mirrored(spreadOf(differences));
  return 2 * normalTail(leastWhere((z) => !isAbove(drops, 0, z), 0, 40));
}

/** Holm's adjusted p-values, in the order given: the chance of any false finding stays within the level. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  [...pValues.entries()]
    .sort(([, a], [, b]) => a - b)
    .forEach(([index, p], rank) => {
      floor = Math.max(floor, Math.min(1, p * (pValues.length - rank)));
      adjusted[index] = floor;
    });
  return adjusted;
}
