import { setImmediate } from "node:timers/promises";
import { kindOfError, ProofmarkError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { type CaseResult, keyOf, type ResultKey } from "../../core/model/result.ts";
import { hasUserCode, withCaseContext } from "../../core/user-code/case-context.ts";
import type { CaseRun, Plan } from "../plan/plan.ts";
import { Budget } from "./budget.ts";
import type { Journal } from "./journal.ts";
import type { WorkSource } from "./late-errors.ts";
import { type RunContext, runCase } from "./run-case.ts";

/** Cases that never wait would keep timers and signals from being handled, so the loop yields this often. */
const YIELD_EVERY_MS = 10;

export interface ExecuteOptions {
  journal: Journal;
  /** Stops the run. Its reason, a ProofmarkError, becomes the error of every case that is left unfinished. */
  signal?: AbortSignal;
  /** Only a part of the plan's cases, for a worker that shares the run with others. It may be called twice. */
  cases?(): AsyncIterable<Case[]> | Iterable<Case[]>;
  /** A budget that is shared with calls outside this run. By default, the run has one of its own. */
  budget?: Budget;
  /** Gets each result once. `earlier` is true for a result that the journal already had. */
  onResult(result: CaseResult, earlier: boolean): void;
  /** Gets the errored result that replaces a reported one, when work that its case left running fails later. */
  onRevised?(result: CaseResult): void;
}

/** Runs every case that the journal lacks or holds as errored, several at a time, and appends each result to it. */
export async function execute(plan: Plan, options: ExecuteOptions): Promise<void> {
  const { budgetEur, spentEur = 0 } = plan.options;
  const { journal, onResult, budget = new Budget({ eur: budgetEur }, { eur: spentEur, calls: 0 }) } = options;
  const abort = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, abort.signal]) : abort.signal;
  // A connection that the journal opens must not be mistaken for work that a case left running.
  const find: RunContext["find"] = (key) => withCaseContext(undefined, () => journal.find(key));
  const context: RunContext = { signal, budget, find };

  const earlierStatus = new Map<string, CaseResult["status"]>();
  for await (const result of journal.results()) {
    earlierStatus.set(keyOf(result), result.status);
    // A shared budget counted these calls when they were made.
    if (!options.budget) budget.recordEarlier(result);
    if (result.status !== "errored") onResult(result, true);
  }

  // A user's agents and checks run on this thread. `lateErrors` catches those that fail after their case has ended, and
  // `stagger` spaces out the cases that block the thread, which would add to the latency of the others.
  using lateErrors = hasUserCode() ? new (await import("./late-errors.ts")).LateErrorWatch() : undefined;
  using stagger = lateErrors && !plan.recorded ? new (await import("./stagger.ts")).Stagger(plan) : undefined;
  const running = new RunningTasks(abort);

  const storeResult = async (caseRun: CaseRun, pending: Promise<CaseResult>): Promise<void> => {
    const result = await pending;
    stagger?.noteEnd();
    if (result.error && !context.stopped && kindOfError(result.error.code).stopsRun) {
      context.stopped = ProofmarkError.restore(result.error);
      // Calls that are under way when the money runs out are paid for, so they may finish.
      if (result.error.code !== "budget_spent") abort.abort(context.stopped);
    }
    budget.noteFinishedCase(result);
    const wasPaidFor = !context.stopped && (caseRun.candidate.subject !== undefined || result.spend !== undefined);
    const writing = journal.append(result, wasPaidFor);
    if (writing) await writing;
    onResult(result, false);
  };

  let lastRevision: Promise<void> = Promise.resolve();
  const start = (caseRun: CaseRun, isRetry: boolean): void => {
    const work = async (): Promise<CaseResult> => {
      if (signal.aborted) context.stopped ??= toProofmarkError(signal.reason, "interrupted");
      return runCase(plan, caseRun, context, isRetry ? await find(resultKeyOf(caseRun)) : undefined);
    };
    // Revisions are written one at a time, and each only after the result that it replaces.
    const onLateError = (error: ProofmarkError, source: WorkSource): void => {
      lastRevision = running.add(
        lastRevision.then(() => storing).then(() => reviseResult(options, resultKeyOf(caseRun), error, source)),
      );
    };
    stagger?.noteStart();
    const storing = storeResult(caseRun, lateErrors ? lateErrors.follow(work, onLateError) : work());
    void running.add(storing);
  };

  const yieldEveryMs = stagger?.yieldEveryMs ?? YIELD_EVERY_MS;
  let yieldAt = performance.now() + yieldEveryMs;
  for (const isInPhase of phases(plan)) {
    try {
      for await (const batch of options.cases?.() ?? plan.cases()) {
        for (const caseRun of batch.flatMap(plan.caseRunsOf).filter(isInPhase)) {
          const status = earlierStatus.size > 0 ? earlierStatus.get(keyOf(resultKeyOf(caseRun))) : undefined;
          if (status !== undefined && status !== "errored") continue;
          while (running.count >= Math.min(plan.concurrency, budget.maxConcurrentCases)) await running.nextEnd();
          if (stagger) await stagger.letCasesRun();
          if (performance.now() > yieldAt) {
            await setImmediate();
            yieldAt = performance.now() + yieldEveryMs;
          }
          while (stagger && running.count > 0 && !signal.aborted && stagger.waitMs > 0) {
            await running.nextEnd(stagger.waitMs);
          }
          running.throwIfFailed();
          start(caseRun, status === "errored");
        }
      }
    } finally {
      await running.allEnded();
    }
    running.throwIfFailed();
  }
  await lateErrors?.settle(signal);
  await running.allEnded();
  running.throwIfFailed();
}

