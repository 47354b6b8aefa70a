import { z } from "zod";
import { quote } from "../../core/util/text.ts";
import type { EvaluatorDeclaration } from "../define.ts";
import { fold } from "./fold.ts";

export const caseSensitiveParam = z.boolean().default(false).describe("Compare character for character.");

/** The phrases that a text holds and those that it lacks, quoted for a comment. */
type Search = (text: string) => { found: string[]; missing: string[] };

export function phraseSearch(phrases: string[], caseSensitive: boolean): Search {
  const sought = phrases.map((phrase) => ({ key: caseSensitive ? phrase : fold(phrase), quoted: quote(phrase) }));
  return (text) => {
    const haystack = caseSensitive ? text : fold(text);
    const found: string[] = [];
    const missing: string[] = [];
    for (const { key, quoted } of sought) (includes(haystack, key) ? found : missing).push(quoted);
    return { found, missing };
  };
}

/**
 * A string search can take time in proportion to the product of the two lengths. A search in bytes is linear, but
 * needs a copy.
 */
function includes(text: string, phrase: string): boolean {
  return phrase.length <= 256 ? text.includes(phrase) : Buffer.from(text).includes(phrase);
}

/** The `maskMarkers` of a check that searches for the phrases in its `value`. */
export const phraseMarkers: EvaluatorDeclaration["maskMarkers"] = async ({ value = [], case_sensitive }) =>
  [value].flat().map((phrase) => {
    const search = phraseSearch([String(phrase)], case_sensitive === true);
    return { isIn: (text) => search(text).found.length > 0, marker: `[${phrase}]` };
  });
