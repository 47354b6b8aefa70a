import { messageOf } from "../errors.ts";
import { type CodeBlock, codeBlocks } from "./code-blocks.ts";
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

/**
 * As `readJson`, but prose and other code may surround the fence, as they often do in an answer. An answer with two
 * blocks of JSON has none, since nothing tells which is meant.
 */
export function findJson(text: string, strict = false): Json | undefined {
  const whole = readJson(text, strict);
  if (whole || strict) return whole;
  const [block, other] = jsonBlocks(text);
  return block?.closed && !other ? readJson(block.code, true) : undefined;
}

/** The code blocks that are meant as JSON: an only block, else those labelled so, else those with no label that look it. */
function jsonBlocks(text: string): CodeBlock[] {
  const blocks = codeBlocks(text);
  if (blocks.length < 2) return blocks;
  const labelled = blocks.filter(({ language }) => /^json[c5]?$/.test(language));
  if (labelled.length > 0) return labelled;
  return blocks.filter(({ language, code }) => language === "" && /^\s*[[{]/.test(code));
}

/** Why `findJson` found nothing in a text. */
export function whyNotJson(text: string, strict = false): string {
  if (strict && findJson(text)) return "the JSON is inside a code fence, which strict does not allow";
  const blocks = strict ? [] : jsonBlocks(text);
  if (blocks.length > 1) return `is not JSON: it has ${blocks.length} blocks of JSON, not one`;
  if (blocks[0]?.closed === false) return "is not JSON: its code fence is never closed";
  const source = blocks[0]?.code ?? text;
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
