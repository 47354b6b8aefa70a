import type { FileContent } from "../../core/config/files.ts";
import { notUtf8 } from "../../core/config/files.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { plural, quote } from "../../core/util/text.ts";
import { normalizeColumnName } from "../columns.ts";
import type { DatasetRow } from "../dataset.ts";
import { isBlank } from "../values.ts";
import { readRecords } from "./csv-records.ts";

const HEADER_FIRST = "The first row must name the columns, with no title above it.";
const MAX_ID_LENGTH = 128;

/**
 * Reads a CSV or TSV file whose first record names the columns. The header may show another delimiter than the default.
 */
export async function* readCsv(
  content: FileContent,
  file: string,
  defaultDelimiter: string,
): AsyncIterable<DatasetRow[]> {
  let names: string[] | undefined;
  let spaced = false;
  for await (const records of readRecords(content, file, defaultDelimiter)) {
    const rows: DatasetRow[] = [];
    for (const { cells, line } of records) {
      if (cells.every(isBlank)) continue;
      const at = { file, line };
      if (!names) {
        names = toNames(cells, at);
        spaced = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
      } else if (!repeatsHeader(cells, names)) {
        rows.push({ value: toRow(spaced ? withoutLeadingSpaces(cells, at) : cells, names, at), at });
      }
    }
    yield rows;
  }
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

function toRow(cells: string[], names: string[], at: Location): Record<string, string> {
  if (cells.length !== names.length) {
    const reason = `The row has ${plural(cells.length, "cell")} under ${plural(names.length, "header")}`;
    const hint = `Quote any cell that holds a delimiter or a line break.${names.length > 1 ? "" : ` ${HEADER_FIRST}`}`;
    throw new ProofmarkError("invalid_dataset", reason, { at, hint });
  }
  const row: Record<string, string> = {};
  names.forEach((name, index) => {
    const cell = cells[index] ?? "";
    if (name) row[name] = copyIfShort(cell);
    // pandas and R write their row numbers as a first column with no name.
    else if (!isBlank(cell) && (index > 0 || !/^\d+$/.test(cell))) {
      const reason = `Column ${index + 1} holds ${quote(cell, 40)} and has no name`;
      throw new ProofmarkError("invalid_dataset", reason, { at, hint: HEADER_FIRST });
    }
  });
  return row;
}

/**
 * Copies a short cell. A substring keeps its whole source text alive, so a run that remembers every id would keep the
 * whole file in memory.
 */
function copyIfShort(cell: string): string {
  return cell.length > MAX_ID_LENGTH ? cell : JSON.parse(JSON.stringify(cell));
}
