import { z } from "zod";
import { quote } from "../../core/util/text.ts";
import type { EvaluatorDeclaration } from "../define.ts";
import { isAscii } from "./fold.ts";
import { Haystack } from "./haystack.ts";
import { occurs, type SearchOptions } from "./occurs.ts";
import { hasWordsOf, pairsAcrossMarkup } from "./rule-out.ts";

/** The parameters that `contains` and `not_contains` share. */
export const searchParams = z.object({
  case_sensitive: z.boolean().default(false).describe("Tell capitals from small letters."),
  whole_words: z.boolean().optional().describe('Find only whole words: "cat" is then not found in "category".'),
  literal: z
    .boolean()
    .optional()
    .describe("A plain search for a substring, to which Markdown, line breaks and numbers are just characters."),
});

/** The phrases that a text holds and those that it lacks, quoted for a comment. */
type Search = (text: string) => { found: string[]; missing: string[] };

/** Searches a text as it is written, and then as a reader sees it. */
export function phraseSearch(phrases: string[], options: SearchOptions): Search {
  const foldAscii = (text: string): string | undefined =>
    !isAscii(text) ? undefined : options.case_sensitive ? text : text.toUpperCase();
  const sought = phrases.map((phrase) => ({ phrase, key: foldAscii(phrase), quoted: quote(phrase) }));
  return (text) => {
    const folded = foldAscii(text);
    const found: string[] = [];
    const missing: string[] = [];
    let haystack: Haystack | undefined;
    let splits: string[] | undefined;
    for (const { phrase, key, quoted } of sought) {
      // Rendering is slow, and most searches of ASCII text are decided without it.
      let has: boolean | undefined;
      if (folded !== undefined && key !== undefined) {
        if (occurs(folded, key, options)) has = true;
        else if (!hasWordsOf(folded, key)) {
          splits ??= pairsAcrossMarkup(folded);
          if (!splits.some((pair) => key.includes(pair))) has = false;
        }
      }
      if (has === undefined) {
        haystack ??= new Haystack(text, options);
        has = haystack.has(phrase);
      }
      (has ? found : missing).push(quoted);
    }
    return { found, missing };
  };
}

/** The `maskMarkers` of a check that searches for the phrases in its `value`, which it forbids unless negated. */
export function phraseMarkers(forbids: boolean): EvaluatorDeclaration["maskMarkers"] {
  return async ({ value = [], ...params }, { negated = false }) =>
    [value].flat().map((phrase) => {
      const search = phraseSearch([String(phrase)], { ...params, forbidden: forbids !== negated });
      return { isIn: (text) => search(text).found.length > 0, marker: `[${phrase}]` };
    });
}
