import { ProofmarkError } from "../../../core/errors.ts";
import type { TextSpan } from "../../../core/sandbox/regex.ts";
import type { Tokenizer } from "./transformers.ts";

/**
 * A word as token classifiers are trained on them: a Chinese or Japanese character, a run of letters, one of digits,
 * or any other sign. A soft hyphen or a zero-width character does not end a word. JSON's escaped line breaks are
 * matched in order to be left out.
 */
const WORD =
  /(\\[nrt])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\p{M}?|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{Cf}]){1,40}|\p{N}{1,40}|\S/gu;

/** A word's place in its text, and its tokens. */
export interface Word extends TextSpan {
  ids: number[];
}

/** The library's tokenizers give no offsets, so the text is split first and each word is tokenized by itself. */
export function wordsOf(text: string, tokenizer: Tokenizer): Word[] {
  const words: Word[] = [];
  for (const { 0: word, 1: lineBreak, index } of text.matchAll(WORD)) {
    if (lineBreak) continue;
    // Many tokenizers know the start of a word by the space before it.
    const ids = tokenizer.encode(` ${word.replace(/\p{Cf}/gu, "").normalize("NFKC")}`, { add_special_tokens: false });
    if (ids.length > 0) words.push({ start: index, end: index + word.length, ids });
  }
  return words;
}

/**
 * Throws if the model has no tokens for most of the characters that `meaningful` matches. It would see all such texts
 * as the same, and find nothing in any of them.
 */
export function requireReadable(
  model: string,
  text: string,
  tokenizer: Tokenizer,
  ids: number[],
  meaningful: RegExp,
): void {
  const unknown = tokenizer.unk_token_id;
  if (unknown === undefined || !ids.includes(unknown)) return;
  const count = (part: string): number => part.match(meaningful)?.length ?? 0;
  const unread = wordsOf(text, tokenizer)
    .filter((word) => word.ids.includes(unknown))
    .reduce((sum, { start, end }) => sum + count(text.slice(start, end)), 0);
  if (unread > count(text) / 2)
    throw new ProofmarkError("text_unreadable", `${model} has no tokens for most of the text`);
}
