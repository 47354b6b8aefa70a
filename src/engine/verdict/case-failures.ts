import type { StoredError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { coversFailure, coversGrade, type Gates, hasRegressionGateFor } from "./gates.ts";
import type { VerdictRules } from "./rules.ts";

/** Results that share a cause, with a few of their ids. */
export interface CaseGroup {
  count: number;
  ids: string[];
  /** The error of the first of these cases. */
  error?: StoredError;
}

const MAX_EXAMPLE_IDS = 3;

/**
 * Collects the results that fail a candidate by themselves, however good its averages are. The maps are keyed by check
 * name or error code.
 */
export class CaseFailures {
  /** Failures of checks that must always pass. */
  readonly hardFailures = new Map<string, CaseGroup>();
  /** Failures that no threshold or regression gate allows for. */
  readonly uncoveredFailures = new Map<string, CaseGroup>();
  /** Grades that have no pass mark, and that no gate looks at. */
  readonly gradesWithoutPassMark = new Map<string, CaseGroup>();
  readonly errors = new Map<string, CaseGroup>();

  constructor(private readonly rules: VerdictRules) {}

  add(result: CaseResult): void {
    if (result.error) addToGroup(this.errors, result.error.code, result.id, result.error);
    // An errored case's other checks still count, because no retry could undo their failures.
    for (const score of result.scores) {
      if (score.passed || isCovered(this.rules, this.rules.gates, score, result)) continue;
      const failures = score.failHard ? this.hardFailures : this.uncoveredFailures;
      addToGroup(score.passed === undefined ? this.gradesWithoutPassMark : failures, score.name, result.id);
    }
  }

  /** Drops the failures of a check whose verdicts turned out to mean nothing. */
  forget(check: string): void {
    this.hardFailures.delete(check);
    this.uncoveredFailures.delete(check);
  }
}

/** Whether every check that failed in a result is allowed for by a gate that its candidate met in this run. */
export function isAllowedByGates(rules: VerdictRules, { candidates }: RunRecord, result: CaseResult): boolean {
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

/** Whether some gate decides about this score, so that it does not fail the run by itself. */
function isCovered({ regressionBaseline }: VerdictRules, gates: Gates, score: Score, result: CaseResult): boolean {
  if (score.failHard) return false;
  if ((score.passed === undefined ? coversGrade : coversFailure)(gates, score, result.tags)) return true;
  return hasRegressionGateFor(gates, result.tags) && regressionBaseline.isPaired(result, score.evaluator ?? score.name);
}

/** Keeps the first ids in sorted order, so that the reasons don't depend on which case finished first. */
function addToGroup(groups: Map<string, CaseGroup>, key: string, id: string, error?: StoredError): void {
  const group = groups.get(key) ?? { count: 0, ids: [] };
  groups.set(key, group);
  group.count++;
  if (group.ids.includes(id) || (group.ids.length === MAX_EXAMPLE_IDS && id > String(group.ids.at(-1)))) return;
  group.ids = [...group.ids, id].sort().slice(0, MAX_EXAMPLE_IDS);
  if (group.ids[0] === id) group.error = error;
}
