/** The one result type: every assertion, evaluator, judge and metric yields it, and every report reads it. */
export interface Score {
  name: string;
  /** A string only when `dataType` is CATEGORICAL. Evaluator and judge values lie in 0..1. */
  value: number | string;
  dataType: "NUMERIC" | "BOOLEAN" | "CATEGORICAL";
  source: "ASSERTION" | "EVALUATOR" | "JUDGE" | "METRIC";
  comment: string;
  /** Absent for a graded check with no pass mark, and for a metric that is only reported. */
  passed?: boolean;
  /** 95% interval, with the case as the unit. */
  interval?: Interval;
  /** The evaluator that gave it, where that has another name. */
  evaluator?: string;
  /** Present when it is not 1. */
  weight?: number;
  failHard?: true;
  /** Facts for metrics and reports, such as a classifier's label or a confusion matrix. */
  details?: Record<string, unknown>;
}

export type Interval = [low: number, high: number];

/** Far above the rounding error of a mean, far below any difference that a threshold could intend. */
const TOLERANCE = 1e-9;

/** `value >= bound`, floating point notwithstanding: three scores of 0.7 meet a threshold of 0.7. */
export function atLeast(value: number, bound: number): boolean {
  return value >= bound - TOLERANCE * Math.abs(bound);
}

export function atMost(value: number, bound: number): boolean {
  return atLeast(bound, value);
}

/** Drops the last digits, which depend on the order of summing, so that equal runs store equal figures. */
export function settle(value: number): number {
  return Number(value.toPrecision(12));
}
