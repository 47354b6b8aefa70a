import type { Case } from "../../core/model/case.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { type Plan, totalResults } from "../../engine/index.ts";
import { LIMITS, requireAtMost } from "../limits.ts";

/** A part of a run that one worker takes. Every result has a fixed position in its run, and this batch's start at `first`. */
export interface Batch {
  first: number;
  cases: Case[];
}

/**
 * The number of results in a batch when spreading the work gains nothing: no other process can share the run, or its
 * checks call nothing and take microseconds.
 */
const LARGE_BATCH = 5000;
const TARGET_BATCHES = 32;
const MAX_BATCHES = 1000;
/** A round is as many calls as the run makes at once. */
const MIN_ROUNDS = 4;
const MAX_ROUNDS = 32;

/** Refuses a run that would have more results than the service allows. */
export function countPlannedResults({ candidates }: Plan): number {
  const total = totalResults(candidates);
  requireAtMost("a run's cases, times candidates, times trials,", total, LIMITS.results);
  return total;
}

/**
 * A worker idles at the end of a batch, until its slowest call ends. So a batch holds several rounds of concurrent
 * calls, but is still small enough for the run to be spread over many workers.
 */
export function batchSizeFor(plan: Plan, shared: boolean): number {
  if (!shared || (plan.recorded && plan.checkUsage.judges.size === 0)) return LARGE_BATCH;
  const total = countPlannedResults(plan);
  const rounds = Math.round(total / plan.concurrency / TARGET_BATCHES);
  const size = plan.concurrency * Math.min(Math.max(rounds, MIN_ROUNDS), MAX_ROUNDS);
  return Math.max(size, Math.ceil(total / MAX_BATCHES));
}

/** All rows of a case share a batch, since a check may read another candidate's answer. */
export async function cutIntoBatches(plan: Plan, size: number): Promise<Batch[]> {
  const byId = new Map<string, Case[]>();
  for await (const rows of plan.cases()) for (const row of rows) getOrCreate(byId, row.id, () => []).push(row);
  const batches: Batch[] = [];
  let position = 0;
  for (const rows of byId.values()) {
    const count = rows.reduce((sum, row) => sum + plan.caseRunsOf(row).length, 0);
    if (count === 0) continue;
    const last = batches.at(-1);
    if (last && position - last.first < size) for (const row of rows) last.cases.push(row);
    else batches.push({ first: position, cases: rows });
    position += count;
  }
  return batches;
}
