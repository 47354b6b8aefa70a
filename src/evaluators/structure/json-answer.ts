import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { findJson, whyNotJson } from "../../core/util/json.ts";
import { isRounded } from "../../core/util/long-integers.ts";
import { clip } from "../../core/util/text.ts";
import type { Outcome } from "../define.ts";
import { requireJsonValue } from "../text/reference.ts";

export const strictParam = z.boolean().default(false).describe("Accept only bare JSON, not JSON in a code fence.");

/** Grades the JSON in a text. Where there is none, the check fails even when negated. */
export function gradeJson(text: string, strict: boolean, grade: (answer: unknown) => Outcome): Outcome {
  const json = findJson(text, strict);
  return json ? grade(json.value) : { value: false, inapplicable: true, comment: whyNotJson(text, strict) };
}

/** Refuses a value written in code that would not be compared as its author meant it. */
export function requireExact<Value>(expected: Value): Value {
  requireJsonValue(expected);
  requireUnrounded(expected);
  return expected;
}

/** JavaScript has rounded a long integer that was written as a number to one of its neighbours. */
function requireUnrounded(expected: unknown): void {
  if (typeof expected === "object") {
    for (const part of Object.values(expected ?? {})) requireUnrounded(part);
  } else if (isRounded(expected) && Number(expected.toPrecision(15)) !== expected) {
    const hint = "Write it as a bigint, such as 9007199254740993n, or write the expected JSON as text.";
    throw new ProofmarkError("expected_unusable", `${expected} is too large to have been read exactly`, { hint });
  }
}

/** A JSON value for a comment. Only its first levels are written out, however deep it goes. */
export function showJson(value: unknown, depth = 3): string {
  if (typeof value === "string") return JSON.stringify(clip(value, 60));
  if (typeof value !== "object" || value === null) return String(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const entries = Array.isArray(value) ? value.slice(0, 30).entries() : Object.entries(value).slice(0, 30);
  const parts = [...entries].map(([key, each]) => {
    const shown = depth === 0 ? "…" : showJson(each, depth - 1);
    return typeof key === "string" ? `${showJson(key)}:${shown}` : shown;
  });
  return `${open}${clip(parts.join(","), 60)}${close}`;
}
