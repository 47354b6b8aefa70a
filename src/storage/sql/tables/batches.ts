import type { Db } from "../schema.ts";

export async function insertBatches(db: Db, runId: string, count: number): Promise<void> {
  const rows = Array.from({ length: count }, (_, number) => ({ run_id: runId, number }));
  await db.insertInto("batches").values(rows).execute();
}

/**
 * Marks a batch as done, and stores the `facts` that it adds to the run's provenance. If all batches are now done, it
 * returns their facts. If the last two end at the same time, at least one of them sees that both are done.
 */
export async function completeBatch(
  db: Db,
  runId: string,
  number: number,
  facts: object,
): Promise<object[] | undefined> {
  await db
    .updateTable("batches")
    .set({ facts: JSON.stringify(facts) })
    .where("run_id", "=", runId)
    .where("number", "=", number)
    .execute();
  const batches = db.selectFrom("batches").select("facts").where("run_id", "=", runId);
  if (await batches.where("facts", "is", null).orderBy("number", "desc").limit(1).executeTakeFirst()) return undefined;
  return (await batches.distinct().execute()).map((row) => JSON.parse(String(row.facts)));
}
