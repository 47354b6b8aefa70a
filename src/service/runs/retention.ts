import { setImmediate as pause } from "node:timers/promises";
import { AnswerCache, MAX_AGE_MS } from "../../gateway/cache.ts";
import { deleteOldRuns } from "../../storage/sql/retention.ts";
import type { Loop } from "../service.ts";

export const retention: Loop = {
  name: "run retention",
  everyMs: 3_600_000,
  async pass({ db, settings: { retentionMs, cacheDir }, stopping, log }) {
    const oldest = Date.now() - retentionMs;
    const runs = await deleteOldRuns(db, oldest, stopping);
    if (runs > 0) log.info({ runs }, "old runs deleted");
    // A judge's reasoning quotes what it judged, so it is kept no longer than the run.
    using cache = new AnswerCache(cacheDir);
    while (!stopping.aborted && cache.deleteSome(Math.max(oldest, Date.now() - MAX_AGE_MS))) await pause();
  },
};
