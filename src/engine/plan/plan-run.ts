import type { Scope } from "../../core/config/scope.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { explain } from "../../core/remedy.ts";
import { hasUserCode } from "../../core/user-code/case-context.ts";
import { ifAbandoned } from "../../core/user-code/modules.ts";
import { plural } from "../../core/util/text.ts";
import { prepareCheck } from "../../evaluators/check.ts";
import type { EvaluatorSetup } from "../../evaluators/define.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { createGateway } from "../../gateway/index.ts";
import { isRecorded } from "../../subjects/index.ts";
import { maskEnvironment } from "../../subjects/resolve/secrets.ts";
import type { SubjectSetup } from "../../subjects/subject.ts";
import { findRegressionBaseline } from "../baseline/find-baseline.ts";
import { NO_BASELINE } from "../baseline/regression-baseline.ts";
import type { Evaluation } from "../evaluation.ts";
import {
  asAlreadyRun,
  chooseCandidates,
  type PlannedCandidate,
  type PreparedCandidate,
  prepareCandidates,
  rowCandidateFinder,
  type StoredCandidate,
} from "./candidates.ts";
import { Checklist, type PrepareCheck } from "./checklist.ts";
import { requireGateData } from "./gate-data.ts";
import { KnownTools } from "./known-tools.ts";
import type { PlanOptions } from "./options.ts";
import type { CaseRun, Plan, VerdictPlan } from "./plan.ts";
import { type DatasetScan, scanDataset } from "./scan.ts";
import { CaseSelection, findEditedCases, narrowsCases } from "./selection.ts";

const DEFAULT_CONCURRENCY = 16;

/** Sets up an evaluation's subjects and checks, and finds every config error that it can without calling a model. */
export function planRun(evaluation: Evaluation, options: PlanOptions = {}): Promise<Plan> {
  const prepare: PreparationSteps = {
    candidates: (setup, recorded) => prepareCandidates(evaluation, options, setup, recorded),
    check: prepareReachableCheck,
  };
  return buildPlan(evaluation, options, prepare);
}

/** Plans only the verdict on results that these candidates gave earlier. That needs no subject, gateway or key. */
export function planVerdict(
  evaluation: Evaluation,
  alreadyRun: StoredCandidate[],
  options: PlanOptions,
): Promise<VerdictPlan> {
  const prepare: PreparationSteps = {
    candidates: async (_setup, recorded) => asAlreadyRun(recorded ? evaluation.candidates : alreadyRun),
    check: prepareCheck,
  };
  return buildPlan(evaluation, options, prepare);
}

/** The steps in which a plan that will call models differs from one that will not. */
interface PreparationSteps {
  candidates(setup: SubjectSetup, recorded: boolean): Promise<PreparedCandidate[]>;
  check: PrepareCheck;
}

async function buildPlan(evaluation: Evaluation, options: PlanOptions, prepare: PreparationSteps): Promise<Plan> {
  const recorded = isRecorded(evaluation.subject) || options.recorded === true;
  const trials = options.trials ?? evaluation.trials;
  const { gateway, judgeModel, concurrency } = callSettings(evaluation, options);
  const tools = new KnownTools();
  const hiddenFiles = [evaluation.file, ...(evaluation.dataset.files ?? [])];
  const workers: Scope["workers"] = new Map();
  const startUps: Scope["startUps"] = [];
  const closeWorkers = (): Promise<unknown> => Promise.all(workers.values().map((pool) => pool.close()));
  // A worker may hold a lock or a port, which its successor in the child process will need.
  ifAbandoned(() => Promise.allSettled(startUps).then(closeWorkers));
  const setup = {
    ...evaluation.scope,
    gateway,
    judgeModel,
    hiddenFiles,
    knownTools: tools.names,
    signal: options.signal,
    workers,
    startUps,
  };

  // A recorded subject may list none, and its rows then name them.
  const listedCandidates = await prepare.candidates(setup, recorded);
  const checklist = await createChecklist(evaluation, setup, prepare.check);
  const scanInput = { evaluation, options, listedCandidates, checklist, recorded, trials, judgeModel };
  const selection = new CaseSelection(options, await findEditedCases(scanInput));
  const scan = await scanDataset({ ...scanInput, selection, tools });

  // The modules that are loaded by now may have set keys of their own, as dotenv does.
  if (hasUserCode()) maskEnvironment();

  const { checkUsage } = scan;
  const hasRegressionGate = checkUsage.gates.regressions.length > 0;
  const { candidates, gated } = chooseCandidates(scan.candidates, {
    wanted: options.narrowed?.candidates,
    baseline: evaluation.baseline,
    checkReadsBaseline: checkUsage.needs.has("baseline"),
    hasRegressionGate,
  });
  const filteredOut = requireGateData(checkUsage, {
    allTags: scan.allTags,
    trials: recorded ? undefined : trials,
    isFiltered: narrowsCases(options.narrowed),
  });
  if (checkUsage.needs.has("cost") || options.budgetEur !== undefined) await requirePrices(candidates, gateway);

  const plan: Plan = {
    evaluation,
    options,
    gateway,
    checklist,
    checkUsage,
    gates: { ...checkUsage.gates, filteredOut },
    regressionBaseline: NO_BASELINE,
    candidates,
    gated,
    recorded,
    trials,
    hasSeveralTrials: recorded ? scan.hasRecordedTrials : trials > 1,
    judgeModel,
    concurrency,
    notes: notesOnAnswers(evaluation, options, scan),
    closeWorkers,
    cases: () => selectedCases(evaluation, selection, scan),
    caseRunsOf: recorded ? recordedCaseRuns(listedCandidates, candidates, tools) : liveCaseRuns(candidates, trials),
  };
  const regressionBaseline = hasRegressionGate ? await findRegressionBaseline(plan, scan.baselineCaseIds) : NO_BASELINE;
  for (const startUp of startUps) await startUp;
  return { ...plan, regressionBaseline };
}

