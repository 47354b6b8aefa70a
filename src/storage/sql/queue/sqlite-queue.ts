import { v7 as uuidv7 } from "uuid";
import type { Database } from "../drivers/database.ts";
import type { Db } from "../schema.ts";
import { type Queue, RETRY_SECONDS } from "./queue.ts";

/**
 * Only one process uses the file, so any job that it is not working on can be claimed at once. No heartbeat is needed.
 *
 * Claiming and completing a job do not wait for the disk. If a power cut undoes either, the job is only delivered again.
 */
export function sqliteQueue(db: Db, withoutSync: Database["withoutSync"]): Queue {
  return {
    async add(tx, jobs) {
      for (const { data, ...job } of jobs) {
        const row = { ...job, id: uuidv7(), data: JSON.stringify(data), attempts: 0, due_at: 0 };
        await tx.insertInto("jobs").values(row).execute();
      }
    },
    async claim(lane, busy) {
      const oldest = await db
        .selectFrom("jobs")
        .select("id")
        .where("lane", "=", lane)
        .where("due_at", "<=", Date.now())
        .where("key", "not in", busy)
        .orderBy("id")
        .limit(1)
        .executeTakeFirst();
      if (!oldest) return undefined;
      const row = await withoutSync((db) =>
        db
          .updateTable("jobs")
          .set((job) => ({ attempts: job("attempts", "+", 1) }))
          .where("id", "=", oldest.id)
          .returningAll()
          .executeTakeFirst(),
      );
      return (
        row && { id: row.id, lane, kind: row.kind, key: row.key, data: JSON.parse(row.data), attempt: row.attempts }
      );
    },
    touch: async () => {},
    async complete({ id }) {
      await withoutSync((db) => db.deleteFrom("jobs").where("id", "=", id).execute());
    },
    async retry({ id }) {
      const due_at = Date.now() + RETRY_SECONDS * 1000;
      await db.updateTable("jobs").set({ due_at }).where("id", "=", id).execute();
    },
  };
}
