import type { Location } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";

export interface MappedCase extends Case {
  /** The field that `columns` gave each column to, by the column's folded name. */
  mapped?: Readonly<Record<string, string>>;
}

export interface Dataset {
  /** Streams the cases in batches, afresh at each call, with ids assigned. A bad row throws with its file and line. */
  cases(): AsyncIterable<Case[]>;
  /** Changes whenever a row does. Cheapest after a full pass over `cases()`, which it otherwise makes itself. */
  hash(): Promise<string>;
  /** The files that hold its rows, as messages name them. */
  files?: string[];
}

export const NO_ROWS: Dataset = { async *cases() {}, hash: async () => "" };

/** A row as it was written. */
export interface Row {
  value: unknown;
  at?: Location;
}

/** Rows that share their column names: those of one file, or a Definition's own. */
export interface Table {
  rows(): AsyncIterable<Row[]> | Iterable<Row[]>;
  hash(): Promise<string> | string;
  file?: string;
  /** Every value is text, and a blank one means that the row has none. */
  cells?: boolean;
}
