import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { type CandidateRecord, type GateRecord, type Reason, type RunRecord, worstOf } from "../../core/model/run.ts";
import { atLeast, atMost, type Interval, type Score, stripRoundingError } from "../../core/model/score.ts";
import { BaselineComparison, type BaselineOutcome, MAX_STORED_IDS } from "../baseline/baseline-comparison.ts";
import type { PlannedCandidate } from "../plan/candidates.ts";
import { type Aggregate, Aggregates } from "./aggregates.ts";
import { CaseFailures } from "./case-failures.ts";
import type { SettledThresholds } from "./early-stop.ts";
import { type Gates, isComputedFrom } from "./gates.ts";
import { PositionBias } from "./position-bias.ts";
import {
  gateWithoutData,
  reasonFromError,
  reasonsFromCases,
  thresholdMissed,
  thresholdMissedEarly,
} from "./reasons.ts";
import type { VerdictRules } from "./rules.ts";
import { TrialOutcomes } from "./stability.ts";
import { CandidateSummary } from "./summary.ts";

/** The part of a run's record that its results decide. */
export type Decision = Pick<RunRecord, "verdict" | "classification" | "reasons" | "candidates" | "winner">;

/** The running sums over one candidate's results. */
interface CandidateTally {
  candidate: PlannedCandidate;
  failures: CaseFailures;
  aggregates: Aggregates;
  summary: CandidateSummary;
  positionBias: PositionBias;
  trials?: TrialOutcomes;
}

/**
 * The verdict as a pure function of the case results: add each once, in any order, then decide.
 * It keeps sums and case scores, never transcripts.
 */
export class VerdictBuilder {
  private readonly tallies = new Map<string, CandidateTally>();
  private readonly comparisons: BaselineComparison;

  constructor(private readonly rules: VerdictRules) {
    const { gated, gates, hasSeveralTrials, gateway } = rules;
    this.comparisons = new BaselineComparison(rules);
    for (const candidate of gated) {
      const setup = {
        repeats: hasSeveralTrials,
        knownTools: gates.knownTools,
        sovereignty: candidate.model === undefined ? "unknown" : gateway.sovereignty(candidate.model),
      };
      this.tallies.set(candidate.name, {
        candidate,
        failures: new CaseFailures(rules),
        aggregates: new Aggregates(gates, setup),
        summary: new CandidateSummary(setup),
        positionBias: new PositionBias(),
        trials: hasSeveralTrials ? new TrialOutcomes() : undefined,
      });
    }
  }

  add(result: CaseResult): void {
    const tally = this.tallies.get(result.candidate);
    tally?.failures.add(result);
    tally?.aggregates.add(result);
    tally?.summary.add(result);
    tally?.positionBias.add(result);
    tally?.trials?.add(result);
    this.comparisons.add(result);
  }

  /** For a run that stopped early, `settled` holds the only thresholds that its cases so far decide. */
  decide(settled?: SettledThresholds): Decision {
    const comparisons = this.comparisons.decide(settled !== undefined);
    const decided = [...this.tallies].map(([name, tally]) =>
      decideCandidate(tally, comparisons.get(name) as BaselineOutcome, this.rules.gates, settled?.get(name)),
    );
    const classification = worstOf(decided.map(({ record }) => record.classification));
    return {
      verdict: classification === "pass" ? "pass" : "fail",
      classification,
      reasons: decided.flatMap(({ reasons }) => reasons),
      candidates: decided.map(({ record }) => record),
      winner: settled ? undefined : this.comparisons.winner(),
    };
  }
}

