// Finds a table's header under any title, by the column names that mean something to us.
import { normalizeColumnName } from "../columns.ts";
import { ROW_FIELDS, type RowField } from "../schema.ts";
import { isBlank } from "../values.ts";

/** One row of a table, with its line in the file or its number in the sheet. */
export interface TableRecord {
  cells: string[];
  line: number;
}

/** A header is looked for in this many rows, not counting blank ones. */
export const HEADER_SEARCH_ROWS = 30;

const QUESTION_FIELDS = ["input", "messages", "turns"];

/** The names that a row's fields go by: their own, and those of the `columns` setting. */
export class KnownColumns {
  private readonly all: Set<string>;
  private readonly questions: Set<string>;

  constructor(mapping: Partial<Record<RowField, string>> = {}) {
    const questions = [...QUESTION_FIELDS, mapping.input ?? [], mapping.turns ?? []].flat();
    this.questions = new Set(questions.map(normalizeColumnName));
    this.all = new Set([...questions, ...ROW_FIELDS, ...Object.values(mapping)].map(normalizeColumnName));
  }

  /** How many known columns are among these names. */
  count(names: string[]): number {
    return new Set(names.map(normalizeColumnName).filter((name) => this.all.has(name))).size;
  }

  /** Whether these names are plainly a header. One such as `user` or `model` is also an ordinary value. */
  areHeader(names: string[]): boolean {
    return this.count(names) > 1 || names.some((name) => this.questions.has(normalizeColumnName(name)));
  }
}

/** The index of the header among a table's first rows, none of which is blank. Without a plain title above, it is 0. The rows of a grid are all equally wide, whichever cells are filled. */
export function findHeader(records: TableRecord[], known: KnownColumns, isGrid: boolean): number {
  const counts = records.map(({ cells }) => (known.areHeader(cells) ? known.count(cells) : 0));
  const best = records.filter((_, index) => counts[index] === Math.max(...counts));
  const named = records.indexOf(best.sort((a, b) => filled(b) - filled(a))[0] as TableRecord);
  const header = records[named];
  if (!header || counts[named] === 0) return underLoneTitles(records, isGrid);
  const above = records.slice(0, named);
  // A row as wide as the header may be the real one, unless it is set apart or has no field's name and stands alone.
  const isSetApart = header.line > (above.at(-1)?.line ?? 0) + 1 && above.every(({ cells }) => !known.areHeader(cells));
  const standsAlone = named === 1 && counts[named] === filled(header) && known.count(above[0]?.cells ?? []) === 0;
  const isNarrower = (record: TableRecord, index: number): boolean =>
    filled(record) + Number(index === 0 && hasIndexColumn(record, header)) < filled(header);
  return isSetApart || standsAlone || above.every(isNarrower) ? named : 0;
}

/** Where no name is known, a title is a row of one cell above rows of several, padded to their width or set apart. */
function underLoneTitles(records: TableRecord[], isGrid: boolean): number {
  const index = records.findIndex((record) => filled(record) > 1);
  const [title, header] = [records[index - 1], records[index]];
  if (!title || !header || hasIndexColumn(records[0] as TableRecord, header)) return 0;
  return isGrid || title.cells.length >= header.cells.length || header.line > title.line + 1 ? index : 0;
}

/** pandas and R write their row numbers as a first column with no name. */
function hasIndexColumn(header: TableRecord, row: TableRecord): boolean {
  return isBlank(header.cells[0]) && /^\d+$/.test(row.cells[0] ?? "");
}

function filled({ cells }: TableRecord): number {
  return cells.filter((cell) => !isBlank(cell)).length;
}
