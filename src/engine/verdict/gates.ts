import { ProofmarkError } from "../../core/errors.ts";
import type { Score } from "../../core/model/score.ts";
import type { MetricEntry } from "../../metrics/define.ts";
import { type MetricSpec, parseMetric } from "../../metrics/entry.ts";
import type { RegressionTraits } from "../../metrics/regression.ts";

/** A gate on how far a candidate may fall below its baseline. */
export type RegressionGate = MetricSpec & RegressionTraits;

/** Every bound that a candidate must meet. */
export interface Gates {
  metrics: MetricSpec[];
  /** The lowest mean score that passes, by the name of the check. */
  thresholds: Map<string, number>;
  /** Comparisons with the baseline, which no single candidate's results can decide. */
  regressions: RegressionGate[];
  /** The gates, by name, whose cases a filter left out of the run. */
  filteredOut: Set<string>;
  /** The tools that a gate may name. */
  knownTools?: ReadonlySet<string>;
}

function isRegressionGate(metric: MetricSpec): metric is RegressionGate {
  return "dropRule" in metric;
}

export function gatesOf(metrics: MetricSpec[], thresholds: Map<string, number>): Gates {
  const regressions = metrics.filter(isRegressionGate);
  for (const { name, min, max, at } of regressions) {
    if (min === undefined && max === undefined) continue;
    throw new ProofmarkError("invalid_value", `${name} takes no min or max`, { at, hint: "Set params.max_drop." });
  }
  return {
    metrics: metrics.filter((metric) => !isRegressionGate(metric)),
    thresholds,
    regressions,
    filteredOut: new Set(),
  };
}

/** Gates as a run's record keeps them, so that its shards can be decided together without the evaluation. */
export interface StoredGates {
  metrics: MetricEntry[];
  thresholds: Record<string, number>;
  knownTools?: string[];
}

/** Returns `undefined` if the gates cannot be stored, because one of them needs a baseline or the user's code. */
export function storeGates({ metrics, thresholds, regressions, knownTools }: Gates): StoredGates | undefined {
  const entries = metrics.flatMap(({ name, stored }) => (stored ? [{ name, ...stored }] : []));
  if (regressions.length > 0 || entries.length < metrics.length) return undefined;
  const named = metrics.flatMap(({ needs }) => needs?.tools ?? []).filter((name) => knownTools?.has(name));
  return { metrics: entries, thresholds: Object.fromEntries(thresholds), knownTools: named };
}

/** The shards share their metrics; a threshold on a row's own check is known only to the shards that ran it. */
export function gatesFromStored(shards: StoredGates[]): Gates {
  const metrics = (shards[0]?.metrics ?? []).map((entry) => parseMetric(entry));
  const gates = gatesOf(metrics, new Map(shards.flatMap(({ thresholds }) => Object.entries(thresholds))));
  return { ...gates, knownTools: new Set(shards.flatMap(({ knownTools = [] }) => knownTools)) };
}

/** Whether a regression gate covers a case with these tags, if the baseline has the case too. */
export function hasRegressionGateFor({ regressions }: Gates, tags: string[] = []): boolean {
  return regressions.some(({ tag }) => tag === undefined || tags.includes(tag));
}

export type CheckIdentity = Pick<Score, "name" | "source">;

/** Whether a gate limits how often this check may fail in cases with these tags. If none does, it must always pass. */
export function coversFailure(gates: Gates, check: CheckIdentity, tags: string[] = []): boolean {
  return gates.thresholds.has(check.name) || gates.metrics.some((metric) => metricCovers(metric, check, tags));
}

/** Whether some gate would notice a low grade from a check with no pass mark. A pass rate would not. */
export function coversGrade(gates: Gates, check: CheckIdentity, tags: string[] = []): boolean {
  return (
    gates.thresholds.has(check.name) ||
    gates.metrics.some((metric) => metric.readsGrades && metricCovers(metric, check, tags))
  );
}

/** Whether the figure of this name is computed from the check's scores. */
export function isComputedFrom({ metrics }: Gates, figure: string, check: CheckIdentity): boolean {
  const covers = metrics.find(({ name }) => name === figure)?.covers;
  return figure === check.name || covers === "all" || covers?.(check) === true;
}

function metricCovers({ covers, min, isGate, tag }: MetricSpec, check: CheckIdentity, tags: string[]): boolean {
  if (!covers || (tag !== undefined && !tags.includes(tag))) return false;
  return covers === "all" ? min !== undefined : isGate && covers(check);
}
