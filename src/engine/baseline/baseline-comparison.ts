import type { ErrorCode } from "../../core/error-codes/index.ts";
import { ProofmarkError, type StoredError } from "../../core/errors.ts";
import type { CandidateScores } from "../../core/model/baseline.ts";
import type { Comparison } from "../../core/model/comparison.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { GateRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { type DropDecision, decideDrops } from "../../stats/regression.ts";
import { narrowsCases } from "../plan/selection.ts";
import type { RegressionGate } from "../verdict/gates.ts";
import { JudgeModels, judgesWithNewModel } from "../verdict/judge-models.ts";
import { type FailureReason, reasonFromError } from "../verdict/reasons.ts";
import type { VerdictRules } from "../verdict/rules.ts";
import { comparisonsOf, winnerOf } from "./compare.ts";
import { dropScore } from "./drop-score.ts";
import { checksWithNewJudgeModel, matchingCandidate, type Pairing, pairCases } from "./pairing.ts";
import type { CoverageLoss } from "./regression-baseline.ts";
import { ScoreSheet } from "./score-sheet.ts";

/** A stored run keeps this many ids of each list of cases. A comparison of two runs gives them all. */
export const MAX_STORED_IDS = 100;

/** What the comparison with the baseline adds to one candidate's record. */
export interface BaselineOutcome {
  comparison?: Comparison;
  scores: Score[];
  gates: GateRecord[];
  reasons: FailureReason[];
}

/** One regression gate for one candidate, over the cases of the gate's tag. */
interface GateTest {
  gate: RegressionGate;
  /** The candidate's name. */
  name: string;
  outcome: BaselineOutcome;
  pairing: Pairing;
}

/** Compares each candidate with the baseline, which is either a candidate of the same run or an accepted run. */
export class BaselineComparison {
  private readonly sheets: Map<string, ScoreSheet>;
  private readonly tagged = new Map<string, Set<string>>();
  /** The errors of the baseline candidate, one for each code. */
  private readonly baselineErrors = new Map<string, StoredError>();
  private readonly judges = new JudgeModels();

  constructor(private readonly rules: VerdictRules) {
    const accepted = rules.regressionBaseline.accepted !== undefined;
    const compares = accepted || rules.evaluation.baseline !== undefined;
    this.sheets = new Map(compares ? rules.candidates.map(({ name }) => [name, new ScoreSheet(name, accepted)]) : []);
    for (const { tag } of rules.gates.regressions) if (tag !== undefined) this.tagged.set(tag, new Set());
  }

  add(result: CaseResult): void {
    const { id, candidate, tags, error } = result;
    this.sheets.get(candidate)?.add(result);
    this.judges.add(result);
    if (tags) for (const tag of tags) this.tagged.get(tag)?.add(id);
    if (error && candidate === this.rules.evaluation.baseline) this.baselineErrors.set(error.code, error);
  }

  /**
   * A winner is named only if one of the candidates is the baseline, because a lead matters only over what is in use
   * today.
   */
  winner(): string | undefined {
    return this.rules.evaluation.baseline === undefined ? undefined : winnerOf([...this.sheets.values()]);
  }

  /**
   * The result for each candidate. After an early stop nothing is decided, because the cases that ran are a biased
   * sample.
   */
  decide(stoppedEarly: boolean): Map<string, BaselineOutcome> {
    const { gated, gates, evaluation } = this.rules;
    const outcomes = new Map<string, BaselineOutcome>();
    const pairings = new Map<BaselineOutcome, Pairing>();
    const tests: GateTest[] = [];
    const judgeLosses = this.judgeLosses();
    for (const { name } of gated) {
      const outcome: BaselineOutcome = { scores: [], gates: [], reasons: [] };
      outcomes.set(name, outcome);
      if (name === evaluation.baseline) continue;
      const pairing = this.pair(name);
      if (pairing?.ids.length && !stoppedEarly) pairings.set(outcome, pairing);
      for (const gate of gates.regressions) {
        const slice = gate.tag === undefined ? pairing : this.pair(name, this.tagged.get(gate.tag));
        if (slice?.ids.length && !pairing?.errored.length && !stoppedEarly) {
          tests.push({ gate, name, outcome, pairing: slice });
        } else {
          outcome.gates.push({ name: gate.name, outcome: "set_aside" });
          const isExplained = judgeLosses.length > 0 && !pairing?.errored.length;
          if (!stoppedEarly && !isExplained && !gates.filteredOut.has(gate.name)) {
            outcome.reasons.push(...this.whySetAside(gate, pairing));
          }
        }
      }
    }
    const comparisons = comparisonsOf([...pairings.values()], MAX_STORED_IDS);
    for (const [index, outcome] of [...pairings.keys()].entries()) outcome.comparison = comparisons[index];
    this.decideGates(tests);
    const losses = [...(this.rules.regressionBaseline.accepted?.losses ?? []), ...judgeLosses];
    for (const [name, outcome] of outcomes) addLosses(outcome, losses, name);
    return outcomes;
  }

