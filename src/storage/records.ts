// Reads runs and results from their JSON, whether that comes from a run folder or from the database.
import type { CaseResult, ResultSummary } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import type * as Readers from "../core/model/schemas/read.ts";
import { restoreResult } from "../engine/masking/results.ts";

/** `file` names the source in errors. */
export type ResultParser = (json: string, file?: string) => CaseResult;

let loaded: typeof Readers | undefined;

/** The schemas are built at the first read, which a plain run never makes. */
function readers(): typeof Readers {
  loaded ??= require("../core/model/schemas/read.ts") as typeof Readers;
  return loaded;
}

export function parseRecord(json: string, file?: string): RunRecord {
  return readers().parseRecord(json, file);
}

/** A result as it is stored, with its secrets masked. */
export function parseMaskedResult(json: string, file?: string): CaseResult {
  return readers().parseResult(json, file);
}

/** A result with its secrets put back. Verdicts are computed from these, but they must never be shown. */
export function parseUnmaskedResult(json: string, file?: string): CaseResult {
  return restoreResult(json, (restored) => parseMaskedResult(restored, file));
}

/** How much of the start of a result's JSON is worth giving to `peekSummary`. */
export const PEEK_LENGTH = 200;

/** How every result that we write begins. */
const RESULT_START = /^\{"id":("(?:[^"\\]|\\.)*"),"candidate":("(?:[^"\\]|\\.)*"),"trial":(\d+),"status":"(\w+)",/;
const STATUSES = ["passed", "failed", "errored"] as const;

/**
 * Reads a result's key and status from the start of its JSON, which saves parsing the transcript. If they are written
 * in any other way, it returns `undefined`, and the caller parses the whole result.
 */
export function peekSummary(start: string): ResultSummary | undefined {
  const match = RESULT_START.exec(start);
  const status = STATUSES.find((each) => each === match?.[4]);
  if (!match || !status) return undefined;
  try {
    return {
      id: JSON.parse(match[1] as string),
      candidate: JSON.parse(match[2] as string),
      trial: Number(match[3]),
      status,
    };
  } catch {
    return undefined;
  }
}
