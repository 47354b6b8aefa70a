import { plural } from "../util/text.ts";
import type { Interval } from "./score.ts";

/** How many cases of some kind there are, with their ids in sorted order; a stored run keeps only the first. */
export interface CaseList {
  count: number;
  ids: string[];
}

/** Two means over the same cases. */
export interface Difference {
  /** The cases that both sides scored. */
  paired: number;
  before: number;
  after: number;
  difference: number;
  interval: Interval;
  /** Two-sided. */
  pValue: number;
}

/** What a comparison leaves out, because the two sides did not measure the same thing. */
export interface LeftOut {
  added: CaseList;
  removed: CaseList;
  edited: CaseList;
  errored: CaseList;
  /** Evaluators that are new or gone, or whose rubric, judge or parameters changed. */
  evaluators: string[];
}

/** One candidate's case scores against another's, paired by case id. */
export interface Comparison extends Difference {
  /** The candidate that gave the `before` scores. */
  baseline: string;
  /** `pValue`, corrected for the other comparisons made with it. */
  adjustedPValue: number;
  /** Cases that score lower, and higher, than before. */
  broke: CaseList;
  fixed: CaseList;
  leftOut: LeftOut;
}

/** With several trials: cases that both passed and failed, and cases that failed every time. */
export interface Stability {
  flaky: CaseList;
  steadyFailures: CaseList;
}

/** A run that `--early-stop` ended before its last case. */
export interface EarlyStopRecord {
  /** Results that it has, of those that the whole run would have had. */
  ran: number;
  of: number;
  /** At most this is the chance that the whole run would have had another verdict. */
  risk: number;
}

/** A difference is called real when chance would give it less often than this. */
const SIGNIFICANCE = 0.05;

export function isReal({ adjustedPValue }: Pick<Comparison, "adjustedPValue">): boolean {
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
