import { ProofmarkError, storeError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import { type Classification, worstOf } from "../core/model/run.ts";
import { addSpend, noSpend, type Spend } from "../core/model/spend.ts";
import { hashOf } from "../core/util/hash.ts";
import type { Dataset } from "../datasets/dataset.ts";
import {
  discardStaleVerdicts,
  type Evaluation,
  execute,
  memoryJournal,
  type Plan,
  type PlanOptions,
  planRun,
  UNFINISHED_SCORE,
  weightedMean,
} from "../engine/index.ts";
import type { CheckSpec } from "../evaluators/entry.ts";
import { RUBRIC_VERSION } from "../evaluators/judges/version.ts";
import { type Agreement, type Judgement, measureAgreement, type UnjudgedRow } from "./agreement.ts";
import { fillInFromDataset, type Label, type LabelledSet, readLabels, toLabelledSet } from "./labels.ts";
import { asEntry, callsModel, passMarkOf, pickTarget, withModel } from "./target.ts";

export interface CalibrationOptions extends Pick<PlanOptions, "concurrency" | "cacheDir" | "bypassCache" | "signal"> {
  /** Labelled rows to use instead of the Evaluation's own. */
  labels?: Dataset;
  labelColumn: string;
  /** The least label out of 10 that means pass. Defaults to the evaluator's `min_score`. */
  labelPass?: number;
  evaluator?: string;
  /** The models to try instead of the evaluator's own judge. */
  judgeModels?: string[];
  minKappa?: number;
  onPlan?(results: number): void;
  onResult?(result: CaseResult): void;
}

/** How well one evaluator, under each of some judge models, agrees with the user's labels. */
export interface Calibration {
  format: 1;
  suite: string;
  evaluator: string;
  classification: Classification;
  labels: LabelledSet["counts"] & { unlabelled: number };
  minScore?: number;
  minKappa?: number;
  judges: (Agreement & { model: string | null; spend: Spend })[];
  rubricVersion: string;
}

export async function calibrate(evaluation: Evaluation, options: CalibrationOptions): Promise<Calibration> {
  const { minKappa, concurrency, cacheDir, bypassCache, signal } = options;
  const { rows: labelled, unlabelled } = await readLabels(options.labels ?? evaluation.dataset, options.labelColumn);
  if (options.labels) await fillInFromDataset(evaluation.dataset, labelled);
  const target = pickTarget(evaluation, options.evaluator, labelled);
  const mark = passMarkOf(target.specs);
  const { cases, labels, counts } = toLabelledSet(target.rows, options.labelPass, mark?.minScore);
  if (minKappa !== undefined && counts.passed * counts.failed === 0) {
    const reason = `Kappa means nothing when every label is ${counts.passed > 0 ? "pass" : "fail"}`;
    throw new ProofmarkError("labels_missing", reason, { hint: "Label both good and bad outputs." });
  }

  // All judges are planned first, so that a config error in the last one costs no calls to the others.
  const plans: [plan: Plan, model: string | null][] = [];
  for (const judgeModel of new Set(options.judgeModels ?? [undefined])) {
    const specs = target.specs.map((spec) => withModel(spec, judgeModel));
    const checks = target.isPerRow
      ? {
          evaluators: [],
          dataset: datasetOf(specs.map((spec, at) => ({ ...(cases[at] as Case), evaluators: [asEntry(spec)] }))),
        }
      : { evaluators: specs, dataset: datasetOf(cases) };
    const alone = { ...evaluation, ...checks, candidates: [], baseline: undefined, metrics: [] };
    const plan = await planRun(alone, { recorded: true, judgeModel, concurrency, cacheDir, bypassCache, signal });
    plans.push([plan, modelOf(specs, plan)]);
  }
  options.onPlan?.(plans.length * labels.size);

  const judges: Calibration["judges"] = [];
  for (const [plan, model] of plans) {
    const { judgements, unjudged, spend } = await judgeRows(plan, labels, options);
    judges.push({ model, ...measureAgreement(judgements, unjudged, { mark, minKappa }), spend });
  }
  return {
    format: 1,
    suite: evaluation.name,
    evaluator: target.name,
    classification: worstOf(judges.map(({ classification }) => classification)),
    labels: { ...counts, unlabelled },
    minScore: mark?.minScore,
    minKappa,
    judges,
    rubricVersion: RUBRIC_VERSION,
  };
}

function datasetOf(cases: Case[]): Dataset {
  return {
    async *cases() {
      yield cases;
    },
    hash: async () => hashOf(cases),
  };
}

function modelOf(specs: CheckSpec[], { judgeModel }: Plan): string | null {
  return [...new Set(specs.filter(callsModel).map(({ params }) => params.model ?? judgeModel))].join(", ") || null;
}

async function judgeRows(
  plan: Plan,
  labels: Map<string, Label>,
  { signal, onResult }: CalibrationOptions,
): Promise<{ judgements: Judgement[]; unjudged: UnjudgedRow[]; spend: Spend }> {
  const journal = memoryJournal();
  await execute(plan, { journal, signal, onResult: (result) => onResult?.(result) });
  if (await discardStaleVerdicts(plan, journal)) await execute(plan, { journal, signal, onResult() {} });
  const judgements: Judgement[] = [];
  const unjudged: UnjudgedRow[] = [];
  const spend = noSpend();
  for await (const { id, input, transcript, error, ...result } of journal.results()) {
    const label = labels.get(id) as Label;
    const scores = result.scores.filter(({ name }) => name !== UNFINISHED_SCORE);
    addSpend(spend, result.spend?.judge ?? noSpend());
    if (error || scores.length === 0) {
      const cause = error ?? storeError(new ProofmarkError("evaluator_failed", "The judge gave no score"));
      unjudged.push({ id, labelPassed: label.passed, ...cause });
      continue;
    }
    const comment = scores.map((score) => score.comment).join("; ");
    const judge = { passed: scores.every(({ passed }) => passed), value: weightedMean(scores), comment };
    judgements.push({ id, label, judge, input, output: transcript?.finalText ?? "" });
  }
  return { judgements, unjudged, spend };
}