/** A candidate passes unless there is a reason against it: from single cases, from a gate, or from its baseline. */
function decideCandidate(
  { candidate, failures, aggregates, summary, positionBias, trials }: CandidateTally,
  againstBaseline: BaselineOutcome,
  gates: Gates,
  settled?: ReadonlyMap<string, boolean>,
): { record: CandidateRecord; reasons: Reason[] } {
  const { cases, ...figures } = summary.finish();
  // A judge that picks answers by their position has decided nothing, so the subject is not blamed for its scores.
  const { biasedChecks } = positionBias;
  for (const { name } of biasedChecks) failures.forget(name);
  const reasons = [...reasonsFromCases(failures, cases.total), ...positionBias.reasons()];
  if (!settled && cases.total !== candidate.total) {
    const mismatch = `${candidate.total} results were due, and ${cases.total} came`;
    reasons.push(reasonFromError(new ProofmarkError("dataset_changed", mismatch)));
  }

  const hasErrors = cases.errored > 0;
  // Errors and hard failures end cases early, which explains missing data. They have reasons of their own.
  const mayLackData = hasErrors || failures.hardFailures.size > 0;
  const scores: Score[] = [];
  const gateRecords: GateRecord[] = [];
  for (const aggregate of aggregates.finish()) {
    const { name, min, max, measure, error } = aggregate;
    const isBiased = biasedChecks.some((check) => isComputedFrom(gates, name, check));
    const outcomeIfGated = settled ? earlyOutcome(settled.get(name), hasErrors) : gateOutcome(aggregate, hasErrors);
    const outcome = !aggregate.isGate ? undefined : isBiased ? "set_aside" : outcomeIfGated;
    if (measure) scores.push(scoreOf(aggregate, outcome));
    if (outcome) gateRecords.push({ name, min, max, outcome });
    if (outcome === "missed") {
      reasons.push(settled ? thresholdMissedEarly(aggregate) : thresholdMissed(aggregate, hasErrors));
    }
    // A gate that is set aside fails the run, unless an early stop, a filter or another reason accounts for it.
    const isExplainedElsewhere = settled || isBiased || mayLackData || gates.filteredOut.has(name);
    if (error) reasons.push(reasonFromError(error));
    else if (outcome === "set_aside" && !isExplainedElsewhere) reasons.push(gateWithoutData(aggregate));
  }
  reasons.push(...againstBaseline.reasons.filter(({ code }) => biasedChecks.length === 0 || code !== "baseline_drop"));

  return {
    record: {
      name: candidate.name,
      model: candidate.model ?? null,
      classification: worstOf(["pass", ...reasons.map(({ classification }) => classification)]),
      cases,
      scores: [...scores, ...againstBaseline.scores],
      gates: [...gateRecords, ...againstBaseline.gates],
      ...figures,
      comparison: againstBaseline.comparison,
      stability: trials?.finish(MAX_STORED_IDS),
    },
    reasons: reasons.map(({ code, message, remedy }) => ({ code, candidate: candidate.name, message, remedy })),
  };
}

/**
 * With errored cases a gate is never met, and it is missed only if no result of those cases could have saved it.
 * A gate that is neither met nor missed is set aside.
 */
function gateOutcome({ min, max, measure }: Aggregate, hasErrors: boolean): GateRecord["outcome"] {
  if (!measure) return "set_aside";
  if (measure.passed === false) return "missed";
  const bounded = min !== undefined || max !== undefined;
  if (bounded && !Number.isFinite(measure.value)) return "set_aside";
  const value = Number(measure.value);
  const [low, high]: Interval = hasErrors ? (measure.range ?? [-Infinity, Infinity]) : [value, value];
  if ((min !== undefined && !atLeast(high, min)) || (max !== undefined && !atMost(low, max))) return "missed";
  return hasErrors || (!bounded && measure.passed === undefined) ? "set_aside" : "met";
}

function earlyOutcome(met: boolean | undefined, hasErrors: boolean): GateRecord["outcome"] {
  if (met === false) return "missed";
  return met && !hasErrors ? "met" : "set_aside";
}

function scoreOf({ name, source, measure }: Aggregate, outcome?: GateRecord["outcome"]): Score {
  const { value = "unknown", comment = "", interval, details } = measure ?? {};
  return {
    name,
    value: typeof value === "number" ? stripRoundingError(value) : value,
    dataType: typeof value === "number" ? "NUMERIC" : "CATEGORICAL",
    source,
    comment,
    passed: outcome === undefined || outcome === "set_aside" ? undefined : outcome === "met",
    interval: interval && [stripRoundingError(interval[0]), stripRoundingError(interval[1])],
    details,
  };
}