/** An evaluation's checks, ready to score. */
export type PreparedChecks = Pick<Plan, "checklist" | "gateway" | "judgeModel">;

/** Sets up only the checks, for a caller that brings its own transcripts to `scoreCase`. The dataset is not read. */
export async function prepareChecks(evaluation: Evaluation, options: PlanOptions = {}): Promise<PreparedChecks> {
  const { gateway, judgeModel } = callSettings(evaluation, options);
  const checklist = await createChecklist(
    evaluation,
    { ...evaluation.scope, gateway, judgeModel, workers: new Map() },
    prepareReachableCheck,
  );
  return { checklist, gateway, judgeModel };
}

/** An option overrides the evaluation, which overrides proofmark.yaml. */
function callSettings(
  evaluation: Evaluation,
  options: PlanOptions,
): Pick<Plan, "gateway" | "judgeModel" | "concurrency"> {
  const { config } = evaluation.scope;
  const { cacheDir, bypassCache, concurrency = evaluation.concurrency ?? DEFAULT_CONCURRENCY } = options;
  const streams = evaluation.metrics.some(({ needs }) => needs?.stream);
  return {
    gateway: options.gateway ?? createGateway({ config, concurrency, cacheDir, bypassCache, streams }),
    judgeModel: options.judgeModel ?? evaluation.judgeModel ?? config.judge_model,
    concurrency,
  };
}

function createChecklist(
  { evaluators, metrics }: Evaluation,
  setup: EvaluatorSetup,
  prepare: PrepareCheck,
): Promise<Checklist> {
  const metricNames = metrics.map(({ name }) => name);
  return Checklist.create(evaluators, setup, metricNames, prepare);
}

/** Sets up a check that is going to score, and makes sure that the gateway can reach its models. */
const prepareReachableCheck: PrepareCheck = async (spec, setup, fromRow) => {
  const check = await prepareCheck(spec, setup, fromRow);
  try {
    for (const model of check.models ?? []) setup.gateway.requireRoute(model);
  } catch (error) {
    throw toProofmarkError(error).locatedAt(spec.at);
  }
  return check;
};

/** A live subject answers a case once for each trial, however many rows hold recordings of that case. */
async function* selectedCases(
  { dataset }: Evaluation,
  selection: CaseSelection,
  { hasRepeatedCases, batches }: DatasetScan,
): AsyncIterable<Case[]> {
  const seen = new Set<string>();
  const isFirst = ({ id }: Case): boolean => {
    if (seen.has(id)) return false;
    if (hasRepeatedCases) seen.add(id);
    return true;
  };
  for await (const batch of batches ?? dataset.cases()) {
    yield batch.filter((row) => isFirst(row) && selection.includes(row));
  }
}

function liveCaseRuns(candidates: PlannedCandidate[], trials: number): (testCase: Case) => CaseRun[] {
  return (testCase) =>
    candidates.flatMap((candidate) =>
      Array.from({ length: trials }, (_, index) => ({ testCase, candidate, trial: index + 1 })),
    );
}

/** A recorded row is one trial of one candidate, so it gives one CaseRun, or none if that candidate is left out. */
function recordedCaseRuns(
  listedCandidates: PreparedCandidate[],
  candidates: PlannedCandidate[],
  tools: KnownTools,
): (testCase: Case) => CaseRun[] {
  const candidateOf = rowCandidateFinder(listedCandidates);
  const byName = new Map(candidates.map((each) => [each.name, each]));
  return (row) => {
    const answeredBy = candidateOf(row);
    const candidate = answeredBy && byName.get(answeredBy.name);
    return candidate ? [{ testCase: tools.withKnownCalls(row), candidate, trial: row.trial ?? 1 }] : [];
  };
}

/** Says where the answers come from, wherever a reader of the evaluation might expect otherwise. */
function notesOnAnswers({ subject, trials }: Evaluation, options: PlanOptions, scan: DatasetScan): string[] {
  const { rescore, wording } = options;
  const recorded = isRecorded(subject) || options.recorded;
  const notes: string[] = [];
  if (rescore) notes.push(`Rescored the transcripts of run ${rescore.record.id}; the subject was not called.`);
  else if (recorded && !isRecorded(subject)) notes.push("Scored recorded outputs; the subject was not called.");
  else if (!recorded && scan.rowsWithOutput > 0) {
    const message = `The subject was called, and ${plural(scan.rowsWithOutput, "recorded output")} ignored.`;
    notes.push(wording ? explain({ message, remedy: { action: "score_recorded" } }, wording) : message);
  }
  if (scan.rowsOfOtherModels > 0) {
    notes.push(`Left out ${plural(scan.rowsOfOtherModels, "row")} of models that are not candidates.`);
  }
  if (recorded && (options.trials ?? trials) > 1) {
    notes.push("Recorded outputs are scored once each; their rows give the trials.");
  }
  return notes;
}

/**
 * A `metered` subject calls the gateway, which may report a cost with each reply. So only the other subjects can be
 * refused this early for having no price.
 */
async function requirePrices(candidates: PlannedCandidate[], gateway: Gateway): Promise<void> {
  for (const { name, model, subject } of candidates) {
    if (!subject || subject.metered) continue;
    const price = model === undefined ? undefined : await gateway.costEur(model, { inputTokens: 1, outputTokens: 1 });
    if (price === undefined) {
      throw new ProofmarkError("price_unknown", `The candidate "${name}" has no model with a known price`);
    }
  }
}
