import { differenceInterval, spreadOf } from "./difference.ts";
import { normalCutoff } from "./normal.ts";
import { dropPValue, holm, type Paired } from "./paired.ts";
import { casesToConfirm, casesToRuleOut, detectableDrop } from "./power.ts";

/** Without `maxDrop`, the largest drop that can pass when it is not statistically significant. */
export const TOLERATED_DROP = 0.05;
const ROUNDING = 1e-9;

export interface DropRule {
  alpha: number;
  maxDrop?: number;
}

export interface DropDecision {
  outcome: "pass" | "regression" | "inconclusive";
  /** The mean score minus the baseline's, and its interval at 1 - alpha. */
  difference: number;
  interval: [low: number, high: number];
  /** One-sided, as tested and after the correction for several comparisons. */
  pValue: number;
  adjustedPValue: number;
  /** The smallest drop that these cases would show four times in five; absent when they are too few for any. */
  detectableDrop?: number;
  /** For `inconclusive`: about how many cases like these would settle it. */
  casesNeeded?: number;
}

/** Decides comparisons that are made together, so that `alpha` bounds the chance of any false regression. */
export function decideDrops(comparisons: readonly (Paired & DropRule)[]): DropDecision[] {
  const pValues = comparisons.map(dropPValue);
  const adjusted = holm(pValues);
  return comparisons.map(({ differences, alpha, maxDrop }, index) => {
    const strictest = alpha / comparisons.length;
    // The intervals need no correction: a run passes only if every one of them does.
    const z = normalCutoff(alpha / 2);
    const spread = spreadOf(differences);
    const difference = spread.mean;
    const interval = differenceInterval(spread, z);
    const adjustedPValue = adjusted[index] as number;
    const significant = adjustedPValue <= alpha && difference < 0;
    const passes =
      maxDrop === undefined ? !significant && -difference <= TOLERATED_DROP + ROUNDING : interval[0] > -maxDrop;
    const decision: DropDecision = {
      outcome: passes ? "pass" : significant ? "regression" : "inconclusive",
      difference,
      interval,
      pValue: pValues[index] as number,
      adjustedPValue,
      detectableDrop: detectableDrop(differences, strictest),
    };
    if (decision.outcome !== "inconclusive") return decision;
    const toPass = maxDrop === undefined ? Infinity : casesToRuleOut(spread, maxDrop, z);
    const toFail = casesToConfirm(differences, strictest);
    return { ...decision, casesNeeded: Math.max(spread.pairs + 1, Math.min(toPass, toFail)) };
  });
}
