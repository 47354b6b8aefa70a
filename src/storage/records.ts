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

/** The opening brace, and the complete members after it for as long as their values are strings or numbers. */
const LEADING_MEMBERS = /^\{(?:"\w+":(?:"[^"\\]*(?:\\.[^"\\]*)*"|[\d.]+),)+/;

/**
 * Reads a result's key and status from the start of its JSON, in whatever order they come, which saves parsing the
 * transcript. If they are not all there, it returns `undefined`, and the caller parses the whole result.
 */
export function peekSummary(start: string): ResultSummary | undefined {
  const [members] = LEADING_MEMBERS.exec(start) ?? [];
  if (members === undefined) return undefined;
  try {
    const { id, candidate, trial, status } = JSON.parse(`${members.slice(0, -1)}}`);
    const hasKey = typeof id === "string" && typeof candidate === "string" && typeof trial === "number";
    const hasStatus = status === "passed" || status === "failed" || status === "errored";
    return hasKey && hasStatus ? { id, candidate, trial, status } : undefined;
  } catch {
    return undefined;
  }
}
