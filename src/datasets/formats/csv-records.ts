import type { ParseStepResult } from "papaparse";
import type { FileContent } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { checkSize, MAX_ROW_SIZE } from "../limits.ts";
import { readText } from "../stream.ts";

export interface CsvRecord {
  cells: string[];
  line: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
const QUOTING = 'Put the whole cell in quotes, and double each quote inside it: "say ""hi""".';

/** A delimited file's records with the line on which each starts. */
export async function* readRecords(content: FileContent, file: string, usual: string): AsyncIterable<CsvRecord[]> {
  const { Parser } = (await import("papaparse")).default;
  let dialect: Dialect | undefined;
  let text = "";
  let line = 1;

  /** Takes the finished records off the front of `text`. */
  const take = (isEnd: boolean): CsvRecord[] => {
    dialect ??= dialectOf(text, usual);
    const { delimiter, newline } = dialect;
    if (isEnd) text += newline;
    const records: CsvRecord[] = [];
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

  // An unfinished record is parsed again from its start; waiting until it has doubled keeps that linear.
  let enough = 4096;
  for await (const piece of readText(content, file)) {
    text += piece;
    if (text.length < enough) continue;
    yield take(false);
    enough = Math.min(2 * text.length, MAX_ROW_SIZE);
  }
  yield take(true);
}

interface Dialect {
  delimiter: string;
  newline: "\n" | "\r";
  /** The first line is Excel's `sep=;`. */
  declared: boolean;
}

/** The header decides: the prose in the rows is full of commas, whatever the delimiter. */
function dialectOf(head: string, usual: string): Dialect {
  const declared = /^"?sep=(.)"?[,;\t ]*[\r\n]/i.exec(head)?.[1];
  const unquoted = head.replace(/"[^"]*("|$)/g, "_");
  const [, header = "", lineEnd] = /(\S.*)(\r\n|\r|\n)?/.exec(unquoted) ?? [];
  const count = (mark: string): number => header.split(mark).length;
  const commonest = DELIMITERS.reduce((best, each) => (count(each) > count(best) ? each : best), usual);
  const mark = declared ?? (usual === "\t" && count(usual) > 1 ? usual : commonest);
  // People type "a, b". Where every delimiter has its space, the space is no part of the cell.
  const spaced = count(mark) > 1 && unquoted.split(mark).every((part, index) => index === 0 || part.startsWith(" "));
  return {
    delimiter: spaced ? `${mark} ` : mark,
    newline: lineEnd === "\r" ? "\r" : "\n",
    declared: Boolean(declared),
  };
}
