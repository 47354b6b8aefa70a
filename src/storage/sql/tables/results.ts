import { hash as cryptoHash } from "node:crypto";
import { setImmediate as pause } from "node:timers/promises";
import { sql } from "kysely";
import type { CaseResult, ResultSummary } from "../../../core/model/result.ts";
import { type ResultFilter, resultMatcher } from "../../../core/model/result-filter.ts";
import { resultJson } from "../../../engine/masking/results.ts";
import { PEEK_LENGTH, parseMaskedResult, parseUnmaskedResult, peekSummary } from "../../records.ts";
import type { Db, Tables } from "../schema.ts";

export type ResultRow = Tables["results"];

/** A result and its position in the run. The results of one case are next to each other. */
export interface PositionedResult {
  position: number;
  result: CaseResult;
  /** The length of the result's JSON. */
  size: number;
}

export interface ResultQuery extends ResultFilter {
  /** The id of a case. */
  id?: string;
  /** Only positions above this one. */
  after?: number;
  /** Only positions below this one. */
  before?: number;
}

/** A result can be a few bytes or a megabyte, so the size of each read is chosen from what the last one returned. */
const FIRST_READ_ROWS = 128;
const MAX_READ_ROWS = 1000;
const READ_CHARACTERS = 1 << 20;
const SUMMARIES_PER_READ = 2000;

/**
 * Ids and names are indexed by a hash, because they may be of any length and have characters that PostgreSQL cannot
 * store.
 */
const shortHash = (text: string): string => cryptoHash("sha256", text, "base64").slice(0, 16);

export function toRow(runId: string, position: number, result: CaseResult): ResultRow {
  const { id, candidate, status } = result;
  const body = resultJson(result);
  return { run_id: runId, position, case_key: shortHash(id), candidate: shortHash(candidate), status, body };
}

/**
 * Each position holds one result, however often its batch is run. A stored result is replaced only if it is an error,
 * or with `revise`, which lets a writer correct its own results. Nothing is replaced once the run has finished.
 */
export async function saveResults(db: Db, runId: string, rows: ResultRow[], revise = false): Promise<void> {
  const unfinished = db.selectFrom("runs").select("id").where("id", "=", runId).where("status", "!=", "finished");
  await db
    .insertInto("results")
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .columns(["run_id", "position"])
        .doUpdateSet(({ ref }) => ({ status: ref("excluded.status"), body: ref("excluded.body") }))
        .where("results.status", "in", revise ? ["passed", "failed", "errored"] : ["errored"])
        .where(({ exists }) => exists(unfinished)),
    )
    .execute();
}

/** Streams a run's results in order, and lets other work in between reads. */
export async function* readResults(
  db: Db,
  runId: string,
  filter: ResultQuery = {},
  parse = parseMaskedResult,
): AsyncGenerator<PositionedResult> {
  let query = db.selectFrom("results").select(["position", "body"]).where("run_id", "=", runId);
  if (filter.id !== undefined) query = query.where("case_key", "=", shortHash(filter.id));
  if (filter.candidate !== undefined) query = query.where("candidate", "=", shortHash(filter.candidate));
  if (filter.status) query = query.where("status", "in", filter.status);
  if (filter.before !== undefined) query = query.where("position", "<", filter.before);
  // The query has applied the candidate, whose name may be masked in the result itself.
  const matches = resultMatcher({ ...filter, candidate: undefined });
  for (let after = filter.after ?? -1, limit = FIRST_READ_ROWS; ; await pause()) {
    const rows = await query.where("position", ">", after).orderBy("position").limit(limit).execute();
    let characters = 0;
    for (const { position, body } of rows) {
      const result = parse(body);
      if (matches(result)) yield { position, result, size: body.length };
      after = position;
      characters += body.length;
    }
    if (rows.length < limit) return;
    limit = Math.min(MAX_READ_ROWS, Math.ceil((limit * READ_CHARACTERS) / characters));
  }
}

/** `readResults`, for a reader that needs no positions. */
export async function* resultsOf(db: Db, runId: string, filter?: ResultQuery): AsyncGenerator<CaseResult> {
  for await (const { result } of readResults(db, runId, filter)) yield result;
}

/** The results with their secrets put back, to decide on. They must never be shown. */
export async function* restoredResultsOf(db: Db, runId: string, filter?: ResultQuery): AsyncGenerator<CaseResult> {
  for await (const { result } of readResults(db, runId, filter, parseUnmaskedResult)) yield result;
}

/**
 * The key and status of each of a run's results, in order and in batches. It reads only the start of each, and lets other work in
 * between reads.
 */
export async function* readResultSummaries(db: Db, runId: string): AsyncGenerator<ResultSummary[]> {
  const query = db
    .selectFrom("results")
    .select(["position", sql<string>`substr(body, 1, ${sql.lit(PEEK_LENGTH)})`.as("start")])
    .where("run_id", "=", runId);
  for (let after = -1; ; await pause()) {
    const rows = await query.where("position", ">", after).orderBy("position").limit(SUMMARIES_PER_READ).execute();
    const batch: ResultSummary[] = [];
    for (const { position, start } of rows) {
      const summary = peekSummary(start);
      if (summary) batch.push(summary);
      else batch.push(...(await Array.fromAsync(resultsOf(db, runId, { after, before: position + 1 }))));
      after = position;
    }
    yield batch;
    if (rows.length < SUMMARIES_PER_READ) return;
  }
}

export async function countResults(db: Db, runId: string): Promise<Record<CaseResult["status"], number>> {
  const rows = await db
    .selectFrom("results")
    .select(({ fn }) => ["status", fn.countAll<number>().as("count")])
    .where("run_id", "=", runId)
    .groupBy("status")
    .execute();
  return { passed: 0, failed: 0, errored: 0, ...Object.fromEntries(rows.map(({ status, count }) => [status, count])) };
}
