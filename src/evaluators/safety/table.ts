import type { TextSpan } from "../../core/sandbox/regex.ts";
import { matchesOf } from "./finding.ts";

/** A cell under a table's first row, without its padding. */
export interface Cell extends TextSpan {
  /** The first cell of its column. */
  header: string;
  /** The first cell of its row, or nothing if it is that cell. */
  rowHeader: string;
}

const BARS = /(?:\\\||[^|│])+|(?<=[|│])(?=[|│])/g;

/** A cell of a table with bars, with tabs, of CSV with semicolons or commas, and of one that is aligned by spaces. */
const FORMATS: { sign: RegExp; cell: RegExp }[] = [
  { sign: /[|│]/, cell: BARS },
  { sign: /\t/, cell: /[^\t]+|(?<=^|\t)(?=\t|$)/g },
  { sign: /;\S/, cell: /"[^"]{0,2000}"|[^;]+|(?<=^|;)(?=;|$)/g },
  { sign: /,\S|^[\w ]{1,20}(?:, [\w ]{1,20}){1,20}$/, cell: /"[^"]{0,2000}"|[^,]+|(?<=^|,)(?=,|$)/g },
  { sign: /\S {2}/, cell: /\S+(?: \S+)*/g },
];
const RULE = /^[\s|:+=\u2500-\u257f-]*$/;
/** A header is a name. A longer first line is prose. */
const MAX_HEADER_LENGTH = 60;
const MAX_LINE_LENGTH = 10_000;

/** The cells of every table in the text, in order. Often only a header says what a value is. */
export function cellsOf(text: string): Cell[] {
  const cells: Cell[] = [];
  let table: { cell: RegExp; headers: string[] } | undefined;
  for (const { 0: written, index } of matchesOf(/[^\r\n]+/g, text)) {
    const line = written.slice(0, MAX_LINE_LENGTH).trimEnd().replace(/^ +/, "");
    if (/^\r?\n\r?\n/.test(text.slice(Math.max(0, index - 4), index).replace(/^[^\r\n]+/, ""))) table = undefined;
    if (RULE.test(line)) continue;
    const row = table ? [...line.matchAll(table.cell)] : [];
    // A row of a table with bars may leave out its last cells.
    const isShortRow = table?.cell === BARS && line.includes("|") && row.length < table.headers.length;
    if (!table || (row.length !== table.headers.length && !isShortRow)) {
      const cell = FORMATS.find(({ sign }) => sign.test(line))?.cell;
      table = cell && { cell, headers: Array.from(line.matchAll(cell), ([header]) => nameIn(header)) };
      continue;
    }
    const lineStart = index + written.indexOf(line);
    for (const [column, { 0: padded, index: offset }] of row.entries()) {
      const start = lineStart + offset + padded.length - padded.trimStart().length;
      const rowHeader = column === 0 ? "" : nameIn(row[0]?.[0] ?? "");
      cells.push({ start, end: start + padded.trim().length, header: table.headers[column] as string, rowHeader });
    }
  }
  return cells;
}

function nameIn(cell: string): string {
  const name = cell.trim();
  return name.length > MAX_HEADER_LENGTH || /[{}]/.test(name) ? "" : name;
}
