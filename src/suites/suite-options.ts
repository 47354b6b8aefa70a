import { join, resolve } from "node:path";
import { ProofmarkError } from "../core/errors.ts";
import type { Narrowing, RunRecord } from "../core/model/run.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { restoreNames } from "../engine/masking/names.ts";
import type { CaseFilter, Overrides, PlanOptions } from "../engine/plan/options.ts";
import { finderOf } from "../engine/plan/rescore.ts";
import { Selection } from "../engine/plan/selection.ts";
import { baselineAt } from "../storage/folder/baseline-file.ts";
import { CaseFile } from "../storage/folder/case-file.ts";
import { casesPath, findRun, type RunFolder } from "../storage/folder/folder.ts";
import { filterOf, hasBegun, inOrderOfEvidence, runsOfSuite } from "../storage/folder/history.ts";
import { runToResume } from "./resume.ts";
import { notPassedIn, runsSinceWhole, scoredOtherwiseIn } from "./retry.ts";

export const CACHE_DIR = join(".proofmark", "cache");

/** A run's id or folder, or `true` for the suite's latest. */
type RunReference = string | true;

/** The flags of `proofmark run`, as plain data that can cross into a test runner's process. */
export interface SuiteOptions extends Overrides {
  out?: string;
  /** The report files that the command writes. */
  reports?: string[];
  /** Shared by the runs of one command. */
  batch?: string;
  /** What the runs of a resumed batch wrote, as in `Workspace.outputs`. */
  written?: string[];
  candidate?: string[];
  case?: string[];
  tag?: string[];
  failed?: RunReference;
  resume?: RunReference;
  rescore?: RunReference;
  concurrency?: number;
  /** When the whole gate times out, in epoch milliseconds. */
  deadline?: number;
  cache?: boolean;
  budget?: number;
  baselineRef?: string;
  withoutBaseline?: boolean;
  earlyStop?: boolean;
}

export interface Resolved extends Disposable {
  plan: PlanOptions;
  resumed?: RunFolder;
  baselineRef?: string;
  /** The runs that a bare `--failed` went by, oldest first. */
  history?: RunRecord[];
}

/** Looks up the earlier runs that the options name. A resumed or rescored run lends its own flags. */
export function resolveOptions(evaluation: Evaluation, out: string, options: SuiteOptions): Resolved {
  const earlier = (reference: RunReference | undefined): RunFolder | undefined =>
    reference === undefined ? undefined : earlierRun(evaluation, out, reference);
  const hasFilter = [options.candidate, options.case, options.tag, options.failed].some(Boolean);
  const resumed = earlier(
    options.resume === true ? runToResume(out, evaluation, options.batch, hasFilter)?.folder : options.resume,
  );
  const rescored = earlier(options.rescore ?? resumed?.record.provenance.rescored);
  const model = (resumed ?? rescored)?.record;
  const inherited = model?.provenance.overrides ?? {};
  const overrides: Overrides = {
    trials: options.trials ?? inherited.trials,
    judgeModel: options.judgeModel ?? inherited.judgeModel,
    subjectVersion: options.subjectVersion ?? inherited.subjectVersion,
    recorded: options.recorded ?? inherited.recorded,
  };

  // The retry of `run --failed` is `run --failed --resume`, which goes on with the same cases.
  const keepsFailed = options.failed === true && resumed?.record.narrowed?.failed !== undefined;
  const ownHistory = options.failed === true && !keepsFailed ? runsSinceWhole(out, evaluation, overrides) : undefined;
  const named = typeof options.failed === "string" ? earlier(options.failed) : undefined;
  const asked = {
    candidates: options.candidate,
    cases: options.case,
    tags: options.tag,
    failed: keepsFailed ? model?.narrowed?.failed : (named ?? ownHistory?.at(-1))?.record.id,
  };
  const narrowed: Narrowing | undefined = Object.values(asked).some(Boolean) ? asked : model?.narrowed;
  if (resumed && filterOf({ narrowed }) !== filterOf(resumed.record)) {
    throw new ProofmarkError("run_changed", `Run ${resumed.record.id} was narrowed differently`);
  }
  const inheritsHistory = narrowed?.failed !== undefined && !named;
  const history = ownHistory ?? (inheritsHistory ? historyOf(model, evaluation, out) : undefined);
  if (rescored) requireRescorable(rescored.record, evaluation, options, narrowed);

  const baselineRef = options.baselineRef ?? resumed?.record.provenance.baselineRef;
  const needsRetry = named ? notPassedWithin(named, evaluation, out) : retryFilter(narrowed, history, evaluation, out);
  const transcripts = rescored && new CaseFile(casesPath(rescored.folder), false);
  return {
    resumed,
    baselineRef,
    history: narrowed?.failed === undefined ? undefined : history?.map(({ record }) => record),
    plan: {
      ...overrides,
      narrowed,
      needsRetry,
      wasScoredOtherwise:
        narrowed?.failed === undefined
          ? undefined
          : scoredOtherwiseIn(history ?? [named ?? earlierRun(evaluation, out, narrowed.failed)]),
      rescore: rescored &&
        transcripts && { record: rescored.record, find: finderOf(transcripts, evaluation.subject.kind) },
      readBaseline: baselineRef === undefined ? undefined : baselineAt(baselineRef),
      withoutBaseline: options.withoutBaseline ?? resumed?.record.provenance.withoutBaseline === true,
      // A resumed run holds a result for every case that it began with, so it goes on to the end.
      earlyStop: options.earlyStop && !resumed,
      concurrency: options.concurrency,
      cacheDir: resolve(CACHE_DIR),
      bypassCache: options.cache === false,
      budgetEur: options.budget,
    },
    [Symbol.dispose]: () => transcripts?.close(),
  };
}

