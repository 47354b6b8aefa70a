import { erroredIfStale } from "../../../engine/index.ts";
import { parseUnmaskedResult } from "../../records.ts";
import type { Db } from "../schema.ts";
import { readResults, saveResults, toRow } from "./results.ts";

/** Marks as errored each result of an unfinished run that holds a cached verdict. False when there is none. */
export async function discardStaleResults(db: Db, runId: string): Promise<boolean> {
  // Saving a result masks it again, so its secrets must be put back first.
  let found = false;
  for await (const { position, result } of readResults(db, runId, {}, parseUnmaskedResult)) {
    const stale = erroredIfStale(result);
    if (stale) await saveResults(db, runId, [toRow(runId, position, stale)], true);
    found ||= stale !== undefined;
  }
  return found;
}
