import type { CaseResult } from "../core/model/result.ts";
import { objectionsTo } from "../reports/failures.ts";
import { excerpt, plainLine } from "../reports/plain.ts";
import { failedChecks, STATUS_BITS } from "./selection.ts";
import type { RunData } from "./source.ts";

const EXCERPT = 170;

/** One candidate's trials of one case. The texts are those of a trial that did not pass, if there is one. */
export interface Cell {
  passed: number;
  failed: number;
  errored: number;
  statusBits: number;
  failedChecks: Set<string>;
  output: string;
  objection?: string;
}

/** A case as a list shows it. It keeps excerpts, never a transcript. */
export class CaseRow {
  input = "";
  readonly tags = new Set<string>();
  readonly cells = new Map<string, Cell>();

  constructor(readonly id: string) {}

  add(result: CaseResult): void {
    const { input, tags = [], candidate, status, transcript } = result;
    this.input ||= plainLine(input || (transcript?.messages?.find(({ role }) => role === "user")?.content ?? ""));
    for (const tag of tags) this.tags.add(tag);
    const blank = { passed: 0, failed: 0, errored: 0, statusBits: 0, failedChecks: new Set<string>(), output: "" };
    const cell: Cell = this.cells.get(candidate) ?? blank;
    this.cells.set(candidate, cell);
    cell[status]++;
    cell.statusBits |= STATUS_BITS[status];
    for (const name of failedChecks(result)) cell.failedChecks.add(name);
    if (cell.objection !== undefined) return;
    cell.output = excerpt(transcript?.finalText ?? "", EXCERPT);
    if (status !== "passed") cell.objection = plainLine(objectionsTo(result).join("; "), EXCERPT);
  }
}

export async function readRows(run: Pick<RunData, "resultsOf">, ids: string[]): Promise<CaseRow[]> {
  const rows = ids.map((id) => new CaseRow(id));
  for (const row of rows) for await (const result of run.resultsOf(row.id)) row.add(result);
  return rows;
}
