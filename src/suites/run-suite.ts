import { resolve } from "node:path";
import { ProofmarkError, toProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { Extent } from "../core/model/run.ts";
import type { RemedyWording } from "../core/remedy.ts";
import { abortAfter } from "../core/util/abortable.ts";
import { realNow } from "../core/util/real-time.ts";
import {
  type Evaluation,
  failedRun,
  overridesOf,
  type Plan,
  type PlanOptions,
  planRun,
  runPlan,
  SOFTWARE_VERSIONS,
  unfinishedRecord,
} from "../engine/index.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { CaseFile } from "../storage/folder/case-file.ts";
import {
  casesPath,
  createRunFolder,
  DEFAULT_OUT,
  type RunFolder,
  type StoredRun,
  writeRecord,
} from "../storage/folder/folder.ts";
import { forgetRunListings } from "../storage/folder/history.ts";
import { lockFolder } from "../storage/folder/lock.ts";
import { isRecorded } from "../subjects/index.ts";
import { findEarlierRuns, type RetriedRuns } from "./earlier-runs.ts";
import { toPlanOptions } from "./plan-options.ts";
import { requireUnchanged } from "./resume.ts";
import { runProvenance } from "./run-provenance.ts";
import { ExtentCounter } from "./shards/extent.ts";
import type { SuiteOptions } from "./suite-options.ts";
import { addSubjectOutputs, forgetWorkspaces } from "./workspace.ts";

export interface SuiteName {
  name: string;
  file?: string;
}

/** A suite that has not been loaded yet. It has a name even if it turns out to be invalid, so that can be reported. */
export interface SuiteSource extends SuiteName {
  load(): Evaluation | Promise<Evaluation>;
}

/** What a run takes from its caller besides `SuiteOptions`. None of this can be sent to another process. */
export interface SuiteContext {
  signal?: AbortSignal;
  /** Takes every model call, in place of the gateways in the configuration. */
  gateway?: Gateway;
  /** The caller's words for remedies, to complete the run's notes. */
  wording?: RemedyWording;
  /** Is called before the first case starts, and the run waits for it. */
  onPlan?(plan: Plan): void | Promise<void>;
  /** `earlier` is true for a result that was already in the run that is being resumed. */
  onResult?(result: CaseResult, earlier: boolean): void;
}

/** Runs a suite into a run folder. It never throws: whatever goes wrong is in the record, as a failing verdict. */
export async function runSuite(
  source: SuiteSource,
  options: SuiteOptions,
  context: SuiteContext = {},
): Promise<StoredRun> {
  // An agent may change the working folder while it runs.
  const out = resolve(options.out ?? DEFAULT_OUT);
  const timedOut = (): Error => new ProofmarkError("gate_timeout", "The gate ran out of time");
  using stop = abortAfter((options.deadline ?? Infinity) - realNow(), timedOut, context.signal);
  const { signal } = stop;
  forgetReadsOfOtherCommands(options.commandId);
  let onDisk: RunFolder | undefined;
  let closeWorkers: Plan["closeWorkers"] | undefined;
  try {
    const evaluation = await source.load();
    const earlier = findEarlierRuns(evaluation, out, options);
    using planOptions = toPlanOptions(evaluation, options, earlier);
    const { gateway, wording } = context;
    const planned = await planSuite(evaluation, { ...planOptions, signal, gateway, wording }, earlier.retried);
    if (!planned) return { record: failedRun(source.name, nothingToRetry()), skipped: true };
    const { plan, extent } = planned;
    closeWorkers = plan.closeWorkers;

    const { resumed } = earlier;
    const initialRecord = await unfinishedRecord(plan);
    Object.assign(initialRecord.provenance, runProvenance(plan, earlier, { ...options, out }), { extent });
    if (resumed) await requireUnchanged(resumed.record, initialRecord, plan);
    await context.onPlan?.(plan);

    const { id, startedAt, durationMs } = resumed?.record ?? initialRecord;
    const record = { ...initialRecord, id, startedAt, durationMs };
    onDisk = { record, folder: resumed?.folder ?? createRunFolder(out, record) };
    using _lock = lockFolder(onDisk.folder);
    if (resumed) writeRecord(resumed.folder, record);
    const journal = new CaseFile(casesPath(onDisk.folder), "append");
    const finished = await runPlan(plan, record, { journal, signal, onResult: context.onResult }).finally(() =>
      journal.close(),
    );

    // Files that the agent itself wrote must not look like edits to the project when the run is resumed.
    const { workspace } = finished.provenance;
    if (workspace && !plan.recorded && !earlier.rescored) addSubjectOutputs(workspace, evaluation);
    writeRecord(onDisk.folder, finished);
    return { record: finished, folder: onDisk.folder };
  } catch (thrown) {
    const error = toProofmarkError(thrown);
    // A run that has begun keeps its "unfinished" record on disk, and so can be resumed.
    if (onDisk) return { ...onDisk, record: failedRun(source.name, error, onDisk.record) };
    // A refused resume stores nothing, so that it is never taken for the suite's latest run.
    if (error.code === "run_changed") return { record: failedRun(source.name, error, { file: source.file }) };
    return storeFailedRun(source, error, { ...options, out });
  } finally {
    await closeWorkers?.();
  }
}

let currentCommandId: string | undefined;

/** The suites of one command share what was read from disk. A script's next `runEval` must read it again. */
function forgetReadsOfOtherCommands(commandId: string | undefined): void {
  if (commandId !== undefined && commandId === currentCommandId) return;
  currentCommandId = commandId;
  forgetWorkspaces();
  forgetRunListings();
}

function nothingToRetry(): ProofmarkError {
  return new ProofmarkError("no_cases", "Every case has passed", { hint: "Run the whole suite instead." });
}

/**
 * Plans the run. For a narrowed one, it also counts the whole suite's results (its `extent`), so that shards can be
 * checked for gaps. Returns `undefined` if the suite is to be skipped, because a bare `--failed` finds nothing wrong
 * with it.
 */
async function planSuite(
  evaluation: Evaluation,
  options: PlanOptions,
  retried?: RetriedRuns,
): Promise<{ plan: Plan; extent?: Extent } | undefined> {
  if (!options.narrowed) return { plan: await planRun(evaluation, options) };
  const counter = new ExtentCounter(evaluation, isRecorded(evaluation.subject) || options.recorded === true);
  let rows = 0;
  let rowsToRetry = 0;
  const onRow = (testCase: Case, selected: boolean): void => {
    counter.add(testCase, selected);
    rows++;
    if (options.needsRetry?.(testCase) ?? true) rowsToRetry++;
  };
  try {
    const plan = await planRun(evaluation, { ...options, onRow });
    return { plan, extent: counter.finish(plan) };
  } catch (error) {
    const allPassed = error instanceof ProofmarkError && error.code === "no_cases" && rows > 0 && rowsToRetry === 0;
    if (!allPassed) throw error;
    // A gate such as latency can fail a run in which every case passed, and such a suite must not be skipped.
    const oldest = retried && "history" in retried ? retried.history[0]?.record : undefined;
    const failedAsWhole =
      oldest?.verdict === "fail" && oldest.candidates.every(({ cases }) => cases.passed === cases.total);
    if (oldest && !failedAsWhole) return undefined;
    throw nothingToRetry();
  }
}

/** A suite that never ran gets a folder too, so that a report over the folders cannot overlook it. */
export function storeFailedRun({ name, file }: SuiteName, error: ProofmarkError, options: SuiteOptions): StoredRun {
  const filters = { candidates: options.candidate, cases: options.case, tags: options.tag };
  const record = failedRun(name, error, {
    file,
    narrowed: Object.values(filters).some(Boolean) ? filters : undefined,
    provenance: { ...SOFTWARE_VERSIONS, overrides: overridesOf(options), batch: options.commandId },
  });
  try {
    return { record, folder: createRunFolder(resolve(options.out ?? DEFAULT_OUT), record) };
  } catch {
    return { record };
  }
}
