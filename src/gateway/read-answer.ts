import type { z } from "zod";
import { isRecord } from "../core/config/validate.ts";
import { hashOf } from "../core/util/hash.ts";
import { readJson } from "../core/util/json.ts";
import { toJson } from "../core/util/long-integers.ts";
import { redact } from "../core/util/redact.ts";
import { clip } from "../core/util/text.ts";

/** `json` is the answer before the schema's transforms, and is what the cache keeps. */
export type Reading<Answer> = { answer: Answer; json: unknown } | { problem: string };

type Fields = Record<string, unknown>;

/** Each start can cost a pass over the text. */
const MAX_OBJECTS = 200;
const OBJECT_START = /\{\s*"/g;
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_BRACE = new RegExp(`${STRING}|[{}]`, "gs");
const STRING_OR_KEY = new RegExp(String.raw`${STRING}(\s*:)?`, "gs");

const SEVERAL = { problem: "it held more than one answer" };

/**
 * The one answer in a model's reply, bare or with prose around it. A second one, valid or not, makes the reply
 * unreadable, and so does an answer that the model only quotes from the `prompt`.
 */
export function readAnswer<Answer>(reply: string, schema: z.ZodType<Answer>, prompt: string): Reading<Answer> {
  let problem: string | undefined;
  for (const { start, source, value } of objectsIn(reply)) {
    const isQuoted = isQuotedFrom(prompt, value, readJson(reply) !== undefined);
    const reading = validate(value, schema);
    if ("problem" in reading) {
      problem ??= reading.problem;
      continue;
    }
    const around = reply.slice(0, start) + reply.slice(start + source.length);
    if (repeatsKey(source) || givesAnswer(around, value)) return SEVERAL;
    return isQuoted ? { problem: "its only JSON object was quoted from the request" } : reading;
  }
  return { problem: problem ?? "it held no JSON object" };
}

/** The JSON objects of a text, in order. One inside another counts only where the outer one holds nothing else. */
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

/** A reply that `isBare` may be the same as an object in the prompt by chance, but not with the same reasoning. */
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

/** Whether a text gives one of an answer's keys a value again: any in an object, even a broken one, or another in prose. */
function givesAnswer(text: string, answer: Fields): boolean {
  const given = text.matchAll(/(["']?)\b(\w{1,40})["'*]*\s*[:=][\s*]*(?=["']?(\d+(?:\.\d+)?|[\p{L}_]+|[[{-]))/gu);
  return given.some(([, quote, written = "", value = ""]) => {
    const key = written.toLowerCase();
    const isFormat = /^(?:string|number|integer|boolean)$/.test(value);
    if (isFormat || key === "reasoning" || !Object.hasOwn(answer, key)) return false;
    return quote !== "" || (typeof answer[key] !== "object" && fold(String(answer[key])) !== fold(value));
  });
}

function validate<Answer>(json: Record<string, unknown>, schema: z.ZodType<Answer>): Reading<Answer> {
  let parsed = schema.safeParse(json);
  if (!parsed.success) {
    for (const issue of parsed.error.issues) respell(json, issue);
    parsed = schema.safeParse(json);
  }
  if (parsed.success) return { answer: parsed.data, json };
  const [issue] = parsed.error.issues;
  return { problem: clip(redact([issue?.path.join("."), issue?.message].filter(Boolean).join(": ")), 200) };
}

/** Corrects a value that is written in another way but leaves no doubt: a quoted number, or a label in another case. */
function respell(json: object, issue: z.core.$ZodIssue): void {
  const key = issue.path.at(-1);
  const holder = Object(issue.path.slice(0, -1).reduce((outer, step) => Object(outer)[step], json));
  if (key === undefined || typeof holder[key] !== "string") return;
  const written = fold(holder[key]);
  if (issue.code === "invalid_value") {
    const labels = issue.values.filter((label) => fold(String(label)) === written);
    if (labels.length === 1) holder[key] = labels[0];
  } else if (issue.code === "invalid_type" && issue.expected === "number" && /^-?\d+(\.\d+)?$/.test(written)) {
    holder[key] = Number(written);
  } else if (issue.code === "invalid_type" && issue.expected === "boolean" && /^(true|false)$/.test(written)) {
    holder[key] = written === "true";
  }
}

function fold(text: string): string {
  return text.trim().normalize("NFC").toLowerCase();
}
