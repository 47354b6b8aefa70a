import { notUtf8 } from "../../core/config/files.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { plural, quote } from "../../core/util/text.ts";
import { normalizeColumnName } from "../columns.ts";
import type { DatasetRow } from "../dataset.ts";
import { isBlank } from "../values.ts";
import { findHeader, HEADER_SEARCH_ROWS, type KnownColumns, type TableRecord } from "./header.ts";

const HEADER_FIRST =
  "The first row must name the columns. A title is passed over only above a wider row that names input.";
const MAX_ID_LENGTH = 128;

/** Makes rows of a table's records, by the names in its header. A sheet's records end with their last filled cell. */
export async function* readTable(
  batches: AsyncIterable<TableRecord[]> | Iterable<TableRecord[]>,
  file: string,
  known: KnownColumns,
  source: "text" | "sheet",
): AsyncIterable<DatasetRow[]> {
  let names: string[] | undefined;
  let spaced = false;
  for await (const records of fromHeader(batches, known, source === "sheet")) {
    const rows: DatasetRow[] = [];
    for (const { cells, line } of records) {
      const at = { file, line };
      if (!names) {
        names = toNames(cells, at);
        spaced = source === "text" && cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
      } else if (!repeatsHeader(cells, names)) {
        if (source === "text") requireWidth(cells, names, at);
        rows.push({ value: toRow(spaced ? withoutLeadingSpaces(cells, at) : cells, names, at), at });
      }
    }
    yield rows;
  }
}

/** The records from the header on, without the blank ones. */
async function* fromHeader(
  batches: AsyncIterable<TableRecord[]> | Iterable<TableRecord[]>,
  known: KnownColumns,
  isGrid: boolean,
): AsyncIterable<TableRecord[]> {
  function* withoutTitle(held: TableRecord[][]): Iterable<TableRecord[]> {
    const head = held.flat().slice(0, HEADER_SEARCH_ROWS);
    const title = new Set(head.slice(0, findHeader(head, known, isGrid)));
    for (const records of held) yield records.filter((record) => !title.has(record));
  }
  let held: TableRecord[][] | undefined = [];
  let count = 0;
  for await (const batch of batches) {
    const records = batch.filter(({ cells }) => !cells.every(isBlank));
    if (held) held.push(records);
    else yield records;
    count += records.length;
    if (!held || count < HEADER_SEARCH_ROWS) continue;
    yield* withoutTitle(held);
    held = undefined;
  }
  if (held) yield* withoutTitle(held);
}

function toNames(cells: string[], at: Location): string[] {
  if (cells.some((cell) => cell.includes("\0"))) throw notUtf8(at.file);
  const names = cells.map((cell) => cell.trim());
  const seen = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (seen.has(normalizeColumnName(name))) {
      const hint = `Rename one. ${HEADER_FIRST}`;
      throw new ProofmarkError("invalid_dataset", `Two columns are called ${quote(name)}`, { at, hint });
    }
    seen.add(normalizeColumnName(name));
  }
  return names;
}

/** Removes the space after each delimiter, in a file whose header always has one and whose rows only sometimes do. */
function withoutLeadingSpaces(cells: string[], at: Location): string[] {
  if (cells.some((cell) => cell.startsWith(' "'))) {
    const hint = "Put a space after every delimiter in the file, or after none.";
    throw new ProofmarkError("invalid_dataset", "A space stands before a quoted cell", { at, hint });
  }
  return cells.map((cell, index) => (index > 0 && cell.startsWith(" ") ? cell.slice(1) : cell));
}

/** The header occurs again in a file that was made by joining several exports. */
function repeatsHeader(cells: string[], names: string[]): boolean {
  return names.length > 1 && names.every((name, index) => cells[index]?.trim() === name);
}

function requireWidth(cells: string[], names: string[], at: Location): void {
  if (cells.length !== names.length) {
    const reason = `The row has ${plural(cells.length, "cell")} under ${plural(names.length, "header")}`;
    const hint = `Quote any cell that holds a delimiter or a line break.${names.length > 1 ? "" : ` ${HEADER_FIRST}`}`;
    throw new ProofmarkError("invalid_dataset", reason, { at, hint });
  }
}

function toRow(cells: string[], names: string[], at: Location): Record<string, string> {
  const row: Record<string, string> = {};
  for (let index = 0; index < Math.max(names.length, cells.length); index++) {
    const name = names[index];
    const cell = cells[index] ?? "";
    if (name) row[name] = copyIfShort(cell);
    // pandas and R write their row numbers in a column with no name, before all the others.
    else if (!isBlank(cell) && (index > names.findIndex(Boolean) || !/^\d+$/.test(cell))) {
      const reason = `Column ${index + 1} holds ${quote(cell, 40)} and has no name`;
      throw new ProofmarkError("invalid_dataset", reason, { at, hint: HEADER_FIRST });
    }
  }
  return row;
}

/**
 * Copies a short cell. A substring keeps its whole source text alive, so a run that remembers every id would keep the
 * whole file in memory.
 */
function copyIfShort(cell: string): string {
  return cell.length > MAX_ID_LENGTH ? cell : JSON.parse(JSON.stringify(cell));
}
