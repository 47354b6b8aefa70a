import { type Alert, type AlertExample, type AlertSlice, iso } from "../../core/model/alert.ts";
import { clip, formatNumber, quote } from "../../core/util/text.ts";
import { momentsOf } from "../../stats/intervals.ts";
import type { TrafficSample } from "../ingest/sample.ts";
import { ERROR_RATE, kindOfSeries, type Observation, TOOL_PREFIX, valueIn } from "../score/observation.ts";

const MAX_EXAMPLES = 5;
const MAX_TEXT_LENGTH = 500;
// A slice is the traffic of one version, tag or model. An alert names a slice only if it meets these three conditions.
/** It accounts for at least this share of the change. */
const MIN_SHARE = 0.6;
/** That share exceeds its share of the traffic by at least this much. */
const MIN_EXCESS_SHARE = 0.25;
/** The excess is at least this many standard errors, so it is unlikely to be chance. */
const STANDARD_ERRORS = 3;
const MAX_SLICES = 50;

/**
 * How far a sample lies from the baseline, in the direction of the alert. It is positive for the samples behind the
 * alert.
 */
function deviationOf({ kind, score, before, after }: Alert, observation: Observation): number {
  if (score === null) return 0;
  if (kind === "hard_failure") return Number(observation.hard?.includes(score) ?? false);
  const value = valueIn(observation, score);
  return value === undefined ? 0 : (value - Number(before)) * Math.sign(Number(after) - Number(before));
}

export function isFailing(alert: Alert, observation: Observation): boolean {
  return deviationOf(alert, observation) > 0;
}

/** The observations that count most towards an alert. Among equally bad ones, the latest come first. */
export function worstObservations(alert: Alert, observations: Observation[]): Observation[] {
  const failing = observations.filter((each) => isFailing(alert, each)).reverse();
  return failing.sort((a, b) => deviationOf(alert, b) - deviationOf(alert, a)).slice(0, MAX_EXAMPLES);
}

export function exampleOf(
  series: string,
  observation: Observation,
  { id, time, input, output, version }: TrafficSample,
): AlertExample {
  return {
    id: clip(id, MAX_TEXT_LENGTH),
    time: iso(time),
    value: valueIn(observation, series) ?? null,
    input: clip(input, MAX_TEXT_LENGTH),
    output: clip(output.finalText, MAX_TEXT_LENGTH),
    comment: observation.comments?.[series] ?? clip(output.error ?? "", MAX_TEXT_LENGTH),
    version,
  };
}

/**
 * Finds the slice that accounts for most of a change, if there is one. Each slice's contribution to the mean is
 * compared with its own earlier contribution. So a slice that was always worse is not blamed, but one that is new or
 * has grown is.
 */
export function responsibleSlice(alert: Alert, earlier: Observation[], since: Observation[]): AlertSlice | null {
  const series = String(alert.score);
  const hasValue = (each: Observation): boolean => valueIn(each, series) !== undefined;
  const [before, after] = [earlier.filter(hasValue), since.filter(hasValue)];
  const contributionOf = (isIn: (observation: Observation) => boolean): Estimate => {
    const deviation = (each: Observation): number => (isIn(each) ? deviationOf(alert, each) : 0);
    const [then, now] = [estimateOf(before.map(deviation)), estimateOf(after.map(deviation))];
    return { mean: now.mean - then.mean, variance: now.variance + then.variance };
  };
  const whole = contributionOf(() => true).mean;
  const usual = before.length > 0 ? before : after;
  const found = commonSlices(after).flatMap(({ by, name }): AlertSlice[] => {
    const isIn = (each: Observation): boolean =>
      by === "tag" ? (each.tags?.includes(name) ?? false) : each[by] === name;
    const part = contributionOf(isIn);
    const size = usual.filter(isIn).length / usual.length;
    const share = part.mean / whole;
    const isBeyondChance = part.mean - size * whole >= STANDARD_ERRORS * (1 - size) * Math.sqrt(part.variance);
    if (!(whole > 0 && share >= MIN_SHARE && share - size >= MIN_EXCESS_SHARE && isBeyondChance)) return [];
    const { sum, count } = momentsOf(after.filter(isIn).map((each) => valueIn(each, series) as number));
    return [{ by, name: clip(name, MAX_TEXT_LENGTH), mean: sum / count, share: Math.min(share, 1) }];
  });
  // If several slices explain the change, the one furthest from the baseline is the most specific.
  const distance = ({ mean }: AlertSlice): number => Math.abs(mean - Number(alert.before));
  return found.sort((a, b) => distance(b) - distance(a))[0] ?? null;
}

/** A mean, and the variance of that mean. */
interface Estimate {
  mean: number;
  variance: number;
}

function estimateOf(values: number[]): Estimate {
  const { count, sum, sumOfSquares } = momentsOf(values);
  if (count === 0) return { mean: 0, variance: 0 };
  const mean = sum / count;
  return { mean, variance: Math.max(0, sumOfSquares / count - mean ** 2) / count };
}

/** The most frequent slices. There can be as many tags as samples, and a rare one cannot explain a change. */
function commonSlices(observations: Observation[]): Pick<AlertSlice, "by" | "name">[] {
  const named = observations.flatMap(({ version, model, tags = [] }) => [
    ...(version === undefined ? [] : [{ by: "version" as const, name: version }]),
    ...tags.map((name) => ({ by: "tag" as const, name })),
    ...(model === undefined ? [] : [{ by: "model" as const, name: model }]),
  ]);
  const groups = [...Map.groupBy(named, ({ by, name }) => `${by} ${name}`).values()];
  return groups
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_SLICES)
    .flatMap((group) => group.slice(0, 1));
}

export function describeChange({ score, before, after, count, began_at, concentrated_in: slice }: Alert): string {
  const series = String(score);
  const what =
    kindOfSeries(series) === "tool"
      ? `The share of answers that call ${series.slice(TOOL_PREFIX.length)}`
      : series === ERROR_RATE
        ? "The error rate"
        : series;
  const rounded = (value: number | null): string => formatNumber(Number(Number(value).toPrecision(3)));
  const move = `${Number(after) < Number(before) ? "fell" : "rose"} from ${rounded(before)} to ${rounded(after)}`;
  const where = slice ? `, mostly in ${slice.by} ${quote(slice.name)} (${rounded(slice.mean)})` : "";
  return `${what} ${move} over ${count} samples since about ${toMinute(began_at)}${where}.`;
}

export function toMinute(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}
