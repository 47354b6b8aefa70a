import type { ErrorCode } from "../../core/error-codes/index.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Comparison } from "../../core/model/comparison.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { GateRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { type DropDecision, decideDrops } from "../../stats/regression.ts";
import { JudgeModels, movedJudges } from "../plan/judge-models.ts";
import { narrowsCases } from "../plan/selection.ts";
import type { RegressionGate } from "../verdict/gates.ts";
import { asObjection, type Objection } from "../verdict/reasons.ts";
import type { Rules } from "../verdict/rules.ts";
import { comparisonsOf, winnerOf } from "./compare.ts";
import { dropScore } from "./drop-score.ts";
import type { Loss } from "./losses.ts";
import { counterpartOf, type Pairing, pairCases } from "./pairing.ts";
import { ScoreSheet, type Side } from "./score-sheet.ts";

/** Of each list of cases in a stored run; `proofmark compare` gives them all. */
export const IDS_STORED = 100;

/** How one candidate stands against the baseline. */
export interface Standing {
  comparison?: Comparison;
  scores: Score[];
  gates: GateRecord[];
  objections: Objection[];
}

/** One regression gate for one candidate, over the cases of the gate's tag. */
interface Test {
  gate: RegressionGate;
  standing: Standing;
  pairing: Pairing;
}

/** Compares each candidate with the baseline, be that a candidate of the same run or an accepted run. */
export class Standings {
  private readonly sheets: Map<string, ScoreSheet>;
  private readonly tagged = new Map<string, Set<string>>();
  /** The kinds of error that the baseline candidate met, and a message of each. */
  private readonly baselineErrors = new Map<string, string>();
  private readonly judges = new JudgeModels();

  constructor(private readonly plan: Rules) {
    const accepted = plan.reference.accepted !== undefined;
    const compares = accepted || plan.evaluation.baseline !== undefined;
    this.sheets = new Map(compares ? plan.entrants.map(({ name }) => [name, new ScoreSheet(name, accepted)]) : []);
    for (const { tag } of plan.gates.regressions) if (tag !== undefined) this.tagged.set(tag, new Set());
  }

  add(result: CaseResult): void {
    const { id, candidate, tags, error } = result;
    this.sheets.get(candidate)?.add(result);
    this.judges.add(result);
    if (tags) for (const tag of tags) this.tagged.get(tag)?.add(id);
    if (error && candidate === this.plan.evaluation.baseline) this.baselineErrors.set(error.code, error.message);
  }

  /** A lead means something only against the candidate in production, so there is no winner without one. */
  winner(): string | undefined {
    return this.plan.evaluation.baseline === undefined ? undefined : winnerOf([...this.sheets.values()]);
  }

  /** By candidate. After an early stop the cases are no fair sample for a test, and nothing is decided. */
  decide(stoppedEarly: boolean): Map<string, Standing> {
    const { gated, gates, evaluation } = this.plan;
    const standings = new Map<string, Standing>();
    const pairings = new Map<Standing, Pairing>();
    const tests: Test[] = [];
    const judgeLosses = this.judgeLosses();
    for (const { name } of gated) {
      const standing: Standing = { scores: [], gates: [], objections: [] };
      standings.set(name, standing);
      if (name === evaluation.baseline) continue;
      const pairing = this.pair(name);
      if (pairing?.ids.length && !stoppedEarly) pairings.set(standing, pairing);
      for (const gate of gates.regressions) {
        const slice = gate.tag === undefined ? pairing : this.pair(name, this.tagged.get(gate.tag));
        if (slice?.ids.length && !pairing?.errored.length && !stoppedEarly) {
          tests.push({ gate, standing, pairing: slice });
        } else {
          standing.gates.push({ name: gate.name, outcome: "set_aside" });
          const isExplained = judgeLosses.length > 0 && !pairing?.errored.length;
          if (!stoppedEarly && !isExplained && !gates.filteredOut.has(gate.name)) {
            standing.objections.push(...this.whySetAside(gate, pairing));
          }
        }
      }
    }
    const comparisons = comparisonsOf([...pairings.values()], IDS_STORED);
    for (const [index, standing] of [...pairings.keys()].entries()) standing.comparison = comparisons[index];
    const decisions = decideDrops(tests.map(({ pairing, gate }) => ({ ...pairing, ...gate.dropRule })));
    for (const [index, { gate, standing, pairing }] of tests.entries()) {
      const decision = decisions[index] as DropDecision;
      const score = dropScore(gate, decision, pairing, this.plan.trials);
      standing.scores.push(score);
      standing.gates.push({ name: gate.name, outcome: score.passed ? "met" : "missed" });
      if (decision.outcome === "pass") continue;
      const code = decision.outcome === "regression" ? "baseline_drop" : "drop_unsettled";
      standing.objections.push({ code, classification: decision.outcome, message: score.comment });
    }
    const losses = [...(this.plan.reference.accepted?.losses ?? []), ...judgeLosses];
    for (const [name, standing] of standings) addLosses(standing, losses, name);
    return standings;
  }

  /** Only the results show that a judge's name has moved to another model, which changes its evaluators. */
  private judgeLosses(): Loss[] {
    const before = this.plan.reference.accepted?.judgedBy;
    return movedJudges(before, this.judges.judgedBy).map(([judge, { models }]) => ({
      message: `The judge "${judge}" answers as ${listSome(models)}, and was ${listSome(before?.[judge]?.models ?? [])} for the baseline.`,
    }));
  }

  private pair(candidate: string, only?: ReadonlySet<string>): Pairing | undefined {
    const { evaluation, reference, options } = this.plan;
    const { accepted } = reference;
    const before = accepted
      ? counterpartOf(candidate, accepted.baseline.candidates)
      : this.sheets.get(evaluation.baseline ?? "");
    const sheet = this.sheets.get(candidate);
    if (!before || !sheet) return undefined;
    const after: Side = only ? { ...sheet, cases: new Map([...sheet.cases].filter(([id]) => only.has(id))) } : sheet;
    const moved = movedJudges(accepted?.baseline.provenance.judgedBy, this.judges.judgedBy);
    const changed = accepted && new Set([...accepted.changed, ...moved.flatMap(([, { checks }]) => checks)]);
    return pairCases(before, after, { changed, partial: narrowsCases(options.narrowed) });
  }

  private whySetAside({ name }: RegressionGate, pairing: Pairing | undefined): Objection[] {
    const refuse = (code: ErrorCode, reason: string, hint?: string): Objection[] => [
      asObjection(new ProofmarkError(code, reason, { hint })),
    ];
    if (!pairing) return refuse("baseline_missing", "This run was made to become the baseline", "Accept it.");
    if (pairing.errored.length === 0) {
      const code = this.plan.reference.accepted ? "baseline_outdated" : "nothing_to_compare";
      return refuse(code, `${name} has no case to pair with the baseline`);
    }
    // The candidate's own errors have their reasons already.
    const errored = plural(this.sheets.get(pairing.baseline)?.errored.size ?? 0, "case");
    return [...this.baselineErrors].map(([code, message]) =>
      asObjection({ code, message: `${name} is set aside, since the baseline errored in ${errored}: ${message}` }),
    );
  }
}

/** A drop that is proven stays a regression. A gate that was met saw too little, and is set aside. */
function addLosses({ scores, gates, objections }: Standing, losses: Loss[], name: string): void {
  const messages = new Set(losses.flatMap(({ candidate = name, message }) => (candidate === name ? [message] : [])));
  if (messages.size === 0) return;
  const remedy = "A drop there would go unseen. If the change is intended, accept a full run as the new baseline.";
  objections.push({
    code: "baseline_reduced",
    classification: "inconclusive",
    message: [...messages, remedy].join(" "),
  });
  for (const gate of gates) if (gate.outcome === "met") gate.outcome = "set_aside";
  for (const score of scores.filter(({ passed }) => passed)) {
    score.passed = undefined;
    score.details = { ...score.details, outcome: "inconclusive" };
  }
}
