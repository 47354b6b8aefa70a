import { messageOf } from "../errors.ts";
import { parseExactly } from "./long-integers.ts";
import { clip, quote } from "./text.ts";

type Json = { value: unknown };

/** Rules out prose without the cost of an exception. */
const JSON_START = /^\s*(?:[[{"\d-]|true|false|null)/;

/**
 * Parses a text that is all JSON, or returns `undefined`. Unless `strict` is set, the JSON may be inside one Markdown
 * code fence.
 */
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

/** The text from the first fence to the last, so that an answer with two fenced blocks does not count as JSON. */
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
