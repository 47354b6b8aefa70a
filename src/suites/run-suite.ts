import { resolve } from "node:path";
import { ProofmarkError, toProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { Extent, Workspace } from "../core/model/run.ts";
import { abortAfter } from "../core/util/abortable.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { type Plan, planRun } from "../engine/plan/plan.ts";
import { overridesOf, VERSIONS } from "../engine/plan/provenance.ts";
import { failedRun, openRun, runPlan } from "../engine/run.ts";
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
import { lockFolder } from "../storage/folder/lock.ts";
import { isRecorded } from "../subjects/index.ts";
import { circumstancesOf } from "./circumstances.ts";
import { requireUnchanged } from "./resume.ts";
import { ExtentCounter } from "./shards/extent.ts";
import { type Resolved, resolveOptions, type SuiteOptions } from "./suite-options.ts";
import { noteOwnWrites } from "./workspace.ts";

export interface SuiteName {
  name: string;
  file?: string;
}

/** A suite that has not been loaded yet. It has a name even if it turns out to be invalid, so that can be reported. */
export interface SuiteSource extends SuiteName {
  load(): Evaluation | Promise<Evaluation>;
}

/** What a run takes from its caller besides `SuiteOptions`. None of this can be sent to another process. */
export interface RunContext {
  signal?: AbortSignal;
  /** Takes every model call, in place of the gateways in the configuration. */
  gateway?: Gateway;
  /** May hold the run back, until a test runner is ready for it. */
  onPlan?(plan: Plan): void | Promise<void>;
  /** `earlier`: it comes from the run being resumed. */
  onResult?(result: CaseResult, earlier: boolean): void;
}

/** Runs a suite into a run folder. It never throws: whatever goes wrong is in the record, as a failing verdict. */
export async function runSuite(
  source: SuiteSource,
  options: SuiteOptions,
  context: RunContext = {},
): Promise<StoredRun> {
  // An agent may change the working folder while it runs.
  const out = resolve(options.out ?? DEFAULT_OUT);
  const timedOut = (): Error => new ProofmarkError("gate_timeout", "The gate ran out of time");
  using stop = abortAfter((options.deadline ?? Infinity) - Date.now(), timedOut, context.signal);
  let started: RunFolder | undefined;
  try {
    const evaluation = await source.load();
    using resolved = resolveOptions(evaluation, out, options);
    const { resumed } = resolved;
    const planned = await planAndMeasure(evaluation, resolved, { signal: stop.signal, gateway: context.gateway });
    if (!planned) return { record: failedRun(source.name, nothingToRetry()), skipped: true };
    const { plan, extent } = planned;
    const opened = await openRun(plan);
    Object.assign(opened.provenance, circumstancesOf(plan, resolved, { ...options, out }), { extent });
    if (resumed) requireUnchanged(resumed.record, opened, evaluation);
    await context.onPlan?.(plan);

    const { id, startedAt, durationMs } = resumed?.record ?? opened;
    const record = { ...opened, id, startedAt, durationMs };
    started = { record, folder: resumed?.folder ?? createRunFolder(out, record) };
    using _lock = lockFolder(started.folder);
    if (resumed) writeRecord(resumed.folder, record);
    const journal = new CaseFile(casesPath(started.folder), true);
    const execution = { journal, signal: stop.signal, onResult: context.onResult };
    const finished = await runPlan(plan, record, execution).finally(() => journal.close());
    if (!plan.recorded && !plan.options.rescore) noteOwnWrites(finished.provenance.workspace as Workspace, evaluation);
    writeRecord(started.folder, finished);
    return { record: finished, folder: started.folder };
  } catch (thrown) {
    const error = toProofmarkError(thrown);
    // A run that has begun keeps its "unfinished" record on disk, and so stays resumable.
    if (started) return { ...started, record: failedRun(source.name, error, started.record) };
    // A refused resume leaves the folders as they were, so that it is never taken for the suite's latest run.
    if (error.code === "run_changed") return { record: failedRun(source.name, error, { file: source.file }) };
    return storeFailedRun(source, error, { ...options, out });
  }
}

export function nothingToRetry(): ProofmarkError {
  return new ProofmarkError("no_cases", "Every case has passed", { hint: "Run without --failed." });
}

/** `undefined` when a bare `--failed` finds nothing wrong with the suite. A narrowed run also measures the whole. */
async function planAndMeasure(
  evaluation: Evaluation,
  { plan: options, history }: Resolved,
  context: Pick<RunContext, "signal" | "gateway">,
): Promise<{ plan: Plan; extent?: Extent } | undefined> {
  if (!options.narrowed) return { plan: await planRun(evaluation, { ...options, ...context }) };
  const counter = new ExtentCounter(evaluation, isRecorded(evaluation.subject) || options.recorded === true);
  let [rows, retries] = [0, 0];
  const onRow = (testCase: Case, selected: boolean): void => {
    counter.add(testCase, selected);
    rows++;
    if (options.needsRetry?.(testCase) ?? true) retries++;
  };
  try {
    const plan = await planRun(evaluation, { ...options, ...context, onRow });
    return { plan, extent: counter.finish(plan) };
  } catch (error) {
    if (rows === 0 || retries > 0 || Object(error).code !== "no_cases") throw error;
    // A gate such as latency can fail a run in which every case passed, and that suite is not to be passed over.
    const [first] = history ?? [];
    const failedAsWhole =
      first?.verdict === "fail" && first.candidates.every(({ cases }) => cases.passed === cases.total);
    if (first && !failedAsWhole) return undefined;
    throw nothingToRetry();
  }
}

/** A suite that never ran gets a folder too, so that a report over the folders can't overlook it. */
export function storeFailedRun({ name, file }: SuiteName, error: ProofmarkError, flags: SuiteOptions): StoredRun {
  const filters = { candidates: flags.candidate, cases: flags.case, tags: flags.tag };
  const record = failedRun(name, error, {
    file,
    narrowed: Object.values(filters).some(Boolean) ? filters : undefined,
    provenance: { ...VERSIONS, overrides: overridesOf(flags), batch: flags.batch },
  });
  try {
    return { record, folder: createRunFolder(resolve(flags.out ?? DEFAULT_OUT), record) };
  } catch {
    return { record };
  }
}
