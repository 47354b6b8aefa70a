// A JSON file that is one object may hold a whole table, as pandas' `to_json` and `to_dict` lay one out.

import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Fields } from "../../core/util/collections.ts";
import { plural } from "../../core/util/text.ts";
import { normalizeColumnName } from "../columns.ts";
import { isChat } from "../messages.ts";
import type { KnownColumns } from "./header.ts";

/**
 * The rows that a file's only object holds. They are that object alone, unless it is laid out as a table. In JSON Lines
 * a lone object is more likely a row, so there it takes a layout that no row would have.
 */
export function rowsOfObject(object: Fields, known: KnownColumns, isJsonLines: boolean): unknown[] {
  const names = Object.keys(object);
  if (!known.areHeader(names)) {
    const rows = fromSplit(object) ?? fromTable(object) ?? (isJsonLines ? undefined : fromWrapper(object, known));
    if (rows) return rows;
  }
  const rows = fromLists(object, known, isJsonLines) ?? fromMappings(object, known, isJsonLines);
  if (!rows && !isJsonLines) refuseFlawedTable(object, known);
  return rows ?? [object];
}

/** A row of a table whose index is text, as after `set_index("id")`, is named by it. Row numbers name nothing. */
export function withIndexLabel(row: Fields, label: unknown): Fields {
  const hasId = Object.keys(row).some((name) => normalizeColumnName(name) === "id");
  return typeof label !== "string" || isRowNumber(label) || hasId ? row : { id: label, ...row };
}

function isRowNumber(label: string): boolean {
  return /^(?:0|[1-9]\d*)$/.test(label);
}

/** `{ columns, index, data }`, where each item of `data` is a list of cells. */
function fromSplit({ columns, index, data }: Fields): Fields[] | undefined {
  if (!Array.isArray(columns) || !Array.isArray(data) || !data.every(Array.isArray)) return undefined;
  return data.map((cells, position) => {
    if (cells.length !== columns.length) {
      throw invalid(`Row ${position + 1} has ${plural(cells.length, "cell")} for ${plural(columns.length, "column")}`);
    }
    const row = Object.fromEntries(columns.map((name, column) => [name, cells[column]]));
    return withIndexLabel(row, Array.isArray(index) ? index[position] : undefined);
  });
}

/** `{ schema, data }`, where an index without a name is the column `index`. */
function fromTable({ schema, data }: Fields): Fields[] | undefined {
  if (!isRecord(schema) || !Array.isArray(data) || !data.every(isRecord)) return undefined;
  if (![schema.primaryKey].flat().includes("index")) return data;
  return data.map(({ index, ...row }) => withIndexLabel(row, index));
}

/** `{ "cases": […] }`, perhaps beside notes such as a version. */
function fromWrapper(object: Fields, known: KnownColumns): unknown[] | undefined {
  const names = Object.keys(object);
  const lists = names.filter((name) => {
    const value = object[name];
    if (known.count([name]) > 0 || !Array.isArray(value) || !value.every(isRecord)) return false;
    return names.length === 1 || (value[0] !== undefined && known.areHeader(Object.keys(value[0])));
  });
  if (lists.length > 1) throw invalid(`The file has several lists of rows: ${lists.join(", ")}`, "Give each a file.");
  return lists[0] === undefined ? undefined : (object[lists[0]] as unknown[]);
}

/** `{ column: [value, …] }` */
function fromLists(object: Fields, known: KnownColumns, isJsonLines: boolean): Fields[] | undefined {
  const columns = Object.entries(object);
  if (!columns.every((column): column is [string, unknown[]] => Array.isArray(column[1]))) return undefined;
  const [first] = columns;
  const isOneConversation = ([name, values]: [string, unknown[]]): boolean =>
    isChat(values) ||
    (normalizeColumnName(name) === "turns" &&
      columns.every(([each]) => !/^(id|input)$/i.test(each)) &&
      !values.every(Array.isArray));
  if (!first || columns.some(isOneConversation)) return undefined;
  const uneven = columns.find(([, values]) => values.length !== first[1].length);
  const listsQuestions = columns.some(
    ([name, values]) => known.areHeader([name]) && values.every((value) => typeof value === "string" || isChat(value)),
  );
  if (isJsonLines && (uneven || !listsQuestions)) return undefined;
  if (uneven) {
    const reason = `The column "${uneven[0]}" has ${plural(uneven[1].length, "value")}, and "${first[0]}" has ${first[1].length}`;
    throw invalid(reason, "Give each column a value for every row. If the object is one row, put it in a list.");
  }
  return first[1].map((_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
}

/** `{ column: { label: value } }`, which is pandas' default, or `{ label: { column: value } }`. */
function fromMappings(object: Fields, known: KnownColumns, isJsonLines: boolean): Fields[] | undefined {
  const entries = Object.entries(object);
  if (!entries.every((entry): entry is [string, Fields] => isRecord(entry[1])) || !entries[0]) return undefined;
  const outer = Object.keys(object);
  const inner = [...new Set(entries.flatMap(([, values]) => Object.keys(values)))];
  const isGrid = entries.every(([, values]) => Object.keys(values).length === inner.length);
  if ((inner.every(isRowNumber) && !outer.every(isRowNumber)) || (!isJsonLines && isGrid && known.areHeader(outer))) {
    const rowOf = (label: string): Fields => Object.fromEntries(entries.map(([name, values]) => [name, values[label]]));
    return inner.map((label) => withIndexLabel(rowOf(label), label));
  }
  if (known.count(outer) > 0) return undefined;
  if (outer.every(isRowNumber) || known.areHeader(inner))
    return entries.map(([label, row]) => withIndexLabel(row, label));
  if (!isJsonLines && isGrid) throw invalid("It is not clear which keys are the columns, and which the rows");
  return undefined;
}

/** An object whose `input` lists texts or numbers them is a table with a flaw. As one row, it would ask a single question. */
function refuseFlawedTable(object: Fields, known: KnownColumns): void {
  const isColumn = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.length > 1 && value.every((item) => typeof item === "string")
      : isRecord(value) && "0" in value && Object.keys(value).every(isRowNumber);
  const name = Object.keys(object).find(
    (each) => known.areHeader([each]) && !/^turns$/i.test(each) && isColumn(object[each]),
  );
  if (name === undefined) return;
  const hint = "Leave out the keys that are not columns. If the object is one row, put it in a list.";
  throw invalid(`"${name}" holds several values, but not every key beside it does`, hint);
}

function invalid(reason: string, hint = 'Save it as a list of objects, as pandas does with orient="records".'): Error {
  return new ProofmarkError("invalid_dataset", reason, { hint });
}