/** Counts the work that is under way. The first task that fails, as when a result cannot be written, aborts the rest. */
class RunningTasks {
  count = 0;
  private failure: ProofmarkError | undefined;
  private wake = (): void => {};

  constructor(private readonly abort: AbortController) {}

  /** The promise that it returns never rejects. */
  add(task: Promise<void>): Promise<void> {
    this.count++;
    return task.then(this.onEnd, this.onFailure);
  }

  /** Waits until a task ends, or for `timeoutMs` at most. */
  nextEnd(timeoutMs?: number): Promise<void> {
    const ended = new Promise<void>((resolve) => (this.wake = resolve));
    if (timeoutMs === undefined) return ended;
    const timer = setTimeout(this.wake, timeoutMs);
    return ended.finally(() => clearTimeout(timer));
  }

  async allEnded(): Promise<void> {
    while (this.count > 0) await this.nextEnd();
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

  private readonly onEnd = (): void => {
    this.count--;
    this.wake();
  };

  private readonly onFailure = (error: unknown): void => {
    this.failure ??= toProofmarkError(error);
    this.abort.abort(this.failure);
    this.onEnd();
  };
}

function resultKeyOf({ testCase, candidate, trial }: CaseRun): ResultKey {
  return { id: testCase.id, candidate: candidate.name, trial };
}

/** If a check reads the baseline candidate's answer, all of that candidate's cases run before any other's. */
function phases({ checkUsage, evaluation: { baseline } }: Plan): ((caseRun: CaseRun) => boolean)[] {
  if (!checkUsage.needs.has("baseline")) return [() => true];
  return [(caseRun) => caseRun.candidate.name === baseline, (caseRun) => caseRun.candidate.name !== baseline];
}

/** Replaces a result in the journal with an errored one, so that a resume or a report cannot take it for a pass. */
async function reviseResult(
  options: ExecuteOptions,
  key: ResultKey,
  error: ProofmarkError,
  source: WorkSource,
): Promise<void> {
  const { journal, onRevised = (result) => options.onResult(result, false) } = options;
  const result = await journal.find(key);
  if (!result?.transcript || (result.status === "errored" && source === "check")) return;
  if (result.scores.some(({ failHard, passed }) => failHard && passed === false)) return;
  // A transcript that carries an error is not used again, so a resume calls the agent anew.
  const transcript = source === "agent" ? { ...result.transcript, error: error.message } : result.transcript;
  const revised: CaseResult = { ...result, status: "errored", score: null, transcript, error: storeError(error) };
  await journal.append(revised, true);
  if (result.status !== "errored") onRevised(revised);
}
