import { ProofmarkError, type StoredError, storeError } from "../../../core/errors.ts";
import type { Classification, RunRecord } from "../../../core/model/run.ts";
import { parseExactly, toJson } from "../../../core/util/long-integers.ts";
import { redactedJson } from "../../../core/util/redact.ts";
import { quote } from "../../../core/util/text.ts";
import { recordJson } from "../../../engine/masking/names.ts";
import { parseRecord } from "../../records.ts";
import type { Db, Tables } from "../schema.ts";

type Row = Tables["runs"];

/** Until `status` is `finished`, `record` is a failing one with the reason `run_unfinished`. */
export interface RunRow<Request = unknown> extends Omit<Row, "request" | "record" | "stop"> {
  request: Request;
  record: RunRecord;
  /** Why the run was told to stop, such as a cancellation. Every batch then ends early. */
  stop: StoredError | null;
}

export interface RunFilter {
  evaluation?: string;
  status?: Row["status"];
  classification?: Classification;
  trigger?: string;
  idempotency_key?: string;
  /** The id of the previous page's last run. */
  before?: string;
  limit: number;
}

export async function insertRun(db: Db, run: RunRow): Promise<void> {
  const texts = { request: toJson(run.request), record: recordJson(run.record), stop: null };
  await db
    .insertInto("runs")
    .values({ ...run, ...texts })
    .execute();
}

export async function findRun<Request>(
  db: Db,
  by: "id" | "idempotency_key",
  value: string,
): Promise<RunRow<Request> | undefined> {
  const row = await db.selectFrom("runs").selectAll().where(by, "=", value).executeTakeFirst();
  return row && fromRow(row);
}

export async function getRun<Request>(db: Db, id: string): Promise<RunRow<Request>> {
  const run = await findRun<Request>(db, "id", id);
  if (!run) throw new ProofmarkError("not_found", `There is no run ${quote(id)}`, { hint: "Check the id." });
  return run;
}

/** Newest first: ids sort by time. */
export async function listRuns(db: Db, filter: RunFilter): Promise<RunRow[]> {
  let query = db.selectFrom("runs").selectAll();
  for (const column of ["evaluation", "status", "classification", "trigger", "idempotency_key"] as const) {
    const wanted = filter[column];
    if (wanted !== undefined) query = query.where(column, "=", wanted);
  }
  if (filter.before) query = query.where("id", "<", filter.before);
  return (await query.orderBy("id", "desc").limit(filter.limit).execute()).map(fromRow);
}

/** The names of the suites that have runs, starting with the one that has the newest run. */
export async function listSuiteNames(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom("runs")
    .select("evaluation")
    .groupBy("evaluation")
    .orderBy(({ fn }) => fn.max("id"), "desc")
    .execute();
  return rows.map(({ evaluation }) => evaluation);
}

/** One page of a suite's runs, newest first. */
export async function listRunRecords(db: Db, suite: string, offset: number, limit: number): Promise<RunRecord[]> {
  const rows = await db
    .selectFrom("runs")
    .select(["id", "evaluation", "record"])
    .where("evaluation", "=", suite)
    .orderBy("id", "desc")
    .limit(limit)
    .offset(offset)
    .execute();
  return rows.map(recordOf);
}

export function countUnfinished(db: Db): Promise<{ trigger: string; status: string; count: number }[]> {
  return db
    .selectFrom("runs")
    .select(({ fn }) => ["trigger", "status", fn.countAll<number>().as("count")])
    .where("status", "in", ["queued", "running"])
    .groupBy(["status", "trigger"])
    .execute();
}

/** It returns true to only one caller: the one that found the run still queued. */
export async function markRunning(
  db: Db,
  record: RunRecord,
  size: Pick<Row, "total" | "batch_size">,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set({ status: "running", record: recordJson(record), ...size })
    .where("id", "=", record.id)
    .where("status", "=", "queued")
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Tells a run to stop. Only the first reason is kept. */
export async function markStopped(db: Db, id: string, reason: ProofmarkError): Promise<void> {
  await db
    .updateTable("runs")
    .set({ stop: redactedJson(storeError(reason)) })
    .where("id", "=", id)
    .where("stop", "is", null)
    .where("status", "!=", "finished")
    .execute();
}

/** A run gets only one verdict, so this returns false, and stores nothing, if it has one already. */
export async function markFinished(db: Db, record: RunRecord): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set({ status: "finished", classification: record.classification, record: recordJson(record) })
    .where("id", "=", record.id)
    .where("status", "!=", "finished")
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

function fromRow<Request>(row: Row): RunRow<Request> {
  return {
    ...row,
    request: parseExactly(row.request) as Request,
    record: recordOf(row),
    stop: JSON.parse(row.stop ?? "null"),
  };
}

/**
 * The id and the suite are taken from their columns. In the record they are masked if they contain a password, such as
 * `proofmark`.
 */
function recordOf({ id, evaluation, record }: Pick<Row, "id" | "evaluation" | "record">): RunRecord {
  return { ...parseRecord(record), id, suite: evaluation };
}
