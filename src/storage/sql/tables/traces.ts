import type { Db, Tables } from "../schema.ts";
import { howManyFit, inChunks, sizeOf } from "./samples.ts";

declare module "../schema.ts" {
  interface Tables {
    /** Spans so far. `due_at` is null once they are in the sample at `position`; a late span sets it again. */
    traces: {
      evaluation: string;
      id: string;
      due_at: number | null;
      position: number | null;
      received_at: number;
      spans: string;
    };
  }
}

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

/** The longest overdue first. */
export async function dueTraces(db: Db, evaluation: string, time: number, limit: number): Promise<TraceRow[]> {
  const query = db
    .selectFrom("traces")
    .where("evaluation", "=", evaluation)
    .where("due_at", "<=", time)
    .orderBy("due_at");
  const sizes = await query.select(sizeOf("spans")).limit(limit).execute();
  return sizes.length > 0 ? query.selectAll().limit(howManyFit(sizes)).execute() : [];
}

/** Deletes a few of the traces that became samples and have had no span since `time`. False when there was none. */
export async function deleteSomeTraces(db: Db, evaluation: string, time: number): Promise<boolean> {
  const settled = db.selectFrom("traces").select("id").where("evaluation", "=", evaluation).where("due_at", "is", null);
  const old = settled.where("received_at", "<", time).limit(2000);
  const query = db
    .deleteFrom("traces")
    .where("evaluation", "=", evaluation)
    .where("id", "in", old)
    .where("due_at", "is", null);
  return (await query.executeTakeFirstOrThrow()).numDeletedRows > 0n;
}
