import type { CaseResult } from "../../core/model/result.ts";
import { failedChecks } from "../../core/model/result-filter.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { RemedyWording } from "../../core/remedy.ts";
import { explainFailure } from "../../reports/failures.ts";
import { excerpt, sanitizeLine } from "../../reports/sanitize.ts";
import { STATUS_BITS } from "./selection.ts";
import type { OpenRun } from "./source.ts";

const EXCERPT_LENGTH = 170;

/** One candidate's trials of one case. The texts are those of a trial that did not pass, if there is one. */
export interface CaseCell {
  passed: number;
  failed: number;
  errored: number;
  statusBits: number;
  failedChecks: Set<string>;
  output: string;
  failureReason?: string;
}

/** A case as a list shows it. It keeps excerpts, and never a transcript. */
export class CaseRow {
  input = "";
  readonly tags = new Set<string>();
  /** By candidate. */
  readonly cells = new Map<string, CaseCell>();

  constructor(readonly id: string) {}

  add(result: CaseResult, wording: RemedyWording): void {
    const { input, tags = [], candidate, status, transcript } = result;
    this.input ||= sanitizeLine(input || (transcript?.messages?.find(({ role }) => role === "user")?.content ?? ""));
    for (const tag of tags) this.tags.add(tag);
    const cell = this.cells.get(candidate) ?? emptyCell();
    this.cells.set(candidate, cell);
    cell[status]++;
    cell.statusBits |= STATUS_BITS[status];
    for (const name of failedChecks(result)) cell.failedChecks.add(name);
    if (cell.failureReason !== undefined) return;
    cell.output = excerpt(transcript?.finalText ?? "", EXCERPT_LENGTH);
    if (status !== "passed")
      cell.failureReason = sanitizeLine(explainFailure(result, wording).join("; "), EXCERPT_LENGTH);
  }
}

function emptyCell(): CaseCell {
  return { passed: 0, failed: 0, errored: 0, statusBits: 0, failedChecks: new Set(), output: "" };
}

export async function readRows(run: OpenRun, ids: string[], wording: RemedyWording): Promise<CaseRow[]> {
  const rows = new Map(ids.map((id) => [id, new CaseRow(id)]));
  for await (const result of run.resultsOf(ids)) rows.get(result.id)?.add(result, wording);
  return [...rows.values()];
}

/** The candidates in the record's order, which gives each its letter, followed by any that only the results name. */
export function candidateNames({ candidates }: RunRecord, inResults: string[]): string[] {
  return [...new Set([...candidates.map(({ name }) => name), ...inResults])];
}
