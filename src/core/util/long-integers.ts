// A 64-bit id does not survive as a JavaScript number. Users' JSON is therefore read with `parseExactly`, which makes
// such an integer a bigint, and written with `toJson`, which writes a bigint as its digits.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

export function isRounded(value: unknown): value is number {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

/** The exact integer in `digits` if `value` is a rounded form of it, and otherwise `value`. */
export function exactInteger(value: unknown, digits = ""): unknown {
  return isRounded(value) && /^[-+]?\d+(?:\.0+)?$/.test(digits) ? BigInt(digits.replace(/\..*/, "")) : value;
}

/** Written out, this is found five times faster on Node.js than with a count. */
const SIXTEEN_DIGITS = new RegExp("\\d".repeat(16));

function mayHoldLongInteger(json: string): boolean {
  return SIXTEEN_DIGITS.test(json) && /(?:^|[:,[])\s*-?\d{16}/.test(json);
}

/** `JSON.parse`, without rounding integers. */
export function parseExactly(json: string): unknown {
  if (!mayHoldLongInteger(json)) return JSON.parse(json);
  return JSON.parse(json, (_key, value, context?: { source?: string }) => exactInteger(value, context?.source));
}

type Replacer = (key: string, value: unknown) => unknown;

/** `JSON.stringify` for a value that may hold a bigint. */
export function toJson(value: unknown, indent?: number, replacer?: Replacer): string {
  try {
    return JSON.stringify(value, replacer, indent);
  } catch {
    // Bigints are rare, and looking for them makes writing several times slower, so that is only the second attempt.
    const withDigits: Replacer = (key, part) => {
      const replaced = replacer ? replacer(key, part) : part;
      return typeof replaced === "bigint" ? JSON.rawJSON(String(replaced)) : replaced;
    };
    return JSON.stringify(value, withDigits, indent);
  }
}

/** A copy of a JSON value, with `change` applied to each scalar in it. */
export function mapScalars(value: unknown, change: (scalar: unknown) => unknown): unknown {
  if (typeof value !== "object" || value === null) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, mapScalars(part, change)]));
}