  /** Adds each gate's decision to its candidate's result. */
  private decideGates(tests: GateTest[]): void {
    const decisions = decideDrops(tests.map(({ pairing, gate }) => ({ ...pairing, ...gate.dropRule })));
    for (const [index, { gate, outcome, pairing }] of tests.entries()) {
      const decision = decisions[index] as DropDecision;
      const score = dropScore(gate, decision, pairing, this.rules.trials);
      outcome.scores.push(score);
      outcome.gates.push({ name: gate.name, outcome: score.passed ? "met" : "missed" });
      if (decision.outcome === "pass") continue;
      const code = decision.outcome === "regression" ? "baseline_drop" : "drop_unsettled";
      outcome.reasons.push({ code, classification: decision.outcome, message: score.comment });
    }
  }

  /** A judge's name may now stand for another model, which changes its evaluators. Only the results can show that. */
  private judgeLosses(): CoverageLoss[] {
    const before = this.rules.regressionBaseline.accepted?.judgedBy;
    return judgesWithNewModel(before, this.judges.judgedBy).map(([judge, { models }]) => ({
      message: `The judge "${judge}" answers as ${listSome(models)}, and was ${listSome(before?.[judge]?.models ?? [])} for the baseline.`,
    }));
  }

  private pair(candidate: string, only?: ReadonlySet<string>): Pairing | undefined {
    const { evaluation, regressionBaseline, options } = this.rules;
    const { accepted } = regressionBaseline;
    const before = accepted
      ? matchingCandidate(candidate, accepted.baseline.candidates)
      : this.sheets.get(evaluation.baseline ?? "");
    const sheet = this.sheets.get(candidate);
    if (!before || !sheet) return undefined;
    const after: CandidateScores = only
      ? { ...sheet, cases: new Map([...sheet.cases].filter(([id]) => only.has(id))) }
      : sheet;
    const withNewJudge = new Set(
      checksWithNewJudgeModel(accepted?.baseline.provenance ?? {}, { judgedBy: this.judges.judgedBy }),
    );
    const changes = accepted && { ...accepted.changes, evaluators: withNewJudge.union(accepted.changes.evaluators) };
    return pairCases(before, after, { changes, partial: narrowsCases(options.narrowed) });
  }

  private whySetAside({ name }: RegressionGate, pairing: Pairing | undefined): FailureReason[] {
    const refuse = (code: ErrorCode, reason: string, hint?: string): FailureReason[] => [
      reasonFromError(new ProofmarkError(code, reason, { hint })),
    ];
    if (!pairing) return refuse("baseline_missing", "This run was made to become the baseline", "Accept it.");
    if (pairing.errored.length === 0) {
      const code = this.rules.regressionBaseline.accepted ? "baseline_outdated" : "nothing_to_compare";
      return refuse(code, `${name} has no case to pair with the baseline`);
    }
    // The candidate's own errors are reported elsewhere, so only the baseline candidate's are added here.
    const errored = plural(this.sheets.get(pairing.baseline)?.errored.size ?? 0, "case");
    return [...this.baselineErrors.values()].map(({ code, message, remedy }) =>
      reasonFromError({
        code,
        remedy,
        message: `${name} is set aside, since the baseline errored in ${errored}: ${message}`,
      }),
    );
  }
}

/**
 * If cases or checks were lost since the baseline, a drop could hide in them, so a gate that was met is set aside. A
 * drop that was proven is still a regression.
 */
function addLosses({ scores, gates, reasons }: BaselineOutcome, losses: CoverageLoss[], name: string): void {
  const own = losses.filter(({ candidate = name }) => candidate === name);
  if (own.length === 0) return;
  const classification = "inconclusive";
  const messages = new Set(own.flatMap(({ message, isUnverified }) => (isUnverified ? [] : [message])));
  const advice = "A drop there would go unseen. If the change is intended, accept a full run as the new baseline.";
  if (messages.size > 0) {
    reasons.push({ code: "baseline_reduced", classification, message: [...messages, advice].join(" ") });
  }
  for (const { message } of own.filter(({ isUnverified }) => isUnverified)) {
    reasons.push({ code: "baseline_unverified", classification, message, remedy: { action: "accept_baseline" } });
  }
  for (const gate of gates) if (gate.outcome === "met") gate.outcome = "set_aside";
  for (const score of scores.filter(({ passed }) => passed)) {
    score.passed = undefined;
    score.details = { ...score.details, outcome: "inconclusive" };
  }
}
