import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { lostInJson } from "../../core/util/json-value.ts";
import type { Grader, Outcome, Traits } from "../define.ts";

const phrase = z.string().regex(/\S/, "A blank would check nothing.");
export const phrases = z.union([phrase, z.array(phrase).min(1)]);

export const referenceParam = phrases
  .optional()
  .describe("The reference text, or a list of them. Defaults to the row's `expected`.");

/** The traits of a check whose `value` defaults to the row's `expected`. */
export function needsExpected({ value }: { value?: unknown }): Partial<Traits> {
  return { needs: value === undefined ? ["expected"] : [] };
}

/** Refuses an expected value that JSON cannot hold, such as a Set, which would be compared as `{}`. */
export function requireJsonValue(expected: unknown): void {
  const lost = typeof expected === "number" ? undefined : lostInJson(expected);
  if (!lost) return;
  const hint = "Write plain data, such as a list for a Set. Only a function of your own can read anything else.";
  throw new ProofmarkError("expected_unusable", `The expected value holds ${lost}, which is not JSON`, { hint });
}

/** `value`, else the row's `expected`, in the form that `prepare` gives it. A `value` is prepared only once. */
export function valueOrExpected<T>(value: unknown, prepare: (written: unknown) => T): (testCase: Case) => T {
  if (value === undefined) return ({ expected, expectedList }) => prepare(expectedList ?? expected);
  const prepared = prepare(value);
  return () => prepared;
}

/** One text or a list of texts, none of them blank. */
export function textsOf(written: unknown): string[] {
  const texts = Array.isArray(written) ? written.map(asText) : [asText(written)];
  if (texts.length > 0 && texts.every((text) => /\S/.test(text))) return texts;
  throw new ProofmarkError("expected_missing", 'The row\'s "expected" is blank, so there is nothing to compare with');
}

/** A grader that compares the text with its references: `value`, else the row's `expected`. */
export function againstReferences(value: unknown, compare: (text: string, references: string[]) => Outcome): Grader {
  const referencesOf = valueOrExpected(value, textsOf);
  return { check: referencesOf, grade: ({ text, testCase }) => compare(text, referencesOf(testCase)) };
}

/** The outcome against the reference that suits the text best. */
export function bestOf<Reference>(references: Reference[], compare: (reference: Reference) => Outcome): Outcome {
  return references.map(compare).reduce((best, next) => (next.value > best.value ? next : best));
}
