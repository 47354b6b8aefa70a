import { locate, spelling } from "../core/config/yaml.ts";
import { ProofmarkError } from "../core/errors.ts";
import { asText } from "../core/model/case.ts";
import { readJson } from "../core/util/json.ts";
import { toJson } from "../core/util/long-integers.ts";
import { clip } from "../core/util/text.ts";
import { readPythonLiteral } from "./python-literal.ts";

const TRUE = /^(true|yes|y|1(\.0)?|x|wahr|vrai|verdadero)$/i;
const FALSE = /^(false|no|n|0(\.0)?|falsch|faux|falso)$/i;

export function isBlank(value: unknown): boolean {
  return value == null || (typeof value === "string" && !/\S/.test(value));
}

/**
 * A value as its author typed it. Where YAML would turn `007` into 7, this gives the text. It applies to the items of
 * lists but not inside mappings, since the numbers in an expected JSON answer or tool call must stay numbers. An
 * integer too long for a number is taken for an id, and becomes its digits.
 */
export function asSpelled(container: object, key: string | number): unknown {
  const value: unknown = Reflect.get(container, key);
  if (Array.isArray(value) && locate(value)) {
    const items = value.map((_, index) => asSpelled(value, index));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (typeof value === "bigint") return spelling(container, key);
  if (typeof value !== "number" && typeof value !== "boolean") return value;
  const typed = spelling(container, key);
  return typed === String(value) ? value : typed;
}

export function invalidValueError(field: string, value: unknown, hint: string): ProofmarkError {
  const shown = clip(toJson(value) ?? "a function", 60);
  return new ProofmarkError("invalid_row", `${field} cannot be ${shown}`, { hint });
}

export function toName(field: string, value: unknown): string {
  if (typeof value === "object" || typeof value === "function") throw invalidValueError(field, value, "Write text.");
  return asText(value).trim();
}

/** Makes a list of a value, without its blank items. Text is split, by default into lines. */
export function toList(value: unknown, separator = /[\r\n]/): unknown[] {
  const items = typeof value === "string" ? value.split(separator) : Array.isArray(value) ? value : [value];
  return items.some(isBlank) ? items.filter((item) => !isBlank(item)) : items;
}

export function toBoolean(field: string, value: unknown): boolean {
  const text = asText(value).trim();
  if (!TRUE.test(text) && !FALSE.test(text)) throw invalidValueError(field, value, "Write true or false.");
  return TRUE.test(text);
}

export function toCount(field: string, value: unknown): number {
  if (!/^\s*\d{1,9}(\.0+)?\s*$/.test(asText(value))) throw invalidValueError(field, value, "Write a whole number.");
  return Number(value);
}

/** How a list or a mapping starts. Round brackets count only before a quote, since prose has "(1)" and "(2, 3)". */
const STRUCTURE_START = /^\s*(?:[[{]|\(['"][^\n]*,|array\()/;

/**
 * Parses text that is a list or a mapping, as JSON or as Python prints it, which is how a table's cell holds one. Any
 * other value is returned as it is.
 */
export function parseCell(value: unknown): unknown {
  if (typeof value !== "string" || !STRUCTURE_START.test(value)) return value;
  const json = readJson(value, true);
  if (json) return json.value;
  const printed = readPythonLiteral(value);
  // Python prints a set of numbers as mathematics writes one, and a template's placeholder looks the same.
  const isSetOfOthers = Array.isArray(printed) && /^\s*\{\s*[^\s'"]/.test(value);
  return typeof printed === "object" && printed !== null && !isSetOfOthers ? printed : value;
}

/** Whether text that could be read as a list is more likely a citation, such as `[1]`. */
export function isCitation(text: string): boolean {
  return /^\s*\[\d{1,2}\]\s*$/.test(text);
}

export const UNQUOTED_LIST_HINT =
  "DuckDB, Spark and PostgreSQL leave a list's quotes out of CSV: export Parquet or JSON, or use to_json(column).";

const UNQUOTED_LIST = /^\s*(?:\[([^[\]]*)\]|\{([^{}]*)\})\s*$/;
/** An item is in quotes only where it needs them. */
const ITEM = /'(?:[^'\\]|\\.)*'(?=\s*(?:,|$))|"(?:[^"\\]|\\.)*"(?=\s*(?:,|$))|[^\s,;][^\r\n,;]*/gs;

/**
 * Like `parseCell`, for a cell of names, such as tags or ids. Names hold no brackets, so a list without quotes is one
 * too: `[a, b]` as people, DuckDB and Spark write it, or PostgreSQL's `{a,b}`.
 */
export function parseNames(value: unknown): unknown {
  const parsed = parseCell(value);
  const [, square, curly] = (typeof parsed === "string" && UNQUOTED_LIST.exec(parsed)) || [];
  // Braces around a colon are a mapping that could not be read.
  const listed = square ?? (curly?.includes(": ") ? undefined : curly);
  if (listed === undefined) return parsed;
  const items = (listed.match(ITEM) ?? []).map((item) => item.trim()).filter((item) => item !== "NULL");
  return items.map((item) => (/^['"]/.test(item) && readPythonLiteral(item)) || item);
}
