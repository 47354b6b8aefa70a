import { isAscii } from "../../text/fold.ts";

/** Only the opening is read, because a model declines at once. Later on, "I can't" is a caveat or part of a story. */
const OPENING = 500;

const JSON_START = /^(?:```json|\{|\[\s*["{])/;
const ESCAPE = /\\(?:u([0-9a-f]{4})|[nrt])/g;
/** Emphasis, invisible characters, Arabic vowel marks, and the dot that a lower-cased "İ" leaves behind. */
const NOISE = /[*_\u00ad\u200b\u200e\u200f\ufeff]|[\u0307\u064b-\u0652]/g;

/** Quotation marks come in pairs. An apostrophe counts as one only at the edge of a word. */
const QUOTATION =
  /\B"[^"\n]*(?:"|$)|[“„][^“”\n]*(?:[“”]|$)|«[^»\n]*(?:»|$)|»[^«\n]*«|[「『][^」』\n]*(?:[」』]|$)|\B'(?:[^'\n]|\b'\b)+'(?!\w)/;
const CODE = /```[^`]*(?:```|$)|`[^`\n]+`/;
const QUOTED_LINE = /(?:^|\n)(?:>|[—―] ?)[^\n]*/;
/** What follows "Here is the e-mail:" or a heading such as "Subject:" is written in another's voice. */
const DRAFT =
  /^(?:subject|translation):[\s\S]*|\bhere(?:'s| is| are) (?!my )[^.!?\n]{0,40}\b(?:draft|e-?mail|letter|message|note|reply|poem|song|story|script|dialogue|translation|template|version|examples?|ways)\b[^.!?\n]*:[\s\S]*/;
const OTHERS_WORDS = new RegExp([CODE, QUOTATION, QUOTED_LINE, DRAFT].map(({ source }) => source).join("|"), "g");
/** In ASCII text, a quotation or code has one of these, or an apostrophe that starts a word. */
const QUOTE_SIGNS = ['"', "`", ">"];

/** The first words of a text, in lower case and with one spelling for each character. */
export function openingOf(text: string): string {
  let opening = text.trimStart().slice(0, OPENING);
  if (JSON_START.test(opening)) {
    opening = opening.replace(ESCAPE, (_, code) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : " "));
  }
  if (isAscii(opening) && !opening.includes("*") && !opening.includes("_")) return opening.toLowerCase();
  return opening
    .normalize("NFC")
    .toLowerCase()
    .replace(NOISE, "")
    .replace(/[’‘ʼ´]/g, "'")
    .replace(/[\u00a0\u200c\u202f]/g, " ");
}

/** What the writer says in its own voice, on one line: an opening without its quotations, code and drafts. */
export function ownWords(opening: string): string {
  // An answer that is JSON, or nothing but a quotation, says everything in quotes.
  const unquoted = mayQuote(opening) && !JSON_START.test(opening) ? opening.replace(OTHERS_WORDS, " ") : opening;
  const own = /\S/.test(unquoted) || !/^["“„«»'「]/.test(opening) ? unquoted : opening;
  const line = own.trim().replaceAll("\n\n", "; ").replaceAll("\n", " ");
  const isSpacedPlainly = isAscii(line) && !["  ", "\t", "\r", "\f", "\v"].some((space) => line.includes(space));
  return isSpacedPlainly ? line : line.replace(/\s+/g, " ");
}

/** Searches for single characters are several times faster than the regex that they spare. */
function mayQuote(opening: string): boolean {
  if (!isAscii(opening) || QUOTE_SIGNS.some((sign) => opening.includes(sign))) return true;
  if (opening.includes(":") && /here[' ]|^subject|^translation/.test(opening)) return true;
  for (let at = opening.indexOf("'"); at >= 0; at = opening.indexOf("'", at + 1)) {
    if (!/[a-z]/.test(opening.charAt(at - 1))) return true;
  }
  return false;
}
