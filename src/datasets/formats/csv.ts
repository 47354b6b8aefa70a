import type { ParseStepResult } from "papaparse";
import type { FileContent } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { DatasetRow } from "../dataset.ts";
import { checkSize, MAX_ROW_SIZE } from "../limits.ts";
import { streamText } from "../stream.ts";
import { HEADER_SEARCH_ROWS, KnownColumns, type TableRecord } from "./header.ts";
import { readTable } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const QUOTING = 'Put the whole cell in quotes, and double each quote inside it: "say ""hi""".';

/** Reads a CSV or TSV file. Its header may show another delimiter than the default. */
export function readCsv(
  content: FileContent,
  file: string,
  defaultDelimiter: string,
  known = new KnownColumns(),
): AsyncIterable<DatasetRow[]> {
  return readTable(readRecords(content, file, defaultDelimiter, known), file, known, "text");
}

/** A delimited file's records with the line on which each starts. */
async function* readRecords(
  content: FileContent,
  file: string,
  defaultDelimiter: string,
  known: KnownColumns,
): AsyncIterable<TableRecord[]> {
  const { Parser } = (await import("papaparse")).default;
  let dialect: Dialect | undefined;
  let text = "";
  let line = 1;

  /** Takes the finished records off the front of `text`. */
  const take = (isEnd: boolean): TableRecord[] => {
    dialect ??= dialectOf(text, defaultDelimiter, known);
    const { delimiter, newline } = dialect;
    if (isEnd) text += newline;
    const records: TableRecord[] = [];
    let taken = 0;
    const step = ({ data: [cells = []], errors: [error], meta: { cursor } }: ParseStepResult<string[][]>): void => {
      if (error) {
        const reason = `A quoted cell ${error.code === "MissingQuotes" ? "is never closed" : "goes on after a quote"}`;
        throw new ProofmarkError("invalid_dataset", reason, { at: { file, line }, hint: QUOTING });
      }
      // Splitting at LF and dropping the CR before it reads files with mixed line ends too.
      if (text[cursor - 2] === "\r" && cells.at(-1)?.endsWith("\r")) cells.push(String(cells.pop()).slice(0, -1));
      if (line > 1 || !dialect?.declared) records.push({ cells, line });
      for (; taken < cursor; line++) taken = text.indexOf(newline, taken) + 1 || cursor;
    };
    new Parser({ delimiter, newline, step }).parse(text, 0, !isEnd);
    text = text.slice(taken);
    checkSize("The row", text.length, MAX_ROW_SIZE, { file, line }, "Is a quote there never closed?");
    return records;
  };

  // An unfinished record is parsed again from its start. Waiting until the text has doubled keeps the total time
  // linear.
  let parseAtLength = 4096;
  for await (const piece of streamText(content, file)) {
    text += piece;
    if (text.length < parseAtLength) continue;
    yield take(false);
    parseAtLength = Math.min(2 * text.length, MAX_ROW_SIZE);
  }
  yield take(true);
}

interface Dialect {
  delimiter: string;
  newline: "\n" | "\r";
  /** The first line is Excel's `sep=;`. */
  declared: boolean;
}

/** Detects the delimiter from the header alone, since the rows' prose is full of commas whatever the delimiter is. */
function dialectOf(head: string, defaultDelimiter: string, known: KnownColumns): Dialect {
  const declared = /^"?sep=(.)"?[,;\t ]*[\r\n]/i.exec(head)?.[1];
  const unquoted = head.slice(headerStart(head, known)).replace(/"[^"]*("|$)/g, "_");
  const [, header = "", lineEnd] = /(\S.*)(\r\n|\r|\n)?/.exec(unquoted) ?? [];
  const count = (separator: string): number => header.split(separator).length;
  const mostFrequent = DELIMITERS.reduce((best, each) => (count(each) > count(best) ? each : best), defaultDelimiter);
  const separator =
    declared ?? (defaultDelimiter === "\t" && count(defaultDelimiter) > 1 ? defaultDelimiter : mostFrequent);
  // People type "a, b". If every delimiter is followed by a space, that space is not part of the cell.
  const spaced =
    count(separator) > 1 && unquoted.split(separator).every((part, index) => index === 0 || part.startsWith(" "));
  return {
    delimiter: spaced ? `${separator} ` : separator,
    newline: lineEnd === "\r" ? "\r" : "\n",
    declared: Boolean(declared),
  };
}

/** Where the header probably starts. A title above it has other punctuation, and would show the wrong delimiter. */
function headerStart(head: string, known: KnownColumns): number {
  const lines = head.matchAll(/\S.*/g).take(HEADER_SEARCH_ROWS).toArray();
  const cellsOf = ([line]: RegExpExecArray): string[] => line.replaceAll('"', "").split(/[,;\t|]/);
  const [first, second] = lines;
  if (!first || known.areHeader(cellsOf(first))) return 0;
  // A line inside a quoted cell comes after an odd number of quotes.
  const startsRecord = ({ index }: RegExpExecArray): boolean => head.slice(0, index).split('"').length % 2 === 1;
  const named = lines.find((line) => known.areHeader(cellsOf(line)) && startsRecord(line));
  const isLoneTitle = cellsOf(first).length === 1 && /\n\s*\n/.test(head.slice(first.index, second?.index ?? 0));
  return (named ?? (isLoneTitle ? second : first))?.index ?? 0;
}
