import { LRUCache } from "lru-cache";
import { isRecord } from "../../core/config/validate.ts";
import { kindOfError, ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { execute, failedRun, hasChangedJudge, type Journal, type Plan, RunTally } from "../../engine/index.ts";
import { DatabaseJournal } from "../../storage/sql/journal.ts";
import { completeBatch } from "../../storage/sql/tables/batches.ts";
import { type ResultRow, restoredResultsOf } from "../../storage/sql/tables/results.ts";
import { discardStaleResults } from "../../storage/sql/tables/stale-results.ts";
import type { DefinitionLoader } from "../evaluations/load.ts";
import type { ThreadContext } from "../threads/context.ts";
import type { Batch } from "./batches.ts";
import { type PlannedRun, planStoredRun, type RunToPlan } from "./plan.ts";
import type { ServiceRun } from "./request.ts";

const KEEP_PLAN_MS = 5000;

export interface DecidedRun {
  record: RunRecord;
  /** Its last results, which are stored in one transaction with the verdict. */
  unsaved?: ResultRow[];
}

interface BatchOptions {
  signal: AbortSignal;
  /** The run has only just started, so it has no stored results to go on from. */
  isNew?: boolean;
  tally?: RunTally;
}

/** Runs batches, in a thread. The first batch of a run also queues the others, and whichever ends last decides the run. */
export class BatchRunner {
  /** By run. A plan is kept briefly after a batch, so that a thread which takes the next one need not plan again. */
  private readonly plans = new LRUCache<string, PlannedRun>({
    ttl: KEEP_PLAN_MS,
    ttlAutopurge: true,
    dispose: ({ plan }, _id, reason) => reason !== "delete" && plan.closeWorkers(),
  });

  constructor(
    private readonly context: ThreadContext,
    private readonly definitions: DefinitionLoader,
  ) {}

  /** Returns the run's verdict, unless other batches are unfinished or somebody else has ended the run. */
  async runBatch(
    { run, definition, batch }: RunToPlan & { batch: number },
    signal: AbortSignal,
  ): Promise<DecidedRun | undefined> {
    const { db, shared, main } = this.context;
    let planned: PlannedRun;
    try {
      planned = await this.plan({ run, definition });
    } catch (error) {
      if (error instanceof ProofmarkError) return { record: failedRun(run.evaluation, error, run.record) };
      throw error;
    }
    const { plan, batches, layout } = planned;
    using _workers = { [Symbol.dispose]: () => this.plans.peek(run.id) === planned || plan.closeWorkers() };
    const isNew = run.status === "queued";
    if (isNew) run = await main.startRun(run, layout);
    if (run.status === "finished") return undefined;

    // The only writer of a run's results counts them as they come, and need not read them back.
    const tally = !shared && batches.length === 1 ? new RunTally(plan) : undefined;
    const { stored, isRevised } = await this.execute(run, plan, batches[batch] as Batch, { signal, isNew, tally });
    const own = plan.gateway.provenance();
    if (tally && !isRevised && !hasChangedJudge(own)) {
      return { record: finalRecord(run, tally, [own]), unsaved: await stored.takeUnsaved() };
    }

    await stored.flush();
    const provenances = batches.length === 1 ? [own] : await completeBatch(db, run.id, batch, own);
    if (!provenances) {
      this.plans.set(run.id, planned);
      return undefined;
    }
    if (provenances.some(hasChangedJudge) && (await discardStaleResults(db, run.id))) {
      // Another worker may have noticed the change, and then this one's cache still holds the old judge's verdicts.
      const uncached = await planStoredRun({ ...this.context, cacheDir: undefined }, this.definitions, {
        run,
        definition,
      });
      for (const each of batches) {
        const { stored } = await this.execute(run, uncached.plan, each, { signal });
        await stored.flush();
      }
      await uncached.plan.closeWorkers();
    }
    return { record: finalRecord(run, await this.countStoredResults(run, plan), provenances) };
  }

  private async plan({ run, definition }: RunToPlan): Promise<PlannedRun> {
    const kept = this.plans.get(run.id);
    this.plans.delete(run.id);
    const planned = kept ?? (await planStoredRun(this.context, this.definitions, { run, definition }));
    if (run.status === "queued") return planned;
    const [before, now] = [run.record.provenance, planned.layout.initialRecord.provenance];
    if (before.definitionHash === now.definitionHash && before.datasetHash === now.datasetHash) return planned;
    const hint = "Give every process the same release and proofmark.yaml, and start a new run.";
    throw new ProofmarkError("run_changed", "The subject, a check or the cases changed during the run", { hint });
  }

  /** The last results that needed no paid call are left in `stored`, unsaved. `isRevised` if a result was replaced. */
  private async execute(
    run: ServiceRun,
    plan: Plan,
    { first, cases }: Batch,
    { signal, isNew, tally }: BatchOptions,
  ): Promise<{ stored: DatabaseJournal; isRevised: boolean }> {
    const { db, main } = this.context;
    const keys = cases
      .flatMap(plan.caseRunsOf)
      .map(({ testCase, candidate, trial }) => ({ id: testCase.id, candidate: candidate.name, trial }));
    const stored = new DatabaseJournal(db, run.id, first, keys);
    const journal: Journal = {
      results: () => (isNew ? [] : stored.results()),
      find: (key) => stored.find(key),
      append(result, wasPaidFor) {
        // A shutdown is not the run's failure, so the cases that it cuts short are left for the next worker.
        if (result.error && signal.reason?.code === "shutting_down") throw signal.reason;
        return stored.append(result, wasPaidFor);
      },
    };
    let isRevised = false;
    let stoppingOthers: Promise<void> | undefined;
    try {
      await execute(plan, {
        journal,
        signal,
        cases: () => oneByOne(cases),
        onRevised() {
          isRevised = true;
        },
        onResult(result) {
          tally?.add(result);
          const { error } = result;
          if (!error || !kindOfError(error.code).stopsRun) return;
          // If this fails, the other batches meet the same error by themselves.
          stoppingOthers ??= main.stopRun(run.id, error).catch(() => {});
        },
      });
    } catch (error) {
      await stored.flush();
      throw error;
    } finally {
      await stoppingOthers;
    }
    return { stored, isRevised };
  }

  /** It makes no difference here who ran which case, or how often the run was resumed. */
  private async countStoredResults(run: ServiceRun, plan: Plan): Promise<RunTally> {
    const tally = new RunTally(plan);
    for await (const result of restoredResultsOf(this.context.db, run.id)) tally.add(result);
    return tally;
  }
}

function finalRecord(run: ServiceRun, tally: RunTally, provenances: object[]): RunRecord {
  const record = tally.close(run.record, Date.now() - Date.parse(run.record.startedAt));
  return { ...record, provenance: provenances.reduce(merge, record.provenance) as RunRecord["provenance"] };
}

/**
 * Gives the next case only once the checks of the last one have ended or are waiting for something. The engine would
 * otherwise start many cases together, and slow checks in each would run back to back before a stop could take effect.
 */
async function* oneByOne(cases: Case[]): AsyncIterable<Case[]> {
  for (const testCase of cases) {
    yield [testCase];
    await new Promise((resume) => process.nextTick(resume));
  }
}

/** Each worker knows only the prices and judges that it met itself, so their provenances are merged. */
function merge(known: unknown, more: unknown): unknown {
  if (Array.isArray(known) && Array.isArray(more)) return [...new Set([...known, ...more])].sort();
  if (!isRecord(known) || !isRecord(more)) return known ?? more;
  return {
    ...known,
    ...Object.fromEntries(Object.entries(more).map(([key, value]) => [key, merge(known[key], value)])),
  };
}
