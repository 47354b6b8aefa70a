import { ProofmarkError } from "../core/errors.ts";
import type { Narrowing, Overrides, RunRecord } from "../core/model/run.ts";
import type { Evaluation } from "../engine/index.ts";
import { restoreNames } from "../engine/masking/names.ts";
import { findRun, type RunFolder } from "../storage/folder/folder.ts";
import {
  narrowingKey,
  reachedItsCases,
  runsOfSuite,
  sortedByAnswerTime,
  subjectKey,
} from "../storage/folder/history.ts";
import { runToResume } from "./resume.ts";
import type { RunReference, SuiteOptions } from "./suite-options.ts";

/** The stored runs that `resume`, `rescore` and `failed` refer to, and the settings that the new run takes from them. */
export interface EarlierRuns {
  resumed?: RunFolder;
  rescored?: RunFolder;
  /** Set if only the cases that have not passed are to run. */
  retried?: RetriedRuns;
  /** The options' overrides, completed with those of the resumed or rescored run. */
  overrides: Overrides;
  /** The options' filters, or else those of the resumed or rescored run. */
  narrowed?: Narrowing;
  baselineRef?: string;
}

/** The runs whose results decide which cases `--failed` selects. A run with that flag is called a retry. */
export type RetriedRuns =
  /** For a bare `--failed`: the suite's latest whole run and the narrowed runs since, oldest first. */
  | { history: RunFolder[] }
  /** For `--failed RUN`. If that run was itself a retry, `retriedByNamed` says which cases it was meant to cover. */
  | { named: RunFolder; retriedByNamed?: RetriedRuns };

export function findEarlierRuns(evaluation: Evaluation, out: string, options: SuiteOptions): EarlierRuns {
  const find = (reference: RunReference): RunFolder => findRunOfSuite(evaluation, out, reference);
  const findIfNamed = (reference?: RunReference): RunFolder | undefined =>
    reference === undefined ? undefined : find(reference);

  const hasFilter = [options.candidate, options.case, options.tag, options.failed].some(Boolean);
  const resumed = findIfNamed(
    options.resume === true ? runToResume(out, evaluation, options.commandId, hasFilter)?.folder : options.resume,
  );
  const rescored = findIfNamed(options.rescore ?? resumed?.record.provenance.rescored);
  const continued = (resumed ?? rescored)?.record;
  const inherited = continued?.provenance.overrides ?? {};
  const overrides: Overrides = {
    trials: options.trials ?? inherited.trials,
    judgeModel: options.judgeModel ?? inherited.judgeModel,
    subjectVersion: options.subjectVersion ?? inherited.subjectVersion,
    recorded: options.recorded ?? inherited.recorded,
  };

  // `--failed --resume` goes on with the cases that the stopped retry had chosen, and does not choose again.
  const keepsCases = options.failed === true && resumed?.record.narrowed?.failed !== undefined;
  const history = options.failed === true && !keepsCases ? runsSinceWhole(out, evaluation, overrides) : undefined;
  const named = typeof options.failed === "string" ? find(options.failed) : undefined;
  const filters = {
    candidates: options.candidate,
    cases: options.case,
    tags: options.tag,
    failed: keepsCases ? continued?.narrowed?.failed : (named ?? history?.at(-1))?.record.id,
  };
  const narrowed = Object.values(filters).some(Boolean) ? filters : continued?.narrowed;
  if (resumed && narrowingKey({ narrowed }) !== narrowingKey(resumed.record)) {
    throw new ProofmarkError("run_changed", `Run ${resumed.record.id} was narrowed differently`);
  }
  if (rescored) requireRescorable(rescored.record, evaluation, options, narrowed);

  let retried: RetriedRuns | undefined;
  if (narrowed?.failed === undefined) retried = undefined;
  else if (named) retried = { named, retriedByNamed: retriedBy(named.record, find) };
  else retried = history ? { history } : continued && retriedBy(continued, find);

  const baselineRef = options.baselineRef ?? resumed?.record.provenance.baselineRef;
  return { resumed, rescored, retried, overrides, narrowed, baselineRef };
}

function findRunOfSuite(evaluation: Evaluation, out: string, reference: RunReference): RunFolder {
  const { name } = evaluation;
  const run =
    reference === true
      ? sortedByAnswerTime(runsOfSuite(out, evaluation)).findLast(({ record }) => reachedItsCases(record))
      : findRun(out, reference);
  if (!run) throw new ProofmarkError("run_not_found", `${out} holds no run of ${name}`);
  const record: RunRecord = JSON.parse(restoreNames(JSON.stringify(run.record)));
  if (record.suite === name) return { ...run, record };
  throw new ProofmarkError("run_not_found", `Run ${record.id} is of the suite ${record.suite}, not ${name}`);
}

/** Runs of another subject version, or on recorded outputs, say nothing about this one and are left out. */
function runsSinceWhole(out: string, evaluation: Evaluation, overrides: Overrides): RunFolder[] {
  const isRelevant = ({ record }: RunFolder): boolean =>
    reachedItsCases(record) && subjectKey(record.provenance.overrides) === subjectKey(overrides);
  const runs = sortedByAnswerTime(runsOfSuite(out, evaluation).filter(isRelevant));
  const whole = runs.findLastIndex(({ record }) => !record.narrowed);
  return runs.slice(Math.max(whole, 0));
}

/** The runs by which a stored run chose its cases, if it was a retry. */
function retriedBy({ narrowed, provenance }: RunRecord, find: (id: string) => RunFolder): RetriedRuns | undefined {
  if (narrowed?.failed === undefined) return undefined;
  if (provenance.failedIn) return { history: provenance.failedIn.map(find) };
  const named = find(narrowed.failed);
  return { named, retriedByNamed: retriedBy(named.record, find) };
}

/** The transcripts of a run cannot stand for a candidate or a version that it did not call. */
function requireRescorable(
  { id, candidates, provenance }: RunRecord,
  evaluation: Evaluation,
  { subjectVersion }: SuiteOptions,
  narrowed?: Narrowing,
): void {
  const refuse = (what: string): never => {
    throw new ProofmarkError("transcript_missing", `Run ${id} did not call ${what}`, {
      hint: "Start a new run, which calls it.",
    });
  };
  if (subjectVersion !== undefined && subjectVersion !== provenance.subjectVersion) {
    refuse(`version "${subjectVersion}"`);
  }
  const wanted = evaluation.candidates.filter(({ name }) => narrowed?.candidates?.includes(name) ?? true);
  for (const { name, model } of wanted) {
    const earlier = candidates.find((each) => each.name === name);
    if (!earlier || (model !== undefined && earlier.model !== model)) refuse(`the candidate "${name}" as it is now`);
  }
}
