import { getOrCreate } from "../core/util/collections.ts";
// What `--failed` runs: every case that is not known to have passed.

import { isUnfinished } from "../core/model/run.ts";
import { changedEvaluators } from "../engine/baseline/pairing.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import type { CaseFilter, Overrides, PlanOptions } from "../engine/plan/options.ts";
import { changedOwnJudges } from "../engine/plan/row-hash.ts";
import { restoreLine } from "../storage/folder/case-file.ts";
import { type RunFolder, readResults } from "../storage/folder/folder.ts";
import { hasBegun, inOrderOfEvidence, runsOfSuite, subjectKey } from "../storage/folder/history.ts";
import { isRecorded } from "../subjects/index.ts";

/** What a bare `--failed` goes by, oldest first: the suite's latest whole run, and the narrowed ones since. */
export function runsSinceWhole(out: string, evaluation: Evaluation, overrides: Overrides): RunFolder[] {
  const isEvidence = ({ record }: RunFolder): boolean =>
    hasBegun(record) && subjectKey(record.provenance.overrides) === subjectKey(overrides);
  const runs = inOrderOfEvidence(runsOfSuite(out, evaluation).filter(isEvidence));
  const whole = runs.findLastIndex(({ record }) => !record.narrowed);
  return runs.slice(Math.max(whole, 0));
}

/** Whether a case has failed, errored or never run for some candidate, going by its latest results in these runs. */
export function notPassedIn(runs: RunFolder[], evaluation: Evaluation, wanted?: string[]): CaseFilter {
  const passed = new Map<string, Map<string, boolean>>();
  const known = new Set<string>();
  let recorded = isRecorded(evaluation.subject);
  for (const run of runs) {
    const { overrides, extent } = run.record.provenance;
    recorded ||= overrides?.recorded === true;
    for (const candidate of Object.keys(extent?.results ?? {})) known.add(candidate);
    for (const [candidate, outcomes] of outcomesIn(run, recorded)) {
      known.add(candidate);
      const latest = getOrCreate(passed, candidate, () => outcomes);
      if (latest !== outcomes) for (const [id, outcome] of outcomes) latest.set(id, outcome);
    }
  }
  const declared = evaluation.candidates.map(({ name }) => name);
  const candidates = (wanted ?? (declared.length > 0 ? declared : [...known])).map((name) => passed.get(name));
  return ({ id }) => {
    // A candidate that was recorded need not have a row for every case.
    const outcomes = candidates.filter((own) => !recorded || !own || own.has(id)).map((own) => own?.get(id));
    return outcomes.length === 0 || outcomes.some((outcome) => outcome !== true);
  };
}

/** Compares a case as it is today with its latest results in these runs. */
export function scoredOtherwiseIn(runs: RunFolder[]): PlanOptions["wasScoredOtherwise"] {
  const latest = new Map<string, { run: RunFolder; rowHashes: string[] }>();
  for (const run of runs) {
    for (const { candidate, id, rowHash } of readResults(run, restoreLine)) {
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
    const isSameRow = rowHashes.some((before) => before === rowHash || changedOwnJudges(before, rowHash)?.length === 0);
    return !isSameRow || getOrCreate(hasNewChecks, run, findNewChecks);
  };
}

/** By candidate and case: whether it passed in every trial. */
function outcomesIn(run: RunFolder, recorded: boolean): Map<string, Map<string, boolean>> {
  const { record } = run;
  const isCutShort = isUnfinished(record) || record.earlyStop !== undefined;
  // Nothing tells how many rows a recorded case still had to come.
  const trials = !isCutShort ? 1 : recorded ? Infinity : Number(record.provenance.trials ?? 1);
  const passes = new Map<string, Map<string, number>>();
  for (const { candidate, id, status } of readResults(run, restoreLine)) {
    const counts = getOrCreate(passes, candidate, () => new Map());
    counts.set(id, status === "passed" ? (counts.get(id) ?? 0) + 1 : -Infinity);
  }
  const outcomesOf = (counts: Map<string, number>): Map<string, boolean> =>
    new Map(counts.entries().map(([id, count]) => [id, count >= trials]));
  return new Map(passes.entries().map(([candidate, counts]) => [candidate, outcomesOf(counts)]));
}
