import type { Db, Tables } from "../schema.ts";
import { howManyFit, inChunks, sizeOf } from "./samples.ts";

export type TraceRow = Tables["traces"];

export async function findTraces(db: Db, evaluation: string, ids: string[]): Promise<Map<string, TraceRow>> {
  const found = new Map<string, TraceRow>();
  for (const chunk of inChunks(ids)) {
    const rows = await db
      .selectFrom("traces")
      .selectAll()
      .where("evaluation", "=", evaluation)
      .where("id", "in", chunk)
      .execute();
    for (const row of rows) found.set(row.id, row);
  }
  return found;
}

export async function saveTraces(tx: Db, rows: TraceRow[]): Promise<void> {
  for (const chunk of inChunks(rows)) {
    await tx
      .insertInto("traces")
      .values(chunk)
      .onConflict((conflict) =>
        conflict.columns(["evaluation", "id"]).doUpdateSet(({ ref }) => ({
          due_at: ref("excluded.due_at"),
          position: ref("excluded.position"),
          received_at: ref("excluded.received_at"),
          spans: ref("excluded.spans"),
        })),
      )
      .execute();
  }
}

/** The traces that are ready to become samples, starting with the one that has waited longest. */
export async function dueTraces(db: Db, evaluation: string, time: number, limit: number): Promise<TraceRow[]> {
  const query = db
    .selectFrom("traces")
    .where("evaluation", "=", evaluation)
    .where("due_at", "<=", time)
    .orderBy("due_at");
  const sizes = await query.select(sizeOf("spans")).limit(limit).execute();
  return sizes.length > 0 ? query.selectAll().limit(howManyFit(sizes)).execute() : [];
}

/**
 * Deletes a few of the traces that became samples and have had no span since `time`. It returns false if there were
 * none.
 */
export async function deleteSomeTraces(db: Db, evaluation: string, time: number): Promise<boolean> {
  const finished = db
    .selectFrom("traces")
    .select("id")
    .where("evaluation", "=", evaluation)
    .where("due_at", "is", null);
  const old = finished.where("received_at", "<", time).limit(2000);
  const query = db
    .deleteFrom("traces")
    .where("evaluation", "=", evaluation)
    .where("id", "in", old)
    .where("due_at", "is", null);
  return (await query.executeTakeFirstOrThrow()).numDeletedRows > 0n;
}
