import type { Finding } from "./finding.ts";
import { inPlainForm, plainForm } from "./plain-form.ts";

// Often only the words around a value show that it is a password or a phone number. Once it has been found, it must
// also be masked where it is repeated without them.

/** The type of each value that has been found, by its plain form. */
export type FoundValues = Map<string, string>;

/** The search for repeats reads the text once for each value, so their number is limited. */
const MAX_VALUES = 500;
/** A shorter value turns up by chance. */
const MIN_LENGTH = 4;

/** Adds the findings' values. An e-mail address needs no entry, since it is found wherever it stands. */
export function remember(values: FoundValues, findings: Finding[], text: string): FoundValues {
  for (const { type, start, end } of findings) {
    if (type === "email") continue;
    if (values.size >= MAX_VALUES) break;
    const value = plainForm(text.slice(start, end)).text;
    // A mark at the end may be the password's or its sentence's.
    for (const form of [value, value.replace(/[!?]$/, "")]) {
      if (form.length >= MIN_LENGTH && !values.has(form)) values.set(form, type);
    }
  }
  return values;
}

/** Finds the values wherever they are not a part of a longer word or number. */
export function findRepeats(values: FoundValues, written: string): Finding[] {
  if (values.size === 0) return [];
  return inPlainForm((text) => {
    const repeats: Finding[] = [];
    for (const [value, type] of values) {
      for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length)) {
        const end = start + value.length;
        if (!/[A-Za-z\d]/.test(text.charAt(start - 1) + text.charAt(end))) repeats.push({ type, start, end });
      }
    }
    return repeats;
  }, written);
}
