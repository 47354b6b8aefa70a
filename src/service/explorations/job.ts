import { ProofmarkError, storeError } from "../../core/errors.ts";
import type { ClaimedJob } from "../../storage/sql/queue/queue.ts";
import type { Db } from "../../storage/sql/schema.ts";
import {
  countRunningExplorations,
  type ExplorationRow,
  findExplorationRow,
  updateExploration,
} from "../../storage/sql/tables/explorations.ts";
import type { JobHandler, Service } from "../service.ts";
import { laneTopic } from "../topics.ts";
import { explorationIn, toColumns } from "./row.ts";

// The column `sitting` is an exploration's revision: each start, resume and cancel counts it up. A job names the
// revision that it was queued for, and its writes are refused once the row has another.

export const explorationJob: JobHandler = {
  async run(service, job) {
    const row = await findCurrentRow(service.db, job);
    if (row) await service.threads.forJob(job, (thread) => thread.run("explore", row, service.stopping));
  },
  async giveUp({ db }, job, error) {
    const row = await findCurrentRow(db, job);
    if (row) await stopExploration(db, row, error);
  },
};

async function findCurrentRow(db: Db, { key, data }: ClaimedJob): Promise<ExplorationRow | undefined> {
  const row = await findExplorationRow(db, key);
  return row?.status === "running" && row.sitting === data ? row : undefined;
}

/** Runs `store` and queues the job in one transaction, so that an exploration which was accepted takes place. */
export async function queueExploration(
  { db, queue, signals, settings: { maxQueue } }: Service,
  id: string,
  revision: number,
  store: (tx: Db) => Promise<void>,
): Promise<void> {
  await db.transaction().execute(async (tx) => {
    if ((await countRunningExplorations(tx)) >= maxQueue) {
      throw new ProofmarkError("overloaded", `The queue is at its limit of ${maxQueue}`);
    }
    await store(tx);
    await queue.add(tx, [{ lane: "background", kind: "explore", key: id, data: revision }]);
  });
  signals.publish(laneTopic("background"));
}

/** Its worker finds out when it next saves. False if the exploration was cancelled or resumed since `row` was read. */
export function stopExploration(db: Db, row: ExplorationRow, reason: ProofmarkError): Promise<boolean> {
  const stopped = { ...explorationIn(row), status: "stopped" as const, stoppedBy: storeError(reason) };
  return updateExploration(db, row, { ...toColumns(stopped), sitting: row.sitting + 1 });
}
