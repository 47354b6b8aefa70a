import { lazyRegex } from "../../core/util/lazy-regex.ts";
import { isAscii, lowerCase, withoutTypography, withPlainNumbers } from "./fold.ts";
import { CJK, SOUTHEAST_ASIAN, wordSpacer } from "./unspaced.ts";

const cjkCharacter = lazyRegex(`[${CJK}]`, "gu");
const spaceSoutheastAsian = wordSpacer(SOUTHEAST_ASIAN);

/**
 * Puts spaces around the units by which unspaced text is compared. Chinese and Japanese go by character, as is usual:
 * a dictionary would find nothing shared between 北京 and 北京市.
 */
export function spaceOut(text: string): string {
  return spaceSoutheastAsian(text).replace(cjkCharacter(), " $& ");
}

/** The pattern of a token, from the classes of the characters that words are made of and that are tokens alone. */
function tokenPattern(letter: string, symbol: string, currency: string): string {
  const rest = String.raw`[${letter}]+(?:[-.,:/^](?<=\d.)(?:(?<=\^)-)?\d[${letter}]*)*`;
  const word = `${rest}(?:[+#]{1,2}(?![${letter}]))?`;
  const sign = String.raw`[-.](?<![${letter}.%)-].)(?:(?<=-)${currency}?\.?)?(?=\d)`;
  return String.raw`${word}|${sign}${rest}|[<>]=?(?= ?[-.]?${currency}?\d)|[%${symbol}]`;
}

const ASCII_TOKEN = new RegExp(tokenPattern("a-z0-9", "$", "\\$"), "g");
const anyToken = lazyRegex(tokenPattern(String.raw`\p{L}\p{M}\p{N}`, String.raw`\p{Sc}\p{So}≤≥≠±√∞‰`, "\\p{Sc}"), "gu");

const GROUPED_NUMBER = /(?<![\d.,])[1-9]\d{0,2}(?:,\d{2,3}){0,8},\d{3}(?!,?\d)/g;

/** Text in lower case, with its numbers in one form and spaces between its words, ready for `tokensOf`. */
export function plainText(text: string): string {
  const plain = isAscii(text) ? text.toLowerCase() : plainUnicode(text);
  return /,\d/.test(plain) ? plain.replace(GROUPED_NUMBER, (number) => number.replaceAll(",", "")) : plain;
}

function plainUnicode(text: string): string {
  // The dictionaries know Thai as it is typed, and not with the vowel that NFKC takes apart.
  const plain = withoutTypography(spaceSoutheastAsian(text.replaceAll("，", "、")));
  const lower = lowerCase(withPlainNumbers(plain)).replaceAll("ß", "ss").replaceAll("٪", "%");
  return lower.replace(/\u200c|\u200d/g, "").replace(cjkCharacter(), " $& ");
}

/**
 * The words of a `plainText`, in any script. Punctuation does not count, unless it changes the meaning: a number keeps
 * its sign and its separators, C++ is not C, and a currency sign, a comparison or an emoji is a token.
 */
export function tokensOf(plain: string): string[] {
  return plain.match(isAscii(plain) ? ASCII_TOKEN : anyToken()) ?? [];
}
