export type { Interval, Score } from "./schemas/score.ts";

/** Far above the rounding error of a mean, far below any difference that a threshold could intend. */
const TOLERANCE = 1e-9;

/** `value >= bound` with a tolerance for rounding, so that the mean of three scores of 0.7 meets a threshold of 0.7. */
export function atLeast(value: number, bound: number): boolean {
  return value >= bound - TOLERANCE * Math.abs(bound);
}

export function atMost(value: number, bound: number): boolean {
  return atLeast(bound, value);
}

/** Drops the last digits, which depend on the order of summing, so that equal runs store equal figures. */
export function stripRoundingError(value: number): number {
  return Number(value.toPrecision(12));
}
