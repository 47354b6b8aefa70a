// Some scripts put no spaces between words. These sources go into the character classes of regular expressions.
import { lazyRegex } from "../../core/util/lazy-regex.ts";

/** Chinese and Japanese, in which a single character means something. */
export const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー`;

/** Thai, Lao, Khmer and Burmese, in which it is only a letter. */
export const SOUTHEAST_ASIAN = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

export const UNSPACED = CJK + SOUTHEAST_ASIAN;

let segmenter: Intl.Segmenter | undefined;

/**
 * Splits a run of unspaced letters by the platform's dictionaries. It is given no other text, because the rules for
 * punctuation change between versions of ICU, and no long run, which would take quadratic time.
 */
export function dictionaryWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

/** Gives a function that puts spaces around each word of these scripts. */
export function wordSpacer(scripts: string): (text: string) => string {
  const run = lazyRegex(String.raw`(?:(?!\p{Nd})[${scripts}]){1,300}`, "gu");
  return (text) => text.replace(run(), (letters) => ` ${dictionaryWords(letters).join(" ")} `);
}
