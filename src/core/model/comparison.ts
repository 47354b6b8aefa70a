import { plural } from "../util/text.ts";
import type { CaseList, Comparison } from "./schemas/comparison.ts";

export type { CaseList, Comparison, Difference, LeftOut, Stability } from "./schemas/comparison.ts";

/** A difference is significant if chance would give it less often than this. */
const SIGNIFICANCE = 0.05;

export function isSignificant({ adjustedPValue }: Pick<Comparison, "adjustedPValue">): boolean {
  return adjustedPValue <= SIGNIFICANCE;
}

export function caseList(ids: string[], limit: number): CaseList {
  return { count: ids.length, ids: ids.sort().slice(0, limit) };
}

/** A difference of scores in 0..1 for people: 0.025 is "2.5 points". */
export function formatPoints(difference: number, digits = 3): string {
  return plural(Number((difference * 100).toPrecision(digits)), "point");
}

export function formatPValue(p: number): string {
  if (p < 1e-300) return "p < 1e-300";
  return `p = ${p < 1e-4 ? p.toExponential(2) : Number(p.toPrecision(3))}`;
}
