import { ProofmarkError } from "../../core/errors.ts";
import { insertBatches } from "../../storage/sql/tables/batches.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { findRun, getRun, markRunning } from "../../storage/sql/tables/runs.ts";
import type { JobHandler, Service } from "../service.ts";
import type { RunLayout } from "../threads/main-thread.ts";
import { laneTopic } from "../topics.ts";
import { batchJob } from "./accept.ts";
import { failRun, finishRun, stopReasonOf, watchForStop } from "./end.ts";
import type { ServiceRun } from "./request.ts";

/** One batch of a run. A thread runs it, and the verdict that comes back is stored here. */
export const runJob: JobHandler = {
  async run(service, job) {
    const run = await findRun<ServiceRun["request"]>(service.db, "id", job.key);
    if (!run || run.status === "finished") return;
    const stopReason = stopReasonOf(run);
    if (run.status === "queued" && stopReason) return failRun(service, run, stopReason);
    const definition = await getDefinition(service.db, run.evaluation, run.version).catch((error) => {
      if (error instanceof ProofmarkError) return failRun(service, run, error);
      throw error;
    });
    if (!definition) return;
    using stop = watchForStop(service, run);
    const input = { run, definition, batch: Number(job.data) };
    const decided = await service.threads.forJob(job, (thread) => thread.run("runBatch", input, stop.signal));
    if (decided) await finishRun(service, run, decided);
  },
  async giveUp(service, job, error) {
    const run = await findRun<ServiceRun["request"]>(service.db, "id", job.key);
    if (run) await failRun(service, run, error);
  },
};

/** Marks a planned run as running, and queues every batch but the first, which is under way. */
export async function startRun(service: Service, run: ServiceRun, layout: RunLayout): Promise<ServiceRun> {
  const { initialRecord, total, batchSize, batchCount } = layout;
  const others = Array.from({ length: batchCount }, (_, batch) => batchJob(run, batch)).slice(1);
  const size = { total, batch_size: batchSize };
  const wasQueued = await service.withoutSync((db) =>
    db.transaction().execute(async (tx) => {
      if (!(await markRunning(tx, initialRecord, size))) return false;
      if (others.length > 0) {
        await insertBatches(tx, run.id, batchCount);
        await service.queue.add(tx, others);
      }
      return true;
    }),
  );
  if (others[0]) service.signals.publish(laneTopic(others[0].lane));
  return wasQueued ? { ...run, ...size, status: "running", record: initialRecord } : getRun(service.db, run.id);
}
