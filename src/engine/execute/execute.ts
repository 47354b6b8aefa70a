import { kindOfError, ProofmarkError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { type CaseResult, keyOf, type ResultKey } from "../../core/model/result.ts";
import { hasUserCode, withOrigin } from "../../core/user-code/modules.ts";
import { Pace } from "../../core/util/pace.ts";
import type { Job, Plan } from "../plan/plan.ts";
import { Budget } from "./budget.ts";
import type { Journal } from "./journal.ts";
import type { Party } from "./late-errors.ts";
import { type JobContext, runJob } from "./run-job.ts";

export interface Execution {
  journal: Journal;
  /** Its reason, a ProofmarkError, becomes the error of every case that it leaves unfinished. */
  signal?: AbortSignal;
  /** A part of the plan's cases, for a worker that shares the run with others. Called once or twice. */
  cases?(): AsyncIterable<Case[]> | Iterable<Case[]>;
  /** Shared with calls outside this run. By default, the run has one of its own. */
  budget?: Budget;
  /** Sees each job's result once, `earlier` when it was finished before this call. */
  onResult(result: CaseResult, earlier: boolean): void;
  /** Sees the errored result that has replaced one of those, when work that the case left running went wrong. */
  onRevised?(result: CaseResult): void;
}

/** Runs the jobs that the journal lacks or holds as errored, and leaves it with a result for every job. */
export async function execute(plan: Plan, execution: Execution): Promise<void> {
  const { journal, onResult, budget = new Budget(plan.options.budgetEur) } = execution;
  const abort = new AbortController();
  const signal = execution.signal ? AbortSignal.any([execution.signal, abort.signal]) : abort.signal;
  // A connection that the journal opens must not pass for work that a case left running.
  const find: JobContext["find"] = (key) => withOrigin(undefined, () => journal.find(key));
  const context: JobContext = { signal, budget, find };
  const finished = new Map<string, boolean>();
  for await (const result of journal.results()) {
    finished.set(keyOf(result), result.status !== "errored");
    context.budget.recordEarlier(result);
    if (result.status !== "errored") onResult(result, true);
  }

  using lateErrors = hasUserCode() ? new (await import("./late-errors.ts")).LateErrorWatch() : undefined;
  using stagger = lateErrors && !plan.recorded ? new (await import("./stagger.ts")).Stagger(plan) : undefined;

  let failure: ProofmarkError | undefined;
  const perform = async (job: Job, pending: Promise<CaseResult>): Promise<void> => {
    const result = await pending;
    stagger?.noteEnd();
    if (result.error && !context.stopped && kindOfError(result.error.code).stopsRun) {
      context.stopped = ProofmarkError.restore(result.error);
      // Calls under way when the money runs out are paid for, so their answers are kept.
      if (result.error.code !== "budget_spent") abort.abort(context.stopped);
    }
    if (plan.options.budgetEur !== undefined) context.budget.noteCase(result);
    const costly = !context.stopped && (job.entrant.subject !== undefined || result.spend !== undefined);
    const writing = journal.append(result, costly);
    if (writing) await writing;
    onResult(result, false);
  };

  let running = 0;
  let wake = (): void => {};
  const release = (): void => {
    running--;
    wake();
  };
  const fail = (error: unknown): void => {
    failure ??= toProofmarkError(error);
    abort.abort(failure);
    release();
  };
  const vacancy = (): Promise<void> => new Promise((resolve) => (wake = resolve));
  const drain = async (): Promise<void> => {
    while (running > 0) await vacancy();
  };

  /** `retry`: the journal holds an errored result of the job. */
  const start = (job: Job, retry: boolean): void => {
    const run = async (): Promise<CaseResult> => {
      if (signal.aborted) context.stopped ??= toProofmarkError(signal.reason, "interrupted");
      return runJob(plan, job, context, retry ? await find(keyOfJob(job)) : undefined);
    };
    running++;
    stagger?.noteStart();
    const recorded = perform(
      job,
      lateErrors
        ? lateErrors.follow(
            run,
            reviser(keyOfJob(job), () => recorded),
          )
        : run(),
    );
    recorded.then(release, fail);
  };

  let revising: Promise<unknown> = Promise.resolve();
  const reviser =
    (key: ResultKey, recorded: () => Promise<void>) =>
    (error: ProofmarkError, party: Party): void => {
      running++;
      revising = revising
        .then(recorded)
        .then(() => revise(execution, key, error, party))
        .then(release, fail);
    };

  const pace = new Pace();
  for (const inPhase of phases(plan)) {
    try {
      for await (const batch of execution.cases?.() ?? plan.cases()) {
        for (const job of batch.flatMap(plan.jobsOf).filter(inPhase)) {
          const done = finished.size > 0 ? finished.get(keyOf(keyOfJob(job))) : undefined;
          if (done) continue;
          while (running >= Math.min(plan.concurrency, context.budget.room)) await vacancy();
          if (stagger) await stagger.letCasesRun();
          else if (pace.due) await pace.pause();
          while (stagger && running > 0 && !signal.aborted && stagger.waitMs > 0) {
            const timer = setTimeout(() => wake(), stagger.waitMs);
            await vacancy();
            clearTimeout(timer);
          }
          if (failure) throw failure;
          start(job, done === false);
        }
      }
    } finally {
      await drain();
    }
    if (failure) throw failure;
  }
  await lateErrors?.settle(signal);
  await drain();
  if (failure) throw failure;
}

function keyOfJob({ testCase, entrant, trial }: Job): ResultKey {
  return { id: testCase.id, candidate: entrant.name, trial };
}

/** Replaces a result in the journal with an errored one, so that a resume or a report cannot take it for a pass. */
async function revise(execution: Execution, key: ResultKey, error: ProofmarkError, party: Party): Promise<void> {
  const { journal, onRevised = (result) => execution.onResult(result, false) } = execution;
  const result = await journal.find(key);
  if (!result?.transcript || (result.status === "errored" && party === "check")) return;
  if (result.scores.some(({ failHard, passed }) => failHard && passed === false)) return;
  // A transcript that carries an error is not reused, so a resume calls the agent again.
  const transcript = party === "agent" ? { ...result.transcript, error: error.message } : result.transcript;
  const revised: CaseResult = { ...result, status: "errored", score: null, transcript, error: storeError(error) };
  await journal.append(revised, true);
  if (result.status !== "errored") onRevised(revised);
}

/** A check that reads the baseline's answer needs the baseline to have gone first. */
function phases({ survey, evaluation: { baseline } }: Plan): ((job: Job) => boolean)[] {
  if (!survey.needs.has("baseline")) return [() => true];
  return [(job) => job.entrant.name === baseline, (job) => job.entrant.name !== baseline];
}
