import type { Score } from "../../core/model/score.ts";
import { clip } from "../../core/util/text.ts";
import { UNFINISHED } from "../../engine/execute/score-case.ts";
import type { Sample } from "../ingest/sample.ts";
import type { SeriesStatus } from "../status.ts";

export type SeriesKind = SeriesStatus["kind"];

/** What the detectors need of one scored sample. */
export interface Observation {
  /** Finds the sample in its archive. */
  ref: number;
  time: number;
  /** By series. Those of tools that were not called are 0, and left out. */
  values: Record<string, number>;
  /** By check: what one that fell short found. */
  comments?: Record<string, string>;
  /** The `fail_hard` checks that failed. */
  hard?: string[];
  /** The sample has tool calls that could not be read, so it says nothing about which tools are used. */
  callsUnread?: true;
  version?: string;
  model?: string;
  tags?: string[];
}

export const ERROR_RATE = "error_rate";
const AMOUNTS = ["latency_ms", "cost_eur", "answer_length"];
export const TOOL = "tool:";
const APP = "app:";

/** Keeps sums finite, whatever an app reports. */
const LARGEST_AMOUNT = 1e12;
const MAX_NAME_LENGTH = 100;
const MAX_COMMENT_LENGTH = 300;

export function observationOf(ref: number, sample: Sample, scores: Score[], costEur: number | undefined): Observation {
  const { time, output, version, model, tags } = sample;
  const observation: Observation = { ref, time, values: {}, version, model, tags: tags.length > 0 ? tags : undefined };
  const { values } = observation;
  if (output.toolCallsUnknown === "unread") observation.callsUnread = true;
  const failed = output.error !== null || !output.completed;
  values[ERROR_RATE] = Number(failed);
  for (const [name, value] of Object.entries(sample.scores ?? {})) values[APP + name] = value;
  // An outage is one alert, on the error rate, and not another on every score.
  if (!failed) {
    if (output.latencyMs !== undefined) values.latency_ms = Math.min(output.latencyMs, LARGEST_AMOUNT);
    if (costEur !== undefined) values.cost_eur = Math.min(costEur, LARGEST_AMOUNT);
    if (!sample.textless) values.answer_length = output.finalText.length;
    for (const { name } of output.toolCalls) values[TOOL + clip(name, MAX_NAME_LENGTH)] = 1;
  }
  for (const { name, value, passed, failHard, comment } of scores) {
    if (name === UNFINISHED) continue;
    if (!failed) values[scoreSeries(name)] = Number(value);
    if (passed === false || Number(value) < 1) {
      observation.comments = { ...observation.comments, [scoreSeries(name)]: clip(comment, MAX_COMMENT_LENGTH) };
    }
    if (failHard && passed === false) observation.hard = [...(observation.hard ?? []), scoreSeries(name)];
  }
  return observation;
}

/** A check keeps its name, unless a series of another kind has it. */
export function scoreSeries(name: string): string {
  return kindOf(name) === "evaluator" && !(name in {}) ? name : `check:${name}`;
}

export function kindOf(series: string): Exclude<SeriesKind, "judge"> {
  if (series === ERROR_RATE) return "errors";
  if (AMOUNTS.includes(series)) return "amount";
  return series.startsWith(TOOL) ? "tool" : series.startsWith(APP) ? "app" : "evaluator";
}

/** `undefined` where the sample says nothing about the series. */
export function valueIn({ values, callsUnread }: Observation, series: string): number | undefined {
  return values[series] ?? (series.startsWith(TOOL) && values[ERROR_RATE] === 0 && !callsUnread ? 0 : undefined);
}
