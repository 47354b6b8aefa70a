import { type ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import { compareText } from "../../core/util/text.ts";
import { CaseMean } from "../../metrics/case-mean.ts";
import type { Accumulator, Measure, MetricSetup } from "../../metrics/define.ts";
import type { MetricSpec } from "../../metrics/entry.ts";
import { UNFINISHED_SCORE } from "../execute/score-case.ts";
import type { Gates } from "./gates.ts";

/** A figure over a candidate's whole run, with the bounds on it. */
export interface Aggregate extends Pick<MetricSpec, "name" | "min" | "max" | "isGate"> {
  source: Score["source"];
  measure?: Measure;
  /** Why the metric could not be computed. */
  error?: ProofmarkError;
}

/** Assertions are named by their labels, which can differ in every case. Names past this limit get no mean of their own. */
const MAX_MEANS = 200;

/** Computes each metric, and each check's mean score, for one candidate. */
export class Aggregates {
  private readonly metrics: { spec: MetricSpec; accumulator: Accumulator }[];
  private readonly means = new Map<string, { source: Score["source"]; mean: CaseMean }>();

  constructor(
    private readonly gates: Gates,
    private readonly setup: MetricSetup,
  ) {
    this.metrics = gates.metrics.map((spec) => ({ spec, accumulator: spec.start(setup) }));
    for (const name of gates.thresholds.keys()) {
      this.means.set(name, { source: "EVALUATOR", mean: new CaseMean(setup.repeats) });
    }
  }

  add(result: CaseResult): void {
    for (const { spec, accumulator } of this.metrics) {
      if (spec.tag === undefined || result.tags?.includes(spec.tag)) accumulator.add(result);
    }
    if (result.status === "errored") {
      for (const name of this.gates.thresholds.keys()) this.means.get(name)?.mean.add(result.id, null);
      return;
    }
    for (const { name, source, value } of result.scores) {
      let entry = this.means.get(name);
      if (!entry) {
        if (name === UNFINISHED_SCORE || this.means.size >= MAX_MEANS) continue;
        entry = { source, mean: new CaseMean(this.setup.repeats) };
        this.means.set(name, entry);
      }
      entry.source = source;
      entry.mean.add(result.id, Number(value));
    }
  }

  /** In the order of a report: `overall_score` and `pass_rate`, then the checks, then the other metrics. */
  finish(): Aggregate[] {
    const metrics = this.metrics.map(({ spec: { name, min, max, isGate }, accumulator }): Aggregate => {
      try {
        return { name, min, max, isGate, source: "METRIC", measure: accumulator.finish() };
      } catch (error) {
        return { name, min, max, isGate, source: "METRIC", error: toProofmarkError(error).about(name) };
      }
    });
    const means = [...this.means].map(([name, { source, mean }]): Aggregate => {
      const min = this.gates.thresholds.get(name);
      return { name, min, isGate: min !== undefined, source, measure: mean.finish() };
    });
    return [...metrics.slice(0, 2), ...means.sort((a, b) => compareText(a.name, b.name)), ...metrics.slice(2)];
  }
}
