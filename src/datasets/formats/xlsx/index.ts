import type { FileContent } from "../../../core/config/files.ts";
import { ProofmarkError } from "../../../core/errors.ts";
import { suggest } from "../../../core/util/suggest.ts";
import { listSome, quote } from "../../../core/util/text.ts";
import type { DatasetRow } from "../../dataset.ts";
import { unreadableFile } from "../../stream.ts";
import { isBlank } from "../../values.ts";
import { HEADER_SEARCH_ROWS, type KnownColumns, type TableRecord } from "../header.ts";
import { readTable } from "../table.ts";
import { readSheet } from "./sheet.ts";
import { openWorkbook, type Sheet, type Workbook } from "./workbook.ts";

/** An .xls file starts like this, and so does a workbook with a password. */
const COMPOUND_FILE = "d0cf11e0";

/** Reads the sheets that are named, or else the one that holds cases. */
export async function* readWorkbook(
  content: FileContent,
  file: string,
  known: KnownColumns,
  names?: string[],
): AsyncIterable<DatasetRow[]> {
  const bytes = await content.bytes();
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE) {
    const hint = "Save it as .xlsx, with no password.";
    throw new ProofmarkError("invalid_dataset", "The workbook has a password, or is in the old .xls format", {
      at: { file },
      hint,
    });
  }
  try {
    const workbook = openWorkbook(bytes);
    const sheets = names
      ? [...new Set(names)].map((name) => sheetNamed(name, workbook))
      : sheetOfCases(workbook, known);
    for (const sheet of sheets) {
      const label = sheets.length > 1 ? `${file}#${sheet.name}` : file;
      yield* readTable(usableRecords(sheet, workbook, label), label, known, "sheet");
    }
  } catch (error) {
    throw unreadableFile(error, file, "an .xlsx workbook");
  }
}

function sheetNamed(name: string, { sheets }: Workbook): Sheet {
  const sheet = sheets.find((each) => each.name.trim().toLowerCase() === name.trim().toLowerCase());
  if (sheet) return sheet;
  const hint = suggest(
    name,
    sheets.map((each) => each.name),
  );
  throw new ProofmarkError("invalid_dataset", `There is no sheet ${quote(name)}`, { hint });
}

/** Hidden and empty sheets are passed over, and so are notes beside the only sheet that has a header of ours. */
function sheetOfCases(workbook: Workbook, known: KnownColumns): Sheet[] {
  const filled = workbook.sheets
    .filter(({ isHidden }) => !isHidden)
    .map((sheet) => ({ sheet, head: firstRows(sheet, workbook) }))
    .filter(({ head }) => head.length > 0);
  const withHeader = filled.filter(
    ({ head }) => head.some((cells) => known.areHeader(cells)) && !isLegend(head, known),
  );
  const sheets = (withHeader.length > 0 ? withHeader : filled).map(({ sheet }) => sheet);
  if (sheets.length <= 1) return sheets;
  const names = sheets.map(({ name }) => quote(name));
  const hint = `Name one or a list of them in the dataset, as in sheet: ${names[0]}, or hide the others.`;
  throw new ProofmarkError("invalid_dataset", `Several sheets could hold the cases: ${listSome(names)}`, { hint });
}

/** A sheet that explains the columns has their names one below the other. */
function isLegend(head: string[][], known: KnownColumns): boolean {
  const firstCells = head.map((cells) => cells.find((cell) => !isBlank(cell)) ?? "");
  return (
    known.count(firstCells) > 1 &&
    known.areHeader(firstCells) &&
    head.every((cells) => known.count(cells) <= 1) &&
    !known.areHeader(head[0] ?? [])
  );
}

function firstRows(sheet: Sheet, workbook: Workbook): string[][] {
  return readSheet(sheet, workbook)
    .flatMap((records) => records.map(({ cells }) => cells))
    .filter((cells) => !cells.every(isBlank))
    .take(HEADER_SEARCH_ROWS)
    .toArray();
}

function* usableRecords(sheet: Sheet, workbook: Workbook, file: string): Iterable<TableRecord[]> {
  for (const records of readSheet(sheet, workbook)) {
    for (const { fault, line } of records) if (fault) throw fault.locatedAt({ file, line });
    yield records;
  }
}
