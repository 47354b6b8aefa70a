import { messageOf, ProofmarkError } from "../errors.ts";
import { limitUntrusted } from "../sandbox/time-limit.ts";
import { valueAt } from "./collections.ts";
import { mapScalars, parseExactly } from "./long-integers.ts";
import { clip, quote } from "./text.ts";

type Json = { value: unknown };

/** Rules out prose without the cost of an exception. */
const JSON_START = /^\s*(?:[[{"\d-]|true|false|null)/;

/** The JSON value that is the whole text, bare or (unless `strict`) inside one Markdown code fence. */
export function readJson(text: string, strict = false): Json | undefined {
  const source = strict ? text : unfence(text);
  try {
    return JSON_START.test(source) ? { value: parseExactly(source) } : undefined;
  } catch {
    return undefined;
  }
}

function unfence(text: string): string {
  const trimmed = text.trim();
  const [opening, fence = ""] = /^(`{3,9}|~{3,9})(?: ?[a-z][\w-]*)?/i.exec(trimmed) ?? [];
  return opening && trimmed.endsWith(fence) ? trimmed.slice(opening.length, -fence.length) : trimmed;
}

/** As `readJson`, but prose may surround the fence, as it often does in an answer. */
export function findJson(text: string, strict = false): Json | undefined {
  return readJson(text, strict) ?? (strict ? undefined : readJson(fencedPart(text)));
}

/** From the first fence to the last, so that an answer with two fenced blocks is not JSON. */
function fencedPart(text: string): string {
  const fence = /```|~~~/.exec(text);
  return fence ? text.slice(fence.index, text.lastIndexOf(fence[0]) + 3) : "";
}

/** Why `findJson` found nothing in a text. */
export function whyNotJson(text: string, strict = false): string {
  const fenced = fencedPart(text);
  if (strict && readJson(fenced)) return "the JSON is inside a code fence, which strict does not allow";
  const source = fenced && !strict && !JSON_START.test(text) ? unfence(fenced) : text;
  try {
    if (JSON_START.test(source)) JSON.parse(source);
  } catch (error) {
    return `is not JSON: ${describeJsonError(error)}`;
  }
  return `is not JSON: ${quote(text, 40)}`;
}

/** What `JSON.parse` found wrong. Node.js also quotes the text around the fault, which could show part of a secret. */
export function describeJsonError(error: unknown): string {
  const message = messageOf(error).replace(
    /^JSON Parse error: |, (?:\.\.\.)?".*is not valid JSON$| \(line \d+ column \d+\)$/s,
    "",
  );
  return clip(message, 100);
}

/** An RFC 9535 JSONPath as a function from a JSON value to its matches. */
export async function compileJsonPath(path: string, trusted = true): Promise<(value: unknown) => unknown[]> {
  const plain = compilePlainPath(path);
  if (plain) return plain;
  if (/\?.*[=<>]\s*-?\d{16}/.test(path)) {
    const hint = "Select all the values, and compare them with the check's value.";
    throw new ProofmarkError("invalid_value", "A JSONPath filter cannot compare an integer of 16 digits or more", {
      hint,
    });
  }
  if (!trusted && /\b(?:match|search)\(/.test(path)) {
    const hint = "Use matches_regex with a target.";
    throw new ProofmarkError("not_allowed", "This Definition may not call match() or search() in a JSONPath", { hint });
  }
  const [{ query, exec }, limited] = await Promise.all([
    import("jsonpath-rfc9535"),
    limitUntrusted("A JSONPath", trusted),
  ]);
  try {
    limited(() => query(null, path));
  } catch (error) {
    const reason = `${quote(path)} is not a JSONPath: ${messageOf(error).replace(/^Expected .* but (.*) found/s, "$1 is out of place")}`;
    const hint = "Write it like $.order.items[0].name, and a name with a dash or a space like $['order-id'].";
    throw new ProofmarkError("invalid_value", reason, { hint });
  }
  if (!path.includes("?")) return (value) => limited(() => query(value as never, path));
  // A filter cannot compare a bigint, so it runs on plain numbers, and its matches are then looked up in the value.
  return (value) => {
    const rounded = mapScalars(value, (each) => (typeof each === "bigint" ? Number(each) : each));
    const found: unknown[] = [];
    limited(() => exec(rounded as never, path, (_, steps) => found.push(steps.reduce(stepInto, value))));
    return found;
  };
}

/**
 * Follows one step of a match's path. The library escapes names as JSON does, except that it escapes single quotes and
 * not double ones.
 */
function stepInto(container: unknown, step: string | number): unknown {
  const name = String(step).replaceAll("\\'", "'").replaceAll('"', '\\"');
  return valueAt(container, JSON.parse(`"${name}"`));
}

const PLAIN_STEP = /\.([A-Za-z_]\w*)|\['([^'\\\p{Cc}]*)'\]|\[(0|[1-9]\d{0,8})\]/guy;

/** Most paths have only names and indices, and need no library. Returns `undefined` for any other path. */
export function compilePlainPath(path: string): ((value: unknown) => unknown[]) | undefined {
  const matches = [...path.slice(1).matchAll(PLAIN_STEP)];
  if (path !== `$${matches.map(([step]) => step).join("")}`) return undefined;
  const steps = matches.map(([, name, quoted, index]) => ({ key: name ?? quoted ?? Number(index), isIndex: !!index }));
  return (root) => {
    let value = root;
    for (const { key, isIndex } of steps) {
      if (typeof value !== "object" || value === null) return [];
      if (Array.isArray(value) !== isIndex || !Object.hasOwn(value, key)) return [];
      value = Reflect.get(value, key);
    }
    return [value];
  };
}