function earlierRun(evaluation: Evaluation, out: string, reference: RunReference): RunFolder {
  const { name } = evaluation;
  const run =
    reference === true
      ? inOrderOfEvidence(runsOfSuite(out, evaluation)).findLast(({ record }) => hasBegun(record))
      : findRun(out, reference);
  if (!run) throw new ProofmarkError("run_not_found", `${out} holds no run of ${name}`);
  const record: RunRecord = JSON.parse(restoreNames(JSON.stringify(run.record)));
  if (record.suite === name) return { ...run, record };
  throw new ProofmarkError("run_not_found", `Run ${record.id} is of the suite ${record.suite}, not ${name}`);
}

/** The runs that an earlier bare `--failed` went by. */
function historyOf(record: RunRecord | undefined, evaluation: Evaluation, out: string): RunFolder[] | undefined {
  return record?.provenance.failedIn?.map((id) => earlierRun(evaluation, out, id));
}

function retryFilter(
  narrowed: Narrowing | undefined,
  history: RunFolder[] | undefined,
  evaluation: Evaluation,
  out: string,
): CaseFilter | undefined {
  if (narrowed?.failed === undefined) return undefined;
  if (history) return notPassedIn(history, evaluation, narrowed.candidates);
  return notPassedWithin(earlierRun(evaluation, out, narrowed.failed), evaluation, out);
}

/** `--failed RUN` keeps to the cases that this run was to cover, whether it reached them or not. */
function notPassedWithin(run: RunFolder, evaluation: Evaluation, out: string): CaseFilter {
  const { narrowed } = run.record;
  const needsRetry = retryFilter(narrowed, historyOf(run.record, evaluation, out), evaluation, out);
  const covered = new Selection({ narrowed, needsRetry });
  const notPassed = notPassedIn([run], evaluation, narrowed?.candidates);
  return (testCase) => covered.includes(testCase) && notPassed(testCase);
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
      hint: "Run it without --rescore.",
    });
  };
  if (subjectVersion !== undefined && subjectVersion !== provenance.subjectVersion)
    refuse(`version "${subjectVersion}"`);
  const wanted = evaluation.candidates.filter(({ name }) => narrowed?.candidates?.includes(name) ?? true);
  for (const { name, model } of wanted) {
    const earlier = candidates.find((each) => each.name === name);
    if (!earlier || (model !== undefined && earlier.model !== model)) refuse(`the candidate "${name}" as it is now`);
  }
}
