import { setImmediate as pause } from "node:timers/promises";
import type { Db } from "./schema.ts";

const ROWS_PER_DELETE = 2000;

/**
 * Deletes the finished runs from before `time`, except baselines, and returns how many. It works in small steps, so
 * that other queries need not wait.
 */
export async function deleteOldRuns(db: Db, time: number, signal: AbortSignal): Promise<number> {
  const old = await db
    .selectFrom("runs")
    .select(["id", "total"])
    .where("created_at", "<", time)
    .where("status", "=", "finished")
    .where("id", "not in", db.selectFrom("baselines").select("run_id"))
    .execute();
  for (const [deleted, { id, total }] of old.entries()) {
    if (signal.aborted) return deleted;
    for (let end = ROWS_PER_DELETE; end < total + ROWS_PER_DELETE; end += ROWS_PER_DELETE) {
      await db.deleteFrom("results").where("run_id", "=", id).where("position", "<", end).execute();
      await pause();
    }
    await db.deleteFrom("batches").where("run_id", "=", id).execute();
    await db.deleteFrom("runs").where("id", "=", id).execute();
    await pause();
  }
  return old.length;
}
