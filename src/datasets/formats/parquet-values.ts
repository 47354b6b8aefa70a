// Parquet has more types than JSON. Each becomes the value that its author would have written in a row.
import type { SchemaElement, SchemaTree } from "hyparquet";
import { ProofmarkError } from "../../core/errors.ts";
import { normalizeColumnName } from "../columns.ts";

type Read = (value: unknown) => unknown;

/**
 * A struct has the fields of every row, with nulls where a row gave none. In these columns a null never means anything
 * else, so it is dropped.
 */
const SETTINGS = [
  "evaluators",
  "turns",
  "user",
  "vars",
  "toolresults",
  "output",
  "context",
  "messages",
  "tools",
  "functions",
];
const PER_SECOND = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 };

/** Gives the function that turns a column's decoded values into JSON values. Call it before the column is decoded. */
export function columnReader(column: SchemaTree): Read {
  const { name } = column.element;
  const dropsNulls = SETTINGS.includes(normalizeColumnName(name));
  const [leaf, another] = leavesOf(column);
  const readTyped = leaf && !another ? typedReader(leaf) : undefined;
  const read: Read = (value) => {
    if (typeof value === "string") return value;
    if (value == null || Number.isNaN(value)) return null;
    if (Array.isArray(value)) return value.map(read);
    if (Object.getPrototypeOf(value) === Object.prototype) {
      const fields = Object.entries(value).map(([key, part]) => [key, read(part)]);
      return Object.fromEntries(dropsNulls ? fields.filter(([, part]) => part !== null) : fields);
    }
    if (readTyped) return readTyped(value);
    if (value instanceof Date) return dateText(value);
    if (value instanceof Uint8Array) return bytesText(value, name);
    if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array, read);
    return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
  };
  return read;
}

function leavesOf({ element, children }: SchemaTree): SchemaElement[] {
  return children.length === 0 ? [element] : children.flatMap(leavesOf);
}

/** Reads the types that the decoded value alone does not tell. */
function typedReader(element: SchemaElement): Read | undefined {
  const { type, converted_type: converted, logical_type: logical, scale = 0 } = element;
  if (type === "FLOAT") return (value) => shortestFloat(value as number);
  if (logical?.type === "TIME") return (value) => timeText(Number(value) / PER_SECOND[logical.unit]);
  if (logical?.type === "TIMESTAMP" && logical.isAdjustedToUTC) return (value) => (value as Date).toISOString();
  if (converted !== "DECIMAL") return undefined;
  // The library would round a decimal to a number, so it is left to give us the stored integer.
  element.converted_type = undefined;
  return (value) => decimalText(value as Uint8Array | bigint | number, scale);
}

/** A 32-bit 0.1 widens to 0.10000000149011612. This finds the fewest digits that give the same float. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}

function decimalText(stored: Uint8Array | bigint | number, scale: number): string {
  const units =
    typeof stored === "object"
      ? BigInt.asIntN(8 * stored.length, BigInt(`0x0${Buffer.from(stored).toString("hex")}`))
      : BigInt(stored);
  const digits = String(units < 0 ? -units : units).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${units < 0 ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
}

/** A date or a time without a zone, as pandas writes it to CSV. */
function dateText(date: Date): string {
  return date
    .toISOString()
    .replace(/(?:T00:00:00)?\.000Z$|Z$/, "")
    .replace("T", " ");
}

function timeText(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(11, -1).replace(".000", "");
}

/** Older writers store text as bytes. Any other bytes, such as an image's, could not be sent to the subject. */
function bytesText(bytes: Uint8Array, column: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const hint = "Drop the column. Save images and PDFs as files, and list their paths in a files column.";
    throw new ProofmarkError("invalid_row", `The column "${column}" holds binary data`, { hint });
  }
}
