import { lazyRegex } from "../../core/util/lazy-regex.ts";
import {
  type Fold,
  fold,
  foldsFor,
  isAscii,
  withoutGreekAccents,
  withoutTypography,
  withPlainNumbers,
} from "./fold.ts";
import { withoutAnyMarks, withoutMarkup } from "./markdown.ts";
import { occurs, type SearchOptions } from "./occurs.ts";
import { UNSPACED } from "./unspaced.ts";

const asWritten: Fold = (text) => text;

/** Also drops the joiners, and the vowel signs that Arabic and Hebrew may or may not write. */
const foldLoosely: Fold = (text) =>
  withoutGreekAccents(fold(text)).replace(/[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]|\u200c|\u200d/g, "");

/**
 * A text to search, with the forms of it that have been searched so far. Each form is the text under one Fold, and its
 * `readings` are that form with single spaces, with and without its Markdown.
 */
export class Haystack {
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
    if (this.isAscii && isAscii(phrase)) return this.hasUnder(case_sensitive ? asWritten : fold, phrase);
    const anyCase = forbidden ? [fold, foldLoosely] : foldsFor(this.text, phrase);
    const folds = !case_sensitive ? anyCase : literal ? [] : [withoutTypography];
    return [...folds, asWritten].some((each) => this.hasUnder(each, phrase));
  }

  private hasUnder(fold: Fold, phrase: string): boolean {
    const { options } = this;
    const foldedPhrase = options.case_sensitive ? phrase : fold(phrase);
    if (foldedPhrase === "") return false;
    let form = this.forms.find((each) => each.fold === fold);
    if (!form) {
      form = { fold, folded: fold(this.text) };
      this.forms.push(form);
    }
    if (occurs(form.folded, foldedPhrase, options)) return true;
    if (options.literal) return false;
    form.readings ??= readingsOf(form.folded, options.forbidden);
    const spacedPhrase = collapseInnerSpaces(foldedPhrase);
    return form.readings.some((reading) => occurs(reading, spacedPhrase, options));
  }
}

/** The phrase itself is never rendered, so that one with markup in it asks for that markup. */
function readingsOf(text: string, forbidden: boolean): string[] {
  const readings = [text, withoutMarkup(text)];
  if (forbidden) {
    const bare = withoutAnyMarks(text);
    readings.push(bare, bare.replace(hyphenInWord(), " "));
  }
  return [...new Set(readings)].map(collapseSpaces);
}

/** "A money-back offer" may well say "money back", and "a 30-day trial" "30 day". */
const hyphenInWord = lazyRegex(String.raw`-(?<=[\p{L}\p{N}]-)(?=\p{L})`, "gu");

const spaceByUnspaced = lazyRegex(` (?:(?=[${UNSPACED}])|(?<=[${UNSPACED}] ))`, "gu");

/** Makes each run of white space one space, or none beside a script that needs none, as in "30 天". */
function collapseSpaces(text: string): string {
  const spaced = text.replace(/\s{2,}|[^\S ]/g, " ");
  return isAscii(spaced) ? spaced : withPlainNumbers(spaced).replace(spaceByUnspaced(), "");
}

/** White space at the ends of a phrase is meant as it stands, as in "\n- ". */
function collapseInnerSpaces(phrase: string): string {
  const inner = phrase.trim();
  return phrase.replace(inner, () => collapseSpaces(inner));
}
