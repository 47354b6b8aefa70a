import { z } from "zod";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { caseCountsSchema, runRecordSchema } from "../../core/model/schemas/run.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { countResults } from "../../storage/sql/tables/results.ts";
import type { RunRow } from "../../storage/sql/tables/runs.ts";
import { withApiWording } from "../remedies.ts";

// Runs and results as the API shows them.

export const runStatusSchema = z.enum(["queued", "running", "finished"]);

const { verdict, classification } = runRecordSchema.shape;

export const runSchema = runRecordSchema
  .extend({
    verdict: verdict.optional().describe("Absent until the run has finished."),
    classification: classification.optional(),
    status: runStatusSchema,
    trigger: z.string(),
    progress: caseCountsSchema.optional().describe("While it runs."),
  })
  .meta({ id: "Run", description: "A run's record, with its status." });

export async function progressOf(db: Db, { id, total }: RunRow): Promise<z.output<typeof caseCountsSchema>> {
  return { total, ...(await countResults(db, id)) };
}

/** A run shows no verdict before it has one, so that a poller cannot mistake "not yet" for an answer. */
export function describeRun({ record, status, trigger }: RunRow): z.output<typeof runSchema> {
  const undecided = status !== "finished" && { verdict: undefined, classification: undefined, reasons: [] };
  return { ...describeRecord(record), ...undecided, status, trigger };
}

export function describeRecord(record: RunRecord): RunRecord {
  return { ...record, reasons: record.reasons.map((reason) => withApiWording(reason)) };
}

/** Leaves out the fingerprints of masked secrets. */
export function describeResult(result: CaseResult): CaseResult {
  return { ...result, error: result.error && withApiWording(result.error), masked: undefined };
}
