import { setImmediate as pause } from "node:timers/promises";
import { sql } from "kysely";
import { HEAD_LENGTH, headOf } from "../../storage/folder/case-index.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { resultsOf } from "../../storage/sql/tables/results.ts";
import { findRun, recordOf } from "../../storage/sql/tables/runs.ts";
import { Recent } from "../../web/site/recent.ts";
import type { Outcome, RunData, RunSource } from "../../web/source.ts";

const OPEN_RUNS = 8;
const HEADS_PER_READ = 2000;

export function storeSource(db: Db): RunSource {
  const opened = new Recent<RunData>(OPEN_RUNS);
  return {
    async suites() {
      const rows = await db
        .selectFrom("runs")
        .select("evaluation")
        .groupBy("evaluation")
        .orderBy(({ fn }) => fn.max("id"), "desc")
        .execute();
      return rows.map(({ evaluation }) => evaluation);
    },
    async runs(suite, offset, limit) {
      const rows = await db
        .selectFrom("runs")
        .select(["id", "evaluation", "record"])
        .where("evaluation", "=", suite)
        .orderBy("id", "desc")
        .limit(limit)
        .offset(offset)
        .execute();
      return rows.map(recordOf);
    },
    async open(id) {
      const run = await findRun(db, "id", id);
      if (!run) return undefined;
      const data: RunData = {
        record: run.record,
        outcomes: () => outcomesOf(db, id),
        results: () => resultsOf(db, id),
        resultsOf: (caseId) => resultsOf(db, id, { id: caseId }),
      };
      return run.status === "finished" ? opened.get(id, "finished", () => data) : data;
    },
  };
}

/** Reads only the start of each result, and lets waiting gates in between reads. */
async function* outcomesOf(db: Db, runId: string): AsyncGenerator<Outcome> {
  const query = db
    .selectFrom("results")
    .select(["position", sql<string>`substr(body, 1, ${sql.lit(HEAD_LENGTH)})`.as("start")])
    .where("run_id", "=", runId);
  for (let after = -1; ; await pause()) {
    const rows = await query.where("position", ">", after).orderBy("position").limit(HEADS_PER_READ).execute();
    for (const { position, start } of rows) {
      const head = headOf(start);
      if (head) yield head;
      else yield* resultsOf(db, runId, { after, before: position + 1 });
      after = position;
    }
    if (rows.length < HEADS_PER_READ) return;
  }
}
