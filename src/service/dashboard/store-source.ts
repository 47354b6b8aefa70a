import { LRUCache } from "lru-cache";
import { parseExploration } from "../../explore/exploration.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { findExplorationRow, listExplorations } from "../../storage/sql/tables/explorations.ts";
import { readResultSummaries, resultsOf } from "../../storage/sql/tables/results.ts";
import { findRun, listRunRecords, listSuiteNames } from "../../storage/sql/tables/runs.ts";
import type { ExplorationSource, OpenRun, RunSource } from "../../web/data/source.ts";

const MAX_OPEN_RUNS = 8;

/** The runs in the service's database. */
export function storeSource(db: Db): RunSource {
  const finishedRuns = new LRUCache<string, OpenRun>({ max: MAX_OPEN_RUNS });
  return {
    suites: () => listSuiteNames(db),
    runs: (suite, offset, limit) => listRunRecords(db, suite, offset, limit),
    async open(id) {
      // The row is read even for a cached run, which may have been deleted since.
      const stored = await findRun(db, "id", id);
      if (!stored) return undefined;
      const run: OpenRun = {
        record: stored.record,
        summaries: () => readResultSummaries(db, id),
        results: () => resultsOf(db, id),
        async *resultsOf(caseIds) {
          for (const caseId of caseIds) yield* resultsOf(db, id, { id: caseId });
        },
      };
      if (stored.status !== "finished") return run;
      if (!finishedRuns.has(id)) finishedRuns.set(id, run);
      return finishedRuns.get(id);
    },
  };
}

export function storedExplorations(db: Db): ExplorationSource {
  return {
    async list(before, limit) {
      const rows = await listExplorations(db, { before, limit });
      return rows.map(({ id, record }) => ({ id, read: () => parseExploration(record, id) }));
    },
    async find(id) {
      const row = await findExplorationRow(db, id);
      return row && parseExploration(row.record, id);
    },
  };
}
