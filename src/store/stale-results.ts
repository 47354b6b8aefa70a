import { asStale } from "../engine/stale-verdicts.ts";
import { readResults, toRow } from "./results.ts";
import type { Db } from "./tables.ts";

/** Marks as errored each result of an unfinished run that holds a cached verdict. False when there is none. */
export async function discardStaleResults(db: Db, runId: string): Promise<boolean> {
  const unfinished = db.selectFrom("runs").select("id").where("id", "=", runId).where("status", "!=", "finished");
  let found = false;
  for await (const { position, result } of readResults(db, runId)) {
    const stale = asStale(result);
    if (!stale) continue;
    found = true;
    const { status, body } = toRow(runId, position, stale);
    await db
      .updateTable("results")
      .set({ status, body })
      .where("run_id", "=", runId)
      .where("position", "=", position)
      .where(({ exists }) => exists(unfinished))
      .execute();
  }
  return found;
}
