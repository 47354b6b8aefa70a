import { setImmediate as nextTurn } from "node:timers/promises";
import { AnswerCache, MAX_AGE_MS } from "../gateway/cache.ts";
import { deleteOldRuns } from "../storage/sql/retention.ts";
import { deleteOldExplorations } from "../storage/sql/tables/explorations.ts";
import type { Loop, Service } from "./service.ts";

/** Deletes the runs, explorations and cached judge replies that are older than the operator keeps them. */
export function retentionLoop({ db, settings: { retentionMs, cacheDir }, stopping, log }: Service): Loop {
  return {
    name: "retention",
    everyMs: 3_600_000,
    async pass() {
      const oldest = Date.now() - retentionMs;
      const runs = await deleteOldRuns(db, oldest, stopping);
      if (runs > 0) log.info({ runs }, "old runs deleted");
      await deleteOldExplorations(db, oldest);
      // A judge's reasoning quotes what it judged, so it is kept no longer than the run.
      using cache = new AnswerCache(cacheDir);
      while (!stopping.aborted && cache.deleteSome(Math.max(oldest, Date.now() - MAX_AGE_MS))) await nextTurn();
    },
  };
}
