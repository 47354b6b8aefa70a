import { z } from "zod";
import { type Classification, EXIT_CODES, type RunRecord } from "../../core/model/run.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { countResults } from "../../storage/sql/tables/results.ts";
import type { RunRow } from "../../storage/sql/tables/runs.ts";

export const classificationSchema = z.enum(Object.keys(EXIT_CODES) as Classification[]);
export const runStatusSchema = z.enum(["queued", "running", "finished"]);
export const caseStatusSchema = z.enum(["passed", "failed", "errored"]);

const counts = z.object({ total: z.int(), passed: z.int(), failed: z.int(), errored: z.int() });

const scoreSchema = z
  .looseObject({
    name: z.string(),
    value: z.union([z.number(), z.string()]),
    dataType: z.enum(["NUMERIC", "BOOLEAN", "CATEGORICAL"]),
    source: z.enum(["ASSERTION", "EVALUATOR", "JUDGE", "METRIC"]),
    comment: z.string(),
    passed: z.boolean().optional(),
    interval: z.array(z.number()).length(2).optional(),
  })
  .meta({ id: "Score" });

export const recordSchema = z
  .looseObject({
    format: z.literal(1),
    id: z.string(),
    suite: z.string(),
    verdict: z.enum(["pass", "fail"]),
    classification: classificationSchema,
    reasons: z.array(z.object({ code: z.string(), candidate: z.string().optional(), message: z.string() })),
    candidates: z.array(
      z.looseObject({
        name: z.string(),
        model: z.string().nullable(),
        classification: classificationSchema,
        cases: counts,
        scores: z.array(scoreSchema),
      }),
    ),
    provenance: z.looseObject({}),
  })
  .meta({ id: "RunRecord", description: "The run.json of a local run." });

export const caseSchema = z
  .looseObject({
    id: z.string(),
    candidate: z.string(),
    trial: z.int(),
    status: caseStatusSchema,
    score: z.number().nullable(),
    input: z.string(),
    expected: z.unknown(),
    transcript: z.looseObject({}).nullable(),
    scores: z.array(scoreSchema),
    error: z.object({ code: z.string(), message: z.string() }).optional(),
  })
  .meta({ id: "Case", description: "A line of a local run's cases.jsonl." });

const { verdict, classification, ...always } = recordSchema.shape;

export const runSchema = z
  .looseObject({
    ...always,
    verdict: verdict.optional().describe("Absent until the run has finished."),
    classification: classification.optional(),
    status: runStatusSchema,
    trigger: z.string(),
    progress: counts.optional().describe("While it runs."),
  })
  .meta({ id: "Run" });

export interface Progress extends z.output<typeof counts> {}

export async function progressOf(db: Db, { id, total }: RunRow): Promise<Progress> {
  return { total, ...(await countResults(db, id)) };
}

/** A run shows no verdict before it has one, so that a poller cannot mistake "not yet" for an answer. */
export function describeRun({
  record,
  status,
  trigger,
}: RunRow): Partial<RunRecord> & Pick<RunRow, "status" | "trigger"> {
  const undecided = status !== "finished" && { verdict: undefined, classification: undefined, reasons: [] };
  return { ...record, ...undecided, status, trigger };
}
