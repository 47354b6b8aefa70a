import type { StoredError } from "../../core/errors.ts";
import type { Score } from "../../core/model/score.ts";
import { clip } from "../../core/util/text.ts";
import { UNFINISHED_SCORE } from "../../engine/index.ts";
import type { TrafficSample } from "../ingest/sample.ts";
import type { SeriesStatus } from "../status.ts";
import type { SkippedCheck } from "./skip-reasons.ts";

/** The numbers that one sample adds to the monitor's series. Observations are stored, so the keys cannot be renamed. */
export interface Observation {
  /** The sample's number in the archive of traffic. */
  ref: number;
  time: number;
  /** The sample's value in each series. A tool that was not called has the value 0, which is not stored. */
  values: Record<string, number>;
  /** The comments of the checks that failed or scored under 1, by series. */
  comments?: Record<string, string>;
  /** The `fail_hard` checks that failed. */
  hard?: string[];
  /** The sample has tool calls that could not be read, so it says nothing about which tools are used. */
  callsUnread?: true;
  version?: string;
  model?: string;
  tags?: string[];
}

export interface ScoredSample {
  observation: Observation;
  skipped: SkippedCheck[];
  /** Every check that applies has run, so the lack of an `error` shows that the checks are working. */
  ranAllChecks: boolean;
  /** The error of a check that could not decide. */
  error?: StoredError;
}

export const ERROR_RATE = "error_rate";
const AMOUNTS = ["latency_ms", "cost_eur", "answer_length"];
export const TOOL_PREFIX = "tool:";
const APP_PREFIX = "app:";

/** Keeps sums finite, whatever an app reports. */
const LARGEST_AMOUNT = 1e12;
const MAX_NAME_LENGTH = 100;
const MAX_COMMENT_LENGTH = 300;

export function observationOf(
  ref: number,
  sample: TrafficSample,
  scores: Score[],
  costEur: number | undefined,
): Observation {
  const { time, output, version, model, tags } = sample;
  const observation: Observation = { ref, time, values: {}, version, model, tags: tags.length > 0 ? tags : undefined };
  const { values } = observation;
  if (output.toolCallsUnknown === "unread") observation.callsUnread = true;
  const failed = output.error !== null || !output.completed;
  values[ERROR_RATE] = Number(failed);
  for (const [name, value] of Object.entries(sample.scores ?? {})) values[APP_PREFIX + name] = value;
  // A failed request adds no amounts, tools or check scores, so that an outage opens one alert and not one per series.
  if (!failed) {
    if (output.latencyMs !== undefined) values.latency_ms = Math.min(output.latencyMs, LARGEST_AMOUNT);
    if (costEur !== undefined) values.cost_eur = Math.min(costEur, LARGEST_AMOUNT);
    if (!sample.textless) values.answer_length = output.finalText.length;
    for (const { name } of output.toolCalls) values[TOOL_PREFIX + clip(name, MAX_NAME_LENGTH)] = 1;
  }
  for (const { name, value, passed, failHard, comment } of scores) {
    if (name === UNFINISHED_SCORE) continue;
    if (!failed) values[seriesOfCheck(name)] = Number(value);
    if (passed === false || Number(value) < 1) {
      observation.comments = { ...observation.comments, [seriesOfCheck(name)]: clip(comment, MAX_COMMENT_LENGTH) };
    }
    if (failHard && passed === false) observation.hard = [...(observation.hard ?? []), seriesOfCheck(name)];
  }
  return observation;
}

/**
 * A check's series has the check's name. It gets a prefix if that name is a built-in series or a key of every object.
 */
export function seriesOfCheck(name: string): string {
  return kindOfSeries(name) === "evaluator" && !(name in {}) ? name : `check:${name}`;
}

export function kindOfSeries(series: string): Exclude<SeriesStatus["kind"], "judge"> {
  if (series === ERROR_RATE) return "errors";
  if (AMOUNTS.includes(series)) return "amount";
  return series.startsWith(TOOL_PREFIX) ? "tool" : series.startsWith(APP_PREFIX) ? "app" : "evaluator";
}

/** Returns `undefined` where the sample says nothing about the series. */
export function valueIn({ values, callsUnread }: Observation, series: string): number | undefined {
  return values[series] ?? (series.startsWith(TOOL_PREFIX) && values[ERROR_RATE] === 0 && !callsUnread ? 0 : undefined);
}
