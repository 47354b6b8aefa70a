import type { StoredError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { comparesCase, coversFailure, coversGrade, type Gates } from "./gates.ts";
import type { Rules } from "./rules.ts";

/** Results that share a cause, with a few of their ids. */
export interface Group {
  count: number;
  ids: string[];
  /** The error of the first of these cases. */
  error?: StoredError;
}

const IDS_KEPT = 3;

/** What single results say about a candidate, whatever its aggregates do. Keyed by check name or error code. */
export class Findings {
  readonly hardFailures = new Map<string, Group>();
  readonly uncoveredFailures = new Map<string, Group>();
  readonly unmarkedGrades = new Map<string, Group>();
  readonly errors = new Map<string, Group>();

  constructor(private readonly rules: Rules) {}

  add(result: CaseResult): void {
    if (result.error) note(this.errors, result.error.code, result.id, result.error);
    // An errored case's other checks still count: a failure that no retry can undo outranks the outage.
    for (const score of result.scores) {
      if (score.passed || isCovered(this.rules, this.rules.gates, score, result)) continue;
      const failures = score.failHard ? this.hardFailures : this.uncoveredFailures;
      note(score.passed === undefined ? this.unmarkedGrades : failures, score.name, result.id);
    }
  }

  /** Drops the failures of a check whose verdicts turned out to mean nothing. */
  forget(check: string): void {
    this.hardFailures.delete(check);
    this.uncoveredFailures.delete(check);
  }
}

/** Whether each check that a result failed is made up for by a gate that its candidate met in this run. */
export function isExcused(rules: Rules, { candidates }: RunRecord, result: CaseResult): boolean {
  const records = candidates.find(({ name }) => name === result.candidate)?.gates ?? [];
  // The baseline is not compared with itself, so it has no record of a regression gate.
  const holds = (name: string): boolean => records.every((gate) => gate.name !== name || gate.outcome === "met");
  const met: Gates = {
    ...rules.gates,
    metrics: rules.gates.metrics.filter(({ name }) => holds(name)),
    thresholds: new Map([...rules.gates.thresholds].filter(([name]) => holds(name))),
    regressions: rules.gates.regressions.filter(({ name }) => holds(name)),
  };
  return (
    !result.error && result.scores.every((score) => score.passed !== false || isCovered(rules, met, score, result))
  );
}

function isCovered({ reference }: Rules, gates: Gates, score: Score, result: CaseResult): boolean {
  if (score.failHard) return false;
  if ((score.passed === undefined ? coversGrade : coversFailure)(gates, score, result.tags)) return true;
  return comparesCase(gates, result.tags) && reference.pairs(result, score.evaluator ?? score.name);
}

/** Keeps the first ids in sorted order, so that the reasons don't depend on which case finished first. */
function note(groups: Map<string, Group>, key: string, id: string, error?: StoredError): void {
  const group = groups.get(key) ?? { count: 0, ids: [] };
  groups.set(key, group);
  group.count++;
  if (group.ids.includes(id) || (group.ids.length === IDS_KEPT && id > String(group.ids.at(-1)))) return;
  group.ids = [...group.ids, id].sort().slice(0, IDS_KEPT);
  if (group.ids[0] === id) group.error = error;
}
