import { z } from "zod";
import { quote } from "../../core/util/text.ts";
import type { EvaluatorDeclaration } from "../define.ts";
import { isAscii } from "./fold.ts";
import { Haystack } from "./haystack.ts";
import { occurs, type SearchOptions } from "./occurs.ts";
import { letterPairsSplitByMarkup, mayHoldWordsOf } from "./rule-out.ts";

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

/** Searches a text as it is written, and then as a reader sees it, with its Markdown rendered. */
export function phraseSearch(phrases: string[], options: SearchOptions): Search {
  const skipsFolding = options.case_sensitive || !phrases.some((phrase) => /[a-z]/i.test(phrase));
  // Folding makes texts that differ only in case equal. This quick form gives `undefined` for a text beyond ASCII.
  const foldAscii = (text: string): string | undefined =>
    !isAscii(text) ? undefined : skipsFolding ? text : text.toUpperCase();
  const sought = phrases.map((phrase) => ({
    forms: (options.literal ? [phrase] : formsOf(phrase)).map((form) => ({ form, foldedForm: foldAscii(form) })),
    quoted: quote(phrase),
  }));
  return (text) => {
    const foldedText = foldAscii(text);
    const found: string[] = [];
    const missing: string[] = [];
    let haystack: Haystack | undefined;
    let splitPairs: string[] | undefined;
    for (const { forms, quoted } of sought) {
      let isFound = false;
      for (const { form, foldedForm } of forms) {
        // A Haystack renders the Markdown, which is slow. Most searches of ASCII text are decided without one.
        if (foldedText !== undefined && foldedForm !== undefined) {
          isFound = occurs(foldedText, foldedForm, options);
          if (isFound) break;
          if (!mayHoldWordsOf(foldedText, foldedForm)) {
            splitPairs ??= letterPairsSplitByMarkup(foldedText);
            if (!splitPairs.some((pair) => foldedForm.includes(pair))) continue;
          }
        }
        haystack ??= new Haystack(text, options);
        isFound = haystack.has(form);
        if (isFound) break;
      }
      (isFound ? found : missing).push(quoted);
    }
    return { found, missing };
  };
}

/** The phrase, and the other ways in which a writer may type its numbers: 1000 or 1,000, and 5% or 5 %. */
function formsOf(phrase: string): string[] {
  if (!/\d(?:,?\d{3}| ?%)/.test(phrase)) return [phrase];
  const regrouped = phrase.replace(/(?<![\w.,#/-])[1-9](?:\d{3,20}|\d{0,2}(?:,\d{3}){1,6})(?![\w/-]|,\d)/g, (number) =>
    number.includes(",") ? number.replaceAll(",", "") : number.replace(/\B(?=(?:\d{3})+$)/g, ","),
  );
  const respaced = phrase.replace(/(?<=\d) ?%/g, (sign) => (sign === "%" ? " %" : "%"));
  return [...new Set([phrase, regrouped, respaced])];
}

/** The `maskMarkers` of a check that searches for the phrases in its `value`, which it forbids unless negated. */
export function phraseMarkers(forbids: boolean): EvaluatorDeclaration["maskMarkers"] {
  return async ({ value = [], ...params }, { negated = false }) =>
    [value].flat().map((phrase) => {
      const search = phraseSearch([String(phrase)], { ...params, forbidden: forbids !== negated });
      return { isIn: (text) => search(text).found.length > 0, marker: `[${phrase}]` };
    });
}
