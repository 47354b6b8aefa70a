import { isRecord } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import type { Location } from "../core/errors.ts";
import { hashOf } from "../core/util/hash.ts";
import type { DatasetRow, DatasetTable } from "./dataset.ts";
import { asSpelled } from "./values.ts";

const BATCH_ROWS = 500;

/** Rows that are already in memory: a Definition's own, or those that code made. */
export function fixedTable(rows: unknown[], at: Location | undefined): DatasetTable {
  return { rows: () => batchesOf(rows, at), hash: () => hashOf(rows.map((row) => hashOf(withSpelledValues(row)))) };
}

export function* batchesOf(rows: unknown[], at: Location | undefined): Iterable<DatasetRow[]> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS) {
    yield rows.slice(start, start + BATCH_ROWS).map((value, index) => ({
      value,
      at: locate(rows, start + index) ?? locate(value) ?? at,
    }));
  }
}

/**
 * A row with its numbers as they were typed, for hashing. An edit from `7` to `007` changes the row, though both parse
 * to 7.
 */
function withSpelledValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSpelledValues);
  if (!isRecord(value) || !locate(value)) return value;
  return Object.fromEntries(Object.keys(value).map((key) => [key, withSpelledValues(asSpelled(value, key))]));
}
