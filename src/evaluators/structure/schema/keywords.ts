import type { Ajv, CodeKeywordDefinition, FuncKeywordDefinition, ValidateFunction } from "ajv";
import { z } from "zod";
import { hashOf } from "../../../core/util/hash.ts";
import { isRounded } from "../../../core/util/long-integers.ts";
import { showJson } from "../json-answer.ts";
import { jsonEquals } from "../json-diff.ts";

type Keyword = FuncKeywordDefinition & { keyword: string };
type Numeric = number | bigint;
type DataContext = NonNullable<Parameters<ValidateFunction>[1]>;

const BOUNDS: [keyword: string, sign: string, holds: (value: Numeric, bound: Numeric) => boolean][] = [
  ["maximum", "<=", (value, bound) => value <= bound],
  ["minimum", ">=", (value, bound) => value >= bound],
  ["exclusiveMaximum", "<", (value, bound) => value < bound],
  ["exclusiveMinimum", ">", (value, bound) => value > bound],
];

/**
 * Keywords that replace Ajv's own, which round long integers, take quadratic time (uniqueItems), find 19.99 no
 * multiple of 0.01, refuse an empty enum, and throw on an object with a key named "valueOf".
 */
export const KEYWORDS: Keyword[] = [
  exactKeyword("const", jsonEquals, (schema) => `must be ${showJson(schema)}`),
  {
    ...exactKeyword(
      "enum",
      (allowed: unknown[], value) => allowed.some((each) => jsonEquals(each, value)),
      (allowed) => `must be one of ${showJson(allowed)}`,
    ),
    schemaType: "array",
  },
  {
    ...exactKeyword(
      "uniqueItems",
      (unique: boolean, items: unknown[]) => !unique || new Set(items.map(identityOf)).size === items.length,
      () => "must not have duplicate items",
    ),
    type: "array",
    schemaType: "boolean",
  },
  numericKeyword("multipleOf", "a multiple of", isMultiple),
  ...BOUNDS.map((bound) => numericKeyword(...bound)),
];

/** Maps each list or object that was copied with rounded integers for Ajv to its original. */
const originals = new WeakMap<object, object>();

/** Ajv takes no bigint for a number, so it gets a rounded copy, and our keywords look the original up. */
export function validateExactly(validate: ValidateFunction, value: unknown): boolean {
  const holder = hasBigint(value) ? (rounded([value]) as unknown[]) : [value];
  return validate(holder[0], { parentData: holder, parentDataProperty: 0 } as never);
}

function hasBigint(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "bigint";
  for (const key in value) if (hasBigint((value as Record<string, unknown>)[key])) return true;
  return false;
}

function rounded(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  const parts = Object.values(value);
  const copies = parts.map(rounded);
  if (copies.every((copy, index) => copy === parts[index])) return value;
  const copy = Array.isArray(value)
    ? copies
    : Object.fromEntries(Object.keys(value).map((key, at) => [key, copies[at]]));
  originals.set(copy, value);
  return copy;
}

function original(value: unknown, context?: DataContext): unknown {
  if (!isRounded(value)) return originals.get(value as object) ?? value;
  const parent = context && originals.get(context.parentData);
  return parent ? Reflect.get(parent, context.parentDataProperty) : value;
}

function exactKeyword<Schema, Value>(
  keyword: string,
  holds: (schema: Schema, value: Value) => boolean,
  message: (schema: Schema) => string,
): Keyword {
  return {
    keyword,
    errors: false,
    validate: (schema: Schema, value: unknown, _parent?: unknown, context?: DataContext) =>
      holds(schema, original(value, context) as Value),
    error: { message: ({ schema }) => message(schema) },
  };
}

function numericKeyword(keyword: string, phrase: string, holds: (value: Numeric, bound: Numeric) => boolean): Keyword {
  const message = (bound: unknown): string => {
    if (typeof bound === "number" || typeof bound === "bigint") return `must be ${phrase} ${bound}`;
    throw new Error(`${keyword} must be a number`);
  };
  return { ...exactKeyword(keyword, (bound: Numeric, value: Numeric) => holds(value, bound), message), type: "number" };
}

function identityOf(item: unknown): unknown {
  if (typeof item === "string") return `"${item}`;
  return typeof item === "object" ? hashOf(item) : item;
}

/** In decimal arithmetic, on the shortest digits that spell each number. */
function isMultiple(value: Numeric, step: Numeric): boolean {
  if (!Number.isFinite(Number(value)) || !(step > 0)) return false;
  const [a, b] = [decimal(value), decimal(step)];
  const unit = Math.min(a.power, b.power);
  return (a.digits * 10n ** BigInt(a.power - unit)) % (b.digits * 10n ** BigInt(b.power - unit)) === 0n;
}

function decimal(value: Numeric): { digits: bigint; power: number } {
  if (typeof value === "bigint") return { digits: value, power: 0 };
  const [mantissa = "", exponent] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), power: Number(exponent) - fraction.length };
}

/**
 * Where branches decide how many items were evaluated, Ajv compares the length with `true` (all) or `undefined`
 * (none).
 */
export async function fixUnevaluatedItems(ajv: Ajv): Promise<void> {
  const { _, Name } = await import("ajv/dist/2020.js");
  const original = ajv.getKeyword("unevaluatedItems") as CodeKeywordDefinition;
  ajv.removeKeyword("unevaluatedItems").addKeyword({
    ...original,
    code(context) {
      const { it, gen } = context;
      if (it.items instanceof Name) {
        it.items = gen.const("items", _`${it.items} === true ? Infinity : ${it.items} || 0`);
      }
      original.code(context);
    },
  });
}

export function stringFormats(): Record<string, (text: string) => boolean> {
  const formats = {
    date: z.iso.date(),
    "date-time": z.iso.datetime({ offset: true }),
    duration: z.iso.duration(),
    email: z.email(),
    hostname: z.hostname(),
    ipv4: z.ipv4(),
    ipv6: z.ipv6(),
    uri: z.url(),
    uuid: z.guid(),
  };
  return Object.fromEntries(
    Object.entries(formats).map(([name, format]) => [name, (text: string) => format.safeParse(text).success]),
  );
}
