import type { Case } from "../../core/model/case.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { paced } from "../paced.ts";

/** Few, since planning renders the author's templates for each. */
const ROWS_PER_PART = 25;

/** Reads a dataset once, holds it to the limit on rows, and lets requests in during each pass over it. */
export function held(dataset: Dataset): Dataset {
  let reading: Promise<{ rows: Case[]; hash: string }> | undefined;
  const read = async (): Promise<{ rows: Case[]; hash: string }> => {
    const rows: Case[] = [];
    for await (const batch of paced(dataset.cases(), LIMITS.rows)) {
      requireAtMost("the rows of a dataset", rows.length + batch.length, LIMITS.rows);
      for (const row of batch) {
        const checks = [row, ...(row.turns ?? [])].reduce((sum, { evaluators = [] }) => sum + evaluators.length, 0);
        requireAtMost("the evaluators of a row", checks, LIMITS.entries);
        rows.push(row);
      }
    }
    return { rows, hash: await dataset.hash() };
  };
  const contents = (): ReturnType<typeof read> => (reading ??= read());
  return {
    async *cases() {
      yield* paced([(await contents()).rows], ROWS_PER_PART);
    },
    hash: async () => (await contents()).hash,
  };
}
