import { kindOfError, ProofmarkError } from "../../core/errors.ts";
import { execute } from "../../engine/execute/execute.ts";
import type { Journal } from "../../engine/execute/journal.ts";
import type { Plan } from "../../engine/plan/plan.ts";
import { hasChangedJudge } from "../../engine/verdict/stale-verdicts.ts";
import { completeBatch, insertBatches } from "../../storage/sql/batches.ts";
import { DatabaseJournal } from "../../storage/sql/journal.ts";
import { findRun, getRun, markRunning } from "../../storage/sql/tables/runs.ts";
import { discardStaleResults } from "../../storage/sql/tables/stale-results.ts";
import { paced } from "../paced.ts";
import type { JobKind, Service } from "../service.ts";
import { laneTopic } from "../topics.ts";
import { reworded } from "../wording.ts";
import { batchJob } from "./accept.ts";
import { decideRun, failRun } from "./finish.ts";
import type { Batch } from "./layout.ts";
import { keep, type Prepared, prepare, prepareWithoutCache } from "./prepare.ts";
import type { Run } from "./request.ts";
import { stopOf, stopRun, watchStop } from "./stop.ts";

/** One batch of a run. The first also opens the run and queues the others; whichever ends last gives the verdict. */
export const runJob: JobKind = {
  async run(service, { key: id, data }) {
    let run = await findRun<Run["request"]>(service.db, "id", id);
    if (!run || run.status === "finished") return;
    let prepared: Prepared;
    try {
      if (run.status === "queued" && stopOf(run)) throw stopOf(run);
      prepared = await prepare(service, run);
    } catch (error) {
      if (error instanceof ProofmarkError) return failRun(service, run, error);
      throw error;
    }
    if (run.status === "queued") run = await open(service, run, prepared);
    if (run.status === "finished") return;

    const { plan, batches } = prepared;
    const number = Number(data);
    await runBatch(service, run, plan, batches[number] as Batch);
    const learnt = plan.gateway.provenance();
    const facts = batches.length === 1 ? [learnt] : await completeBatch(service.db, id, number, learnt);
    if (!facts) return keep(id, prepared);
    if (facts.some(hasChangedJudge) && (await discardStaleResults(service.db, id))) {
      // This worker's cache may not be the one that learnt of the change.
      const { plan: afresh } = await prepareWithoutCache(service, run);
      for (const batch of batches) await runBatch(service, run, afresh, batch);
    }
    await decideRun(service, run, plan, facts);
  },
  async giveUp(service, { key: id }, error) {
    const run = await findRun<Run["request"]>(service.db, "id", id);
    if (run) await failRun(service, run, error);
  },
};

async function open(service: Service, run: Run, { opened, total, batchSize, batches }: Prepared): Promise<Run> {
  const others = batches.map((_, number) => batchJob(run, number)).slice(1);
  await service.db.transaction().execute(async (tx) => {
    if (!(await markRunning(tx, opened, { total, batch_size: batchSize })) || others.length === 0) return;
    await insertBatches(tx, run.id, batches.length);
    await service.queue.add(tx, others);
  });
  if (others[0]) service.signals.publish(laneTopic(others[0].lane));
  return getRun(service.db, run.id);
}

async function runBatch(service: Service, run: Run, plan: Plan, { first, cases }: Batch): Promise<void> {
  const { stopping } = service;
  const keys = cases
    .flatMap(plan.jobsOf)
    .map(({ testCase, entrant, trial }) => ({ id: testCase.id, candidate: entrant.name, trial }));
  const stored = new DatabaseJournal(service.db, run.id, first, keys);
  const journal: Journal = {
    results: () => stored.results(),
    find: (key) => stored.find(key),
    append(result, costly) {
      if (!result.error) return stored.append(result, costly);
      // A shutdown is not the run's failure: what it cuts short is left for the next worker.
      stopping.throwIfAborted();
      return stored.append({ ...result, error: reworded(result.error) }, costly);
    },
  };
  using stop = watchStop(service, run);
  let spreading: Promise<void> | undefined;
  try {
    await execute(plan, {
      journal,
      signal: AbortSignal.any([stop.signal, stopping]),
      // One at a time: the engine starts many together, and slow checks in each would add up to one long stall.
      cases: () => paced([cases], 1),
      onResult({ error }) {
        if (!error || !kindOfError(error.code).stopsRun) return;
        // Should this write fail, the other batches meet the same error by themselves.
        spreading ??= stopRun(service, run.id, ProofmarkError.restore(error)).catch(() => {});
      },
    });
  } finally {
    await Promise.all([stored.flush(), spreading]);
  }
}
