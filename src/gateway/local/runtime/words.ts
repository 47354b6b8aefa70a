import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { getOrCreate } from "../../../core/util/collections.ts";
import type { Tokenizer } from "./transformers.ts";

/** Scripts in which each character is a word, as token classifiers are trained on them. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
/** The marks of JSON and Markdown. Models are trained on prose, and miss the names that stand among these. */
const MARKUP = String.raw`["\\{}[\]*_#\x60]`;
const WORD = new RegExp(
  String.raw`(${MARKUP})|${UNSPACED}\p{M}?|(?:(?!${UNSPACED})[\p{L}\p{M}]){1,40}|\p{N}{1,40}|\S`,
  "gu",
);
const WHOLE_WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+|\S`, "gu");
const OTHER_SCRIPT = /[\p{L}--\p{sc=Latin}]/v;

/** A word's place in its text, and its tokens. */
export interface Word extends TextSpan {
  ids: number[];
}

/** The library's tokenizers give no offsets, so the text is split first and each word is tokenized by itself. */
export function wordsOf(text: string, tokenizer: Tokenizer): Word[] {
  const tokens = new Map<string, number[]>();
  const words: Word[] = [];
  for (const { 0: word, 1: markup, index } of text.matchAll(WORD)) {
    const ids = markup ? [] : getOrCreate(tokens, word, () => tokensOf(word.normalize("NFKC"), tokenizer));
    if (ids.length > 0) words.push({ start: index, end: index + word.length, ids });
  }
  return words;
}

/**
 * Token classifiers are trained on single sentences, and miss names that stand among several. A line counts as one too,
 * as in a signature. From a number on, lines stay together: a street or a town by itself looks like a person.
 */
export function sentencesOf(text: string, words: Word[]): Word[][] {
  const sentences: Word[][] = [];
  let hasNumber = false;
  for (const [index, word] of words.entries()) {
    const end = words[index - 1]?.end ?? 0;
    const [before, gap] = [text.slice(Math.max(0, end - 6), end), text.slice(end, word.start)];
    if (index === 0 || endsSentence(before, gap) || gap.split("\n").length > (hasNumber ? 2 : 1)) {
      sentences.push([]);
      hasNumber = false;
    }
    sentences.at(-1)?.push(word);
    hasNumber ||= /\d/.test(text.charAt(word.start));
  }
  return sentences;
}

/** The dot after a short word with a capital may be that of a title or an initial, and so ends nothing. */
function endsSentence(before: string, gap: string): boolean {
  if (/[。！？]$/.test(before)) return true;
  return /\s/.test(gap) && /[!?]$|(?<!(?:^|\P{L})\p{Lu}\p{Ll}{0,3})\.$/u.test(before);
}

/**
 * A model relies on capitals, and people type names without them or in nothing else. So such a word is read in the
 * spelling that the model knows best, which is the one with the fewest tokens: "john" as "John", but "bill" as it is.
 */
function tokensOf(word: string, tokenizer: Tokenizer): number[] {
  const lower = word.toLowerCase();
  const capitalized = lower.replace(/^./u, (first) => first.toUpperCase());
  const spellings =
    word === lower ? [word, capitalized] : /^\p{Lu}{2,}$/u.test(word) ? [lower, capitalized, word] : [word];
  return (
    spellings
      // Many tokenizers know the start of a word by the space before it.
      .map((spelling) => tokenizer.encode(` ${spelling}`, { add_special_tokens: false }))
      .filter((ids, index) => index === 0 || !ids.includes(tokenizer.unk_token_id ?? -1))
      .reduce((best, ids) => (ids.length < best.length ? ids : best))
  );
}

/**
 * The words that the model cannot read: those for which the tokenizer gives its unknown token, as it also does for a
 * word that is too long, and those that it can only spell.
 */
export function unknownWords(text: string, tokenizer: Tokenizer): string[] {
  const hasUnknown = (part: string): boolean => tokenizer.encode(part).includes(tokenizer.unk_token_id ?? -1);
  if (!OTHER_SCRIPT.test(text) && !hasUnknown(text)) return [];
  return (text.match(WHOLE_WORD) ?? []).filter((word) => hasUnknown(word) || isSpelledOut(word, tokenizer));
}

/**
 * An English WordPiece vocabulary has the letters of other alphabets and none of their words, so all texts in one look
 * alike to its model. Other tokenizers may also take a language that their model knows letter by letter.
 */
function isSpelledOut(word: string, tokenizer: Tokenizer): boolean {
  if (!OTHER_SCRIPT.test(word)) return false;
  const letters = word.normalize("NFD").match(/[\p{L}\p{Mc}]/gu)?.length ?? 0;
  const tokens = tokenizer.tokenize(word);
  return letters >= 3 && tokens.length >= letters * 0.75 && tokens.some((token) => token.startsWith("##"));
}
