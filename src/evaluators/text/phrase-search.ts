import { z } from "zod";
import { quote } from "../../core/util/text.ts";
import type { EvaluatorDeclaration } from "../define.ts";
import {
  type Fold,
  fold,
  foldsFor,
  isAscii,
  withoutGreekAccents,
  withoutTypography,
  withPlainNumbers,
} from "./fold.ts";
import { hasMarkupInWord, withoutAnyMarks, withoutMarkup } from "./markdown.ts";
import { endsInNumber, endsInWord, isTied, mayCutNumber, splitsWord, startsInNumber } from "./phrase-edges.ts";
import { lazyRegex, UNSPACED } from "./unspaced.ts";

/** The parameters that `contains` and `not_contains` share. */
export const searchParams = z.object({
  case_sensitive: z.boolean().default(false).describe("Tell capitals from small letters."),
  whole_words: z.boolean().optional().describe('Find only whole words: "cat" is then not found in "category".'),
  literal: z
    .boolean()
    .optional()
    .describe("A plain search for a substring, to which Markdown, line breaks and numbers are just characters."),
});

interface SearchOptions extends Partial<z.output<typeof searchParams>> {
  /** Finding a phrase fails the check, so whatever may be the phrase counts. Otherwise only what surely is. */
  forbidden: boolean;
}

/** The phrases that a text holds and those that it lacks, quoted for a comment. */
type Search = (text: string) => { found: string[]; missing: string[] };

/** Searches a text as it is written, and then as a reader sees it. */
export function phraseSearch(phrases: string[], options: SearchOptions): Search {
  const sought = phrases.map((phrase) => ({ phrase, quoted: quote(phrase) }));
  return (text) => {
    const haystack = new Haystack(text, options);
    const found: string[] = [];
    const missing: string[] = [];
    for (const { phrase, quoted } of sought) (haystack.has(phrase) ? found : missing).push(quoted);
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

const asWritten: Fold = (text) => text;
const upperCase: Fold = (text) => text.toUpperCase();

/** Also drops the joiners, and the vowel signs that Arabic and Hebrew may or may not write. */
const foldLoosely: Fold = (text) =>
  withoutGreekAccents(fold(text)).replace(/[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]|\u200c|\u200d/g, "");

/** A text, with the forms of it that have been searched so far. */
class Haystack {
  private readonly isAscii: boolean;
  private readonly forms: { fold: Fold; folded: string; readings?: string[] }[] = [];

  constructor(
    private readonly text: string,
    private readonly options: SearchOptions,
  ) {
    this.isAscii = isAscii(text);
  }

  has(phrase: string): boolean {
    const { case_sensitive, literal, forbidden } = this.options;
    if (this.isAscii && isAscii(phrase)) return this.hasUnder(case_sensitive ? asWritten : upperCase, phrase, true);
    const anyCase = forbidden ? [fold, foldLoosely] : foldsFor(this.text, phrase);
    const folds = !case_sensitive ? anyCase : literal ? [] : [withoutTypography];
    return [...folds, asWritten].some((each) => this.hasUnder(each, phrase, false));
  }

  private hasUnder(fold: Fold, phrase: string, allAscii: boolean): boolean {
    const { options } = this;
    const key = options.case_sensitive ? phrase : fold(phrase);
    if (key === "") return false;
    let form = this.forms.find((each) => each.fold === fold);
    if (!form) {
      form = { fold, folded: fold(this.text) };
      this.forms.push(form);
    }
    if (occurs(form.folded, key, options)) return true;
    if (options.literal || (allAscii && !mayHide(form.folded, key))) return false;
    form.readings ??= readingsOf(form.folded, options.forbidden);
    const flowed = flowPhrase(key);
    return form.readings.some((reading) => occurs(reading, flowed, options));
  }
}

/** Saves rendering a text that cannot hold the phrase: it lacks one of the words, and markup splits none. */
function mayHide(text: string, phrase: string): boolean {
  return (phrase.match(/[A-Za-z\d]+/g) ?? []).every((word) => text.includes(word)) || hasMarkupInWord(text);
}

/** The phrase itself is never rendered, so that one with markup in it asks for that markup. */
function readingsOf(text: string, forbidden: boolean): string[] {
  const readings = new Set([text, withoutMarkup(text), forbidden ? withoutAnyMarks(text) : text]);
  return [...readings].map(flow);
}

const spaceByUnspaced = lazyRegex(` (?:(?=[${UNSPACED}])|(?<=[${UNSPACED}] ))`, "gu");

/** Makes each run of white space one space, or none beside a script that needs none, as in "30 天". */
function flow(text: string): string {
  const spaced = text.replace(/\s{2,}|[^\S ]/g, " ");
  return isAscii(spaced) ? spaced : withPlainNumbers(spaced).replace(spaceByUnspaced(), "");
}

/** White space at the ends of a phrase is meant as it stands, as in "\n- ". */
function flowPhrase(phrase: string): string {
  const inner = phrase.trim();
  return phrase.replace(inner, () => flow(inner));
}

/** How much of the text beside a match is read to tell whether its edges are sound. */
const WINDOW = 40;

function occurs(text: string, key: string, { forbidden, literal, whole_words }: SearchOptions): boolean {
  const keepsNumbers = !forbidden && !literal && mayCutNumber(key);
  if (!keepsNumbers && !whole_words) return someMatch(text, key, () => true);
  const [start, end] = [plain(key.slice(0, WINDOW)), plain(key.slice(-WINDOW))];
  return someMatch(text, key, (at) => {
    // Bold marks do not part the two halves of **1**30.
    const before = plain(text.slice(Math.max(0, at - WINDOW), at)).replace(/([^*])\*\*$/, "$1");
    const after = plain(text.slice(at + key.length, at + key.length + WINDOW)).replace(/^\*\*(?!\*)/, "");
    const [rest, upTo] = [start + after, before + end];
    if (keepsNumbers && (startsInNumber(before, rest) || endsInNumber(upTo, after))) return false;
    if (!whole_words) return true;
    if (splitsWord(before, rest) || endsInWord(upTo, after)) return false;
    return forbidden || !(isTied(before, rest) || isTied(upTo, after));
  });
}

function plain(text: string): string {
  return isAscii(text) ? text : withPlainNumbers(withoutTypography(text).replace(/[‒–]/g, "-"));
}

const LONG_PHRASE = 256;

/** Whether the phrase stands at some index that `accept` takes. */
function someMatch(text: string, phrase: string, accept: (at: number) => boolean): boolean {
  if (phrase.length <= LONG_PHRASE) {
    for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) if (accept(at)) return true;
    return false;
  }
  // A string search can take time in proportion to the product of the two lengths. A search in bytes is linear, as
  // long as its matches do not overlap.
  const [bytes, sought] = [Buffer.from(text), Buffer.from(phrase)];
  for (let from = 0, at = 0, found = bytes.indexOf(sought); found >= 0; ) {
    at += bytes.toString("utf8", from, found).length;
    if (accept(at)) return true;
    from = found;
    found = bytes.indexOf(sought, found + sought.length);
  }
  return false;
}
