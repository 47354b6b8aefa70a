import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { type CandidateRecord, type GateRecord, type Reason, type RunRecord, worstOf } from "../../core/model/run.ts";
import { atLeast, atMost, type Interval, type Score, settle } from "../../core/model/score.ts";
import type { Settled } from "../baseline/early-stop.ts";
import { TrialOutcomes } from "../baseline/stability.ts";
import { IDS_STORED, type Standing, Standings } from "../baseline/standings.ts";
import type { Entrant } from "../plan/candidates.ts";
import { type Aggregate, Aggregates } from "./aggregates.ts";
import { Findings } from "./findings.ts";
import { type Gates, restsOn } from "./gates.ts";
import { PositionBias } from "./position-bias.ts";
import { asObjection, missed, missedEarly, objectionsOf } from "./reasons.ts";
import type { Rules } from "./rules.ts";
import { Summary } from "./summary.ts";

export type Decision = Pick<RunRecord, "verdict" | "classification" | "reasons" | "candidates" | "winner">;

interface Tally {
  entrant: Entrant;
  findings: Findings;
  aggregates: Aggregates;
  summary: Summary;
  bias: PositionBias;
  trials?: TrialOutcomes;
}

/**
 * The verdict as a pure function of the case results: add each once, in any order, then decide.
 * It keeps sums and case scores, never transcripts.
 */
export class Verdict {
  private readonly tallies = new Map<string, Tally>();
  private readonly standings: Standings;

  constructor(private readonly rules: Rules) {
    const { gated, gates, repeats, gateway } = rules;
    this.standings = new Standings(rules);
    for (const entrant of gated) {
      const setup = {
        repeats,
        knownTools: gates.knownTools,
        sovereignty: entrant.model === undefined ? "unknown" : gateway.sovereignty(entrant.model),
      };
      this.tallies.set(entrant.name, {
        entrant,
        findings: new Findings(rules),
        aggregates: new Aggregates(gates, setup),
        summary: new Summary(setup),
        bias: new PositionBias(),
        trials: repeats ? new TrialOutcomes() : undefined,
      });
    }
  }

  add(result: CaseResult): void {
    const tally = this.tallies.get(result.candidate);
    tally?.findings.add(result);
    tally?.aggregates.add(result);
    tally?.summary.add(result);
    tally?.bias.add(result);
    tally?.trials?.add(result);
    this.standings.add(result);
  }

  /** `settled`: the run stopped early, and these thresholds are all that its cases decide. */
  decide(settled?: Settled): Decision {
    const standings = this.standings.decide(settled !== undefined);
    const decided = [...this.tallies].map(([name, tally]) =>
      decideCandidate(tally, standings.get(name) as Standing, this.rules.gates, settled?.get(name)),
    );
    const classification = worstOf(decided.map(({ record }) => record.classification));
    return {
      verdict: classification === "pass" ? "pass" : "fail",
      classification,
      reasons: decided.flatMap(({ reasons }) => reasons),
      candidates: decided.map(({ record }) => record),
      winner: settled ? undefined : this.standings.winner(),
    };
  }
}

function decideCandidate(
  { entrant, findings, aggregates, summary, bias, trials }: Tally,
  standing: Standing,
  rules: Gates,
  settled?: ReadonlyMap<string, boolean>,
): {
  record: CandidateRecord;
  reasons: Reason[];
} {
  const figures = summary.finish();
  const { total, errored } = figures.cases;
  // A judge that follows the position has decided nothing, so nothing that rests on it is blamed on the subject.
  const undecided = bias.checks;
  for (const { name } of undecided) findings.forget(name);
  const objections = [...objectionsOf(findings, total), ...bias.objections()];
  if (!settled && total !== entrant.total) {
    objections.push(
      asObjection(new ProofmarkError("dataset_changed", `${entrant.total} results were due, and ${total} came`)),
    );
  }
  const scores: Score[] = [];
  const gates: GateRecord[] = [];
  for (const aggregate of aggregates.finish()) {
    const { name, min, max, measure } = aggregate;
    const early = settled && earlyOutcome(settled.get(name), errored > 0);
    const isOpen = undecided.some((check) => restsOn(rules, name, check));
    const outcome = !aggregate.gates ? undefined : isOpen ? "set_aside" : (early ?? outcomeOf(aggregate, errored > 0));
    if (measure) scores.push(scoreOf(aggregate, outcome));
    if (outcome) gates.push({ name, min, max, outcome });
    if (outcome === "missed") objections.push(early ? missedEarly(aggregate) : missed(aggregate, errored > 0));
    if (aggregate.error) objections.push(asObjection(aggregate.error));
    // Errors and hard failures explain missing data, and have their own reasons.
    else if (
      outcome === "set_aside" &&
      !early &&
      !isOpen &&
      !rules.filteredOut.has(name) &&
      errored === 0 &&
      findings.hardFailures.size === 0
    ) {
      const lack = measure ? `is ${measure.value}${measure.comment ? ` (${measure.comment})` : ""}` : "has no data";
      objections.push(asObjection(new ProofmarkError("gate_without_data", `${name} is gated, and ${lack}`)));
    }
  }
  scores.push(...standing.scores);
  gates.push(...standing.gates);
  objections.push(...standing.objections.filter(({ code }) => undecided.length === 0 || code !== "baseline_drop"));
  const classification = worstOf(["pass", ...objections.map((objection) => objection.classification)]);
  const { cases, ...rest } = figures;
  return {
    record: {
      name: entrant.name,
      model: entrant.model ?? null,
      classification,
      cases,
      scores,
      gates,
      ...rest,
      comparison: standing.comparison,
      stability: trials?.finish(IDS_STORED),
    },
    reasons: objections.map(({ code, message, remedy }) => ({ code, candidate: entrant.name, message, remedy })),
  };
}

function outcomeOf({ min, max, measure }: Aggregate, hasErrors: boolean): GateRecord["outcome"] {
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
    value: typeof value === "number" ? settle(value) : value,
    dataType: typeof value === "number" ? "NUMERIC" : "CATEGORICAL",
    source,
    comment,
    passed: outcome === undefined || outcome === "set_aside" ? undefined : outcome === "met",
    interval: interval && [settle(interval[0]), settle(interval[1])],
    details,
  };
}
