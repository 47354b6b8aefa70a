// What other layers use of the engine. An Evaluation is planned (plan/), its cases are run and scored (execute/), and
// their results are summed into a verdict (verdict/). `runPlan` in run.ts does the last two.
export { type Evaluation, liveCandidates } from "./evaluation.ts";
export { Budget } from "./execute/budget.ts";
export { callSubject } from "./execute/call-subject.ts";
export { execute } from "./execute/execute.ts";
export { type Journal, memoryJournal } from "./execute/journal.ts";
export { scoreCase, UNFINISHED_SCORE, weightedMean } from "./execute/score-case.ts";
export { rowCandidateFinder, totalResults } from "./plan/candidates.ts";
export { checkHashesOf } from "./plan/check-hash.ts";
export { type CaseCheck, type Checklist, caseSeenBy, rowEvaluatorEntries } from "./plan/checklist.ts";
export { columnValue, paramsFromRow } from "./plan/columns.ts";
export type { EstimateLine } from "./plan/estimate.ts";
export { formerDatasetHash } from "./plan/former-dataset-hash.ts";
export type { CaseFilter, PlanOptions } from "./plan/options.ts";
export type { Plan, VerdictPlan } from "./plan/plan.ts";
export { planRun, planVerdict, prepareChecks } from "./plan/plan-run.ts";
export { overridesOf, provenanceOf, SOFTWARE_VERSIONS } from "./plan/provenance.ts";
export { rescoreFinder } from "./plan/rescore.ts";
export { changedRowJudges } from "./plan/row-hash.ts";
export { CaseSelection, narrowsCases } from "./plan/selection.ts";
export { failedRun, RunTally, runPlan, unfinishedRecord } from "./run.ts";
export { isAllowedByGates } from "./verdict/case-failures.ts";
export { gatesFromStored, type StoredGates } from "./verdict/gates.ts";
export type { VerdictRules } from "./verdict/rules.ts";
export { discardStaleVerdicts, erroredIfStale, hasChangedJudge } from "./verdict/stale-verdicts.ts";
