// Chooses the cases for `--failed`: every case that is not known to have passed as it is today.
import { isUnfinished } from "../core/model/run.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { changedEvaluators } from "../engine/baseline/pairing.ts";
import {
  type CaseFilter,
  CaseSelection,
  changedRowJudges,
  type Evaluation,
  type PlanOptions,
} from "../engine/index.ts";
import { type RunFolder, readResults } from "../storage/folder/folder.ts";
import { parseUnmaskedResult } from "../storage/records.ts";
import { isRecorded } from "../subjects/index.ts";
import type { RetriedRuns } from "./earlier-runs.ts";

/** By case id: whether the case passed in every trial. */
type PassedById = Map<string, boolean>;

export function retryOptions(
  retried: RetriedRuns,
  evaluation: Evaluation,
  candidates?: string[],
): Pick<PlanOptions, "needsRetry" | "hasChangedSinceScored"> {
  return {
    needsRetry: needsRetry(retried, evaluation, candidates),
    hasChangedSinceScored: changedSinceScoredIn("history" in retried ? retried.history : [retried.named]),
  };
}

function needsRetry(retried: RetriedRuns, evaluation: Evaluation, candidates?: string[]): CaseFilter {
  if ("history" in retried) return notPassedIn(retried.history, evaluation, candidates);
  // `--failed RUN` keeps to the cases that this run was meant to cover, whether it reached them or not.
  const { named, retriedByNamed } = retried;
  const { narrowed } = named.record;
  const covered = new CaseSelection({
    narrowed,
    needsRetry: retriedByNamed && needsRetry(retriedByNamed, evaluation, narrowed?.candidates),
  });
  const notPassed = notPassedIn([named], evaluation, narrowed?.candidates);
  return (testCase) => covered.includes(testCase) && notPassed(testCase);
}

/** Whether a case has failed, errored or never run for some candidate, going by its latest results in these runs. */
function notPassedIn(runs: RunFolder[], evaluation: Evaluation, wanted?: string[]): CaseFilter {
  const byCandidate = new Map<string, PassedById>();
  const seenCandidates = new Set<string>();
  let recorded = isRecorded(evaluation.subject);
  for (const run of runs) {
    const { overrides, extent } = run.record.provenance;
    recorded ||= overrides?.recorded === true;
    for (const candidate of Object.keys(extent?.results ?? {})) seenCandidates.add(candidate);
    for (const [candidate, inThisRun] of passesByCandidate(run, recorded)) {
      seenCandidates.add(candidate);
      const latest = getOrCreate(byCandidate, candidate, () => inThisRun);
      if (latest !== inThisRun) for (const [id, passed] of inThisRun) latest.set(id, passed);
    }
  }
  const declared = evaluation.candidates.map(({ name }) => name);
  const names = wanted ?? (declared.length > 0 ? declared : [...seenCandidates]);
  const candidates = names.map((name) => byCandidate.get(name));
  return ({ id }) => {
    // A recorded candidate need not have a row for every case.
    const passes = candidates.filter((cases) => !recorded || !cases || cases.has(id)).map((cases) => cases?.get(id));
    return passes.length === 0 || passes.some((passed) => passed !== true);
  };
}

function passesByCandidate(run: RunFolder, recorded: boolean): Map<string, PassedById> {
  const { record } = run;
  // In a run that was cut short, a case has passed only if all of its trials are there. For recorded rows, nothing
  // tells how many were still to come, so no case has.
  const wasCutShort = isUnfinished(record) || record.earlyStop !== undefined;
  const passesNeeded = !wasCutShort ? 1 : recorded ? Infinity : Number(record.provenance.trials ?? 1);
  const passCounts = new Map<string, Map<string, number>>();
  for (const { candidate, id, status } of readResults(run, parseUnmaskedResult)) {
    const counts = getOrCreate(passCounts, candidate, () => new Map());
    counts.set(id, status === "passed" ? (counts.get(id) ?? 0) + 1 : -Infinity);
  }
  const toPassed = (counts: Map<string, number>): PassedById =>
    new Map(counts.entries().map(([id, count]) => [id, count >= passesNeeded]));
  return new Map(passCounts.entries().map(([candidate, counts]) => [candidate, toPassed(counts)]));
}

/** Whether a case's row or checks have been edited since its latest results in these runs. */
function changedSinceScoredIn(runs: RunFolder[]): PlanOptions["hasChangedSinceScored"] {
  const latest = new Map<string, { run: RunFolder; rowHashes: string[] }>();
  for (const run of runs) {
    for (const { candidate, id, rowHash } of readResults(run, parseUnmaskedResult)) {
      const key = `${candidate}\0${id}`;
      if (latest.get(key)?.run !== run) latest.set(key, { run, rowHashes: [] });
      latest.get(key)?.rowHashes.push(rowHash);
    }
  }
  const hasNewChecks = new Map<RunFolder, boolean>();
  return ({ candidate, id }, rowHash, checks) => {
    const { run, rowHashes = [] } = latest.get(`${candidate}\0${id}`) ?? {};
    if (!run) return false;
    const findNewChecks = (): boolean => {
      const changed = changedEvaluators(run.record.provenance, checks);
      return Object.keys(checks.evaluatorHashes ?? {}).some((name) => changed.has(name));
    };
    const isSameRow = rowHashes.some((before) => before === rowHash || changedRowJudges(before, rowHash)?.length === 0);
    return !isSameRow || getOrCreate(hasNewChecks, run, findNewChecks);
  };
}
