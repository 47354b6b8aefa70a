import type { Location } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";

export interface MappedCase extends Case {
  /** For each column that the `columns` setting renames, by its normalised name, the field that it is read into. */
  mapped?: Readonly<Record<string, string>>;
}

export interface Dataset {
  /** Reads the cases from the start, in batches, with their ids assigned. A bad row throws with its file and line. */
  cases(): AsyncIterable<Case[]>;
  /** Changes whenever a row does. It reads all the rows, unless `cases()` has already been read to its end. */
  hash(): Promise<string>;
  /** The files that hold its rows, as messages name them. */
  files?: string[];
  /** The size of those files together. It is unknown for rows that come from elsewhere. */
  bytes?: number;
  /** Some of its rows are those of a table of cells, as in CSV. */
  cells?: boolean;
}

export const NO_ROWS: Dataset = { async *cases() {}, hash: async () => "" };

/** A row as it was written, before it is made into a case. */
export interface DatasetRow {
  value: unknown;
  at?: Location;
}

/** Rows that share their column names: those of one file, or a Definition's own. */
export interface DatasetTable {
  rows(): AsyncIterable<DatasetRow[]> | Iterable<DatasetRow[]>;
  hash(): Promise<string> | string;
  file?: string;
  bytes?: number;
  /** True for a table of cells, as in CSV. A blank cell is a missing value, and a cell's text may spell a list. */
  cells?: boolean;
}
