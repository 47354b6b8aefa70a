import type { z } from "zod";
import { isRecord } from "../core/config/validate.ts";
import { type Fields, valueAt } from "../core/util/collections.ts";
import { hashOf } from "../core/util/hash.ts";
import { readJson } from "../core/util/json.ts";
import { toJson } from "../core/util/long-integers.ts";
import { redact } from "../core/util/redact.ts";
import { clip } from "../core/util/text.ts";

/** `json` is the answer before the schema's transforms, and is what the cache keeps. */
export type ParsedAnswer<Answer> = { answer: Answer; json: unknown } | { problem: string };

/** Trying each possible start of an object can cost a pass over the text, so their number is limited. */
const MAX_OBJECTS = 200;
const OBJECT_START = /\{\s*"/g;
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_BRACE = new RegExp(`${STRING}|[{}]`, "gs");
const STRING_OR_KEY = new RegExp(String.raw`${STRING}(\s*:)?`, "gs");

const SEVERAL_ANSWERS = { problem: "it held more than one answer" };

/**
 * Finds the one JSON answer in a model's reply, with or without prose around it. The reply is unusable if it holds a
 * second answer, valid or not, or if its answer is only quoted from the `prompt`.
 */
export function readAnswer<Answer>(reply: string, schema: z.ZodType<Answer>, prompt: string): ParsedAnswer<Answer> {
  let problem: string | undefined;
  for (const { start, source, value } of objectsIn(reply)) {
    const isQuoted = isQuotedFrom(prompt, value, readJson(reply) !== undefined);
    const reading = validate(value, schema);
    if ("problem" in reading) {
      problem ??= reading.problem;
      continue;
    }
    const around = reply.slice(0, start) + reply.slice(start + source.length);
    if (repeatsKey(source) || holdsAnotherAnswer(around, value)) return SEVERAL_ANSWERS;
    return isQuoted ? { problem: "its only JSON object was quoted from the request" } : reading;
  }
  return { problem: problem ?? "it held no JSON object" };
}

/**
 * The JSON objects in a text, in order. Unless `nested` is set, an inner object counts only if the outer one has no
 * other key.
 */
function* objectsIn(text: string, nested = false): Generator<{ start: number; source: string; value: Fields }> {
  let end = 0;
  for (const { index: start } of text.matchAll(OBJECT_START).take(MAX_OBJECTS)) {
    if (start < end) continue;
    const source = upToClosingBrace(text.slice(start));
    const value = readJson(source, true)?.value;
    if (!isRecord(value)) continue;
    if (!nested && Object.keys(value).length > 1) end = start + source.length;
    yield { start, source, value };
  }
}

/**
 * Whether the prompt holds this same object. A reply that is nothing but JSON (`isBare`) may match by chance, so it
 * counts as quoted only if its reasoning matches too.
 */
function isQuotedFrom(prompt: string, value: Fields, isBare: boolean): boolean {
  if (isBare && !value.reasoning) return false;
  const own = hashOf(value);
  const plain = [prompt, prompt.replaceAll('\\"', '"')];
  return plain.some((text) => objectsIn(text, true).some((found) => hashOf(found.value) === own));
}

function upToClosingBrace(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return "";
}

/** `JSON.parse` would silently keep the last of two scores. */
function repeatsKey(source: string): boolean {
  const countKeys = (json: string): number => [...json.matchAll(STRING_OR_KEY)].filter(([, colon]) => colon).length;
  return countKeys(source) > countKeys(toJson(readJson(source, true)?.value));
}

/**
 * Whether the text around an answer gives a second one: one of the answer's keys in quotes with any value, or in prose
 * with a different value.
 */
function holdsAnotherAnswer(text: string, answer: Fields): boolean {
  const given = text.matchAll(/(["']?)\b(\w{1,40})["'*]*\s*[:=][\s*]*(?=["']?(\d+(?:\.\d+)?|[\p{L}_]+|[[{-]))/gu);
  return given.some(([, quote, written = "", value = ""]) => {
    const key = written.toLowerCase();
    const isFormat = /^(?:string|number|integer|boolean)$/.test(value);
    if (isFormat || key === "reasoning" || !Object.hasOwn(answer, key)) return false;
    return quote !== "" || (typeof answer[key] !== "object" && normalize(String(answer[key])) !== normalize(value));
  });
}

function validate<Answer>(json: Record<string, unknown>, schema: z.ZodType<Answer>): ParsedAnswer<Answer> {
  let parsed = schema.safeParse(json);
  if (!parsed.success) {
    for (const issue of parsed.error.issues) coerce(json, issue);
    parsed = schema.safeParse(json);
  }
  if (parsed.success) return { answer: parsed.data, json };
  const [issue] = parsed.error.issues;
  return { problem: clip(redact([issue?.path.join("."), issue?.message].filter(Boolean).join(": ")), 200) };
}

/** Corrects a value whose meaning is beyond doubt: a number or boolean in quotes, or a label in another case. */
function coerce(json: object, issue: z.core.$ZodIssue): void {
  const key = issue.path.at(-1);
  const holder = valueAt(json, ...issue.path.slice(0, -1));
  const value = valueAt(json, ...issue.path);
  if (key === undefined || typeof holder !== "object" || holder === null || typeof value !== "string") return;
  const written = normalize(value);
  if (issue.code === "invalid_value") {
    const labels = issue.values.filter((label) => normalize(String(label)) === written);
    if (labels.length === 1) Reflect.set(holder, key, labels[0]);
  } else if (issue.code === "invalid_type" && issue.expected === "number" && /^-?\d+(\.\d+)?$/.test(written)) {
    Reflect.set(holder, key, Number(written));
  } else if (issue.code === "invalid_type" && issue.expected === "boolean" && /^(true|false)$/.test(written)) {
    Reflect.set(holder, key, written === "true");
  }
}

function normalize(text: string): string {
  return text.trim().normalize("NFC").toLowerCase();
}
