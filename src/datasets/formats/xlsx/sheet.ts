import { ProofmarkError } from "../../../core/errors.ts";
import { getOrCreate } from "../../../core/util/collections.ts";
import type { TableRecord } from "../header.ts";
import { plainNumber } from "./number-format.ts";
import type { Sheet, Workbook } from "./workbook.ts";
import { type Attributes, parseInPieces, RichText } from "./xml.ts";

const MAX_COLUMNS = 16_384;

/** A row of a sheet. It has a `fault` if one of its cells has no value that we could use. */
export interface SheetRecord extends TableRecord {
  fault?: ProofmarkError;
}

/** Cells that are merged down a column. Only the first holds the value. */
interface MergedCells {
  column: number;
  lastRow: number;
  value?: string;
}

/** A sheet's rows as text, in batches. A row ends with its last filled cell. */
export function* readSheet(sheet: Sheet, workbook: Workbook): Generator<SheetRecord[]> {
  const records: SheetRecord[] = [];
  const text = new RichText();
  const mergesByFirstRow = mergesIn(sheet);
  let merges: MergedCells[] = [];
  let row: SheetRecord = { cells: [], line: 0 };
  let cell: Attributes = {};
  let column = -1;
  let isFormula = false;

  const put = (index: number, value: string): void => {
    if (value === "") return;
    while (row.cells.length < index) row.cells.push("");
    row.cells[index] = value;
  };
  const pieces = parseInPieces(sheet.xml, {
    open(element, attributes) {
      text.open(element);
      if (element === "f") isFormula = true;
      else if (element === "row") [row, column] = [{ cells: [], line: Number(attributes().r ?? row.line + 1) }, -1];
      else if (element === "c") {
        [cell, isFormula] = [attributes(), false];
        column = cell.r ? columnOf(cell.r) : column + 1;
      }
    },
    text: (piece) => text.add(piece),
    close(element) {
      text.close(element);
      if (element === "c") {
        const stored = text.take();
        row.fault ??= faultOf(cell, stored, isFormula, workbook);
        put(column, textOf(cell, stored, workbook));
      } else if (element === "row") {
        merges = [...merges.filter(({ lastRow }) => lastRow >= row.line), ...(mergesByFirstRow.get(row.line) ?? [])];
        for (const merge of merges) merge.value ??= row.cells[merge.column] ?? "";
        // A row with nothing of its own is only the lower part of a tall one.
        if (row.cells.length > 0) for (const { column: index, value = "" } of merges) put(index, value);
        records.push(row);
      }
    },
  });
  for (const _ of pieces) yield records.splice(0);
}

function textOf({ t: type = "n", s: style = "0" }: Attributes, stored: string, workbook: Workbook): string {
  if (stored === "") return "";
  if (type === "s") return workbook.sharedStrings[Number(stored)] ?? fail("A cell's text is missing");
  if (type === "b") return String(stored === "1" || stored === "true");
  if (type === "d") return stored.replace(/T00:00:00(?:\.0+)?Z?$/, "").replace("T", " ");
  return type === "n" ? (workbook.formats[Number(style)] ?? plainNumber)(stored) : stored;
}

function faultOf(cell: Attributes, stored: string, isFormula: boolean, workbook: Workbook): ProofmarkError | undefined {
  const name = cell.r ? `Cell ${cell.r}` : "A cell";
  if (cell.t === "e") {
    return new ProofmarkError("invalid_dataset", `${name} holds the error "${stored}"`, {
      hint: "Correct or clear it.",
    });
  }
  // Libraries store nothing as a formula's value, or a zero.
  const isUncomputed =
    stored === "" ? cell.t !== "str" || workbook.awaitsCalculation : stored === "0" && workbook.awaitsCalculation;
  if (!isFormula || !isUncomputed) return undefined;
  const hint = 'Open the file in a spreadsheet and save it. If it is text that starts with "=", store it as text.';
  return new ProofmarkError("invalid_dataset", `${name} holds a formula that was never computed`, { hint });
}

/** The merged ranges come after the rows, so they are cut out and read first. */
function mergesIn({ xml }: Sheet): Map<number, MergedCells[]> {
  const bytes = Buffer.from(xml.buffer, xml.byteOffset, xml.length);
  const rest = bytes.toString("latin1", Math.max(0, bytes.lastIndexOf("sheetData>")));
  const merges = new Map<number, MergedCells[]>();
  for (const [, letters = "", first, last] of rest.matchAll(/mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]+(\d+)/g)) {
    if (first !== last)
      getOrCreate(merges, Number(first), () => []).push({ column: columnOf(letters), lastRow: Number(last) });
  }
  return merges;
}

/** The index of the column in an address such as `AB12`. */
function columnOf(address: string): number {
  let column = 0;
  for (let index = 0; address.charCodeAt(index) >= 65; index++) column = column * 26 + address.charCodeAt(index) - 64;
  return column > 0 && column <= MAX_COLUMNS ? column - 1 : fail(`There can be no cell ${address}`);
}

function fail(reason: string): never {
  throw new Error(reason);
}
