import type pg from "pg";
import { fromKysely, PgBoss } from "pg-boss";
import type { Database } from "../drivers/database.ts";
import { type ClaimedJob, LANES, type Lane, QUEUE_SCHEMA, type Queue, type QueueJob, RETRY_SECONDS } from "./queue.ts";

const QUEUE_OPTIONS = {
  // A job whose worker is silent this long goes to another worker. pg-boss allows no shorter time.
  heartbeatSeconds: 10,
  expireInSeconds: 23 * 3600,
  // The service counts attempts itself, so that it can close the run when it gives up.
  retryLimit: 1000,
  retryDelay: RETRY_SECONDS,
  retentionSeconds: 365 * 86_400,
  deleteAfterSeconds: 3600,
};

export async function postgresQueue(
  { db, lock }: Pick<Database, "db" | "lock">,
  pool: pg.Pool,
  onError: (error: unknown) => void,
): Promise<Queue & AsyncDisposable> {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => pool.query(text, values) },
    schema: QUEUE_SCHEMA,
    schedule: false,
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: 2,
    maintenanceIntervalSeconds: 3600,
  });
  boss.on("error", onError);
  // Naming the attempt keeps a worker that lost its job from completing or failing the next worker's attempt.
  const attemptOf = ({ id, attempt }: ClaimedJob): { id: string; retryCount: number } => ({
    id,
    retryCount: attempt - 1,
  });

  const queue: Queue & AsyncDisposable = {
    async add(tx, jobs) {
      for (const [lane, inLane] of Map.groupBy(jobs, (job) => job.lane)) {
        const rows = inLane.map(({ kind, key, data }) => ({
          // The data is stored as text, because jsonb cannot hold every string.
          data: { kind, key, data: JSON.stringify(data) },
          group: { id: key },
        }));
        await boss.insert(lane, rows, { db: fromKysely(tx) });
      }
    },
    async claim(lane, busy) {
      const options = { includeMetadata: true, ignoreGroups: busy } as const;
      const [job] = await boss.fetch<{ kind: string; key: string; data: string }>(lane, options);
      return job && { ...job.data, data: JSON.parse(job.data.data), lane, id: job.id, attempt: job.retryCount + 1 };
    },
    touch: async (job) => void (await boss.touch(job.lane, attemptOf(job))),
    complete: async (job) => void (await boss.complete(job.lane, attemptOf(job))),
    retry: async (job) => void (await boss.fail(job.lane, attemptOf(job))),
    [Symbol.asyncDispose]: () => boss.stop({ graceful: false }),
  };

  await db.transaction().execute(async (tx) => {
    // Processes that start together would otherwise each try to create pg-boss's schema.
    await lock(tx, QUEUE_SCHEMA);
    await boss.start();
    for (const lane of LANES) await boss.createQueue(lane, QUEUE_OPTIONS);
    // A restored backup leaves its jobs in the table.
    const rows = await tx.deleteFrom("jobs").returningAll().execute();
    const jobs = rows.map(
      ({ lane, kind, key, data }): QueueJob => ({ lane: lane as Lane, kind, key, data: JSON.parse(data) }),
    );
    await queue.add(tx, jobs);
  });
  return queue;
}
