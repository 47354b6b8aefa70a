import { decodeHTMLStrict } from "entities/decode";
import type { TextSpan } from "../../core/sandbox/regex.ts";
import { isAscii } from "../text/fold.ts";
import { type Finder, type Finding, lastStartingBy, matchesOf, merged } from "./finding.ts";

// The finders know only plain characters. This module rewrites a text into those, and leads each finding back to
// the place where it was written, which is the place to mask.

/** A rewritten text, with the way back to the text as it was written. */
export interface Reading {
  text: string;
  toWritten(span: TextSpan): TextSpan;
}

type Replacement = string | ((found: string) => string);

/** JSON's common escapes, with the backslashes of each JSON around it. They are many, so they get no callback. */
const QUOTE = /\\{1,7}"/g;
const LINE_BREAK = /\\{1,4}n/g;

/** The other escapes of JSON, and those of Markdown and HTML. An escaped `|` stays, since it does not end a table's cell. */
const ESCAPE =
  /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|\\(?!\\{0,6}")|[bfrt!#-/:-@[\]-`{}~])|&(?:#\d{1,7};?|#[xX][\da-fA-F]{1,6};?|[A-Za-z]{2,24};)/g;
const CONTROLS: Record<string, string> = { b: "\b", f: "\f", r: "\r", t: "\t" };

/** One character of UTF-8. */
const PERCENT_ENCODED =
  /%(?:[0-7][\da-f]|[cd][\da-f]%[\da-f]{2}|e[\da-f](?:%[\da-f]{2}){2}|f[0-4](?:%[\da-f]{2}){3})/gi;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}+|\u20e3/gu;
/** A Japanese keyboard gives this sign for the key with the hyphen. */
const LONG_VOWEL_AS_DASH = /[ーｰ](?<=\d.)(?=\d)/g;
/** A form sends each space of a phone number as a plus. */
const PLUS_AS_SPACE = /\+(?<==\+\d[\d+]{0,20}\+)(?=\d)/g;

/** Digits, spaces and dashes of any script, and the small, full-width and mathematical forms of ASCII. */
const VARIANT = /[[\p{Nd}\p{Zs}\p{Pd}\u2212\u066b\u066c\ufe50-\ufe6b\uff01-\uff5e\u{1d400}-\u{1d6a3}]--\p{ASCII}]/gv;
/** A long dash parts clauses, and so does not join the groups of a number. */
const SIGNS: Record<string, string> = { "\u2212": "-", "\u066b": ".", "\u066c": ",", "\u2014": "\u2014" };

const TAG =
  /<(?:\/t[dh]>\s{0,80}|\/?t(?:r|able|head|body)\b[^<>]{0,200}>\s{0,80}|\/?(?:t[dh]|b|i|u|em|strong|span|code|kbd|pre|p|li|w?br)(?: [^<>]{0,200})?\/?>)/gi;
/** Bold that covers only a part of a number or of an address. */
const INNER_BOLD = /\*\*(?:(?<=\d..)(?=[ -]\d)|(?<=\d[ -]..)(?=\d)|(?<=@..)(?=\w)|(?=@)(?<=\*\*[\w.+-]{1,64}..))/g;
const SPELLED_SIGN = / ?[[(](?:at|dot)[\])] ?/gi;

const MARKUP: { isIn(text: string): boolean; regex: RegExp; replacement: Replacement }[] = [
  { isIn: (text) => text.includes("<") && /<[/A-Za-z]/.test(text), regex: TAG, replacement: layoutOf },
  { isIn: (text) => text.includes("*") && /\*\*[ -]?[\d@]|@\*/.test(text), regex: INNER_BOLD, replacement: "" },
  {
    isIn: (text) => (text.includes("(") || text.includes("[")) && /[[(](?:at|dot|AT|DOT)[\])]/.test(text),
    regex: SPELLED_SIGN,
    replacement: (sign) => (/at/i.test(sign) ? "@" : "."),
  },
];

/** How often one encoding may be nested in another, as in a URL inside a URL inside JSON. */
const NESTING = 3;

/** Runs a finder on the plain form of a text. Its findings have the offsets of the text as it was written. */
export function inPlainForm(find: Finder, written: string): Finding[] {
  if (isPlain(written)) return find(written);
  const literal = unescaped(asWritten(written));
  const decoded = fullyDecoded(literal);
  const findIn = ({ text, toWritten }: Reading): Finding[] =>
    find(text).map((finding) => ({ ...finding, ...toWritten(finding) }));
  if (decoded.text === literal.text) return findIn(literal);
  // Decoding can also hide a value: "%20" may be a part of a password, and an invisible space may part two words.
  const byType = Map.groupBy(findIn(decoded).concat(findIn(literal)), ({ type }) => type);
  return [...byType.values()].flatMap(merged);
}

/** A text without its escapes, invisible characters and typographic forms. */
export function plainForm(written: string): Reading {
  return isPlain(written) ? asWritten(written) : fullyDecoded(unescaped(asWritten(written)));
}

/** A plain form keeps its escaped quotes, which are many and seldom matter. This reads them as quotes too. */
export function withPlainQuotes(text: string): Reading {
  return rewritten(asWritten(text), QUOTE, '"');
}

/** Most text is plain as it is. A search for one character is much quicker than a regex, so those come first. */
function isPlain(text: string): boolean {
  return isAscii(text) && !hasEscape(text) && !hasPercentEncoding(text) && !MARKUP.some(({ isIn }) => isIn(text));
}

function hasEscape(text: string): boolean {
  return (text.includes("\\") && /\\[^"\\]/.test(text)) || (text.includes("&") && /&[#A-Za-z]/.test(text));
}

function hasPercentEncoding(text: string): boolean {
  return text.includes("%") && /%[\dA-Fa-f]{2}/.test(text);
}

function asWritten(text: string): Reading {
  return { text, toWritten: (span) => span };
}

function unescaped(written: Reading): Reading {
  let reading = written;
  if (reading.text.includes("\\")) reading = rewritten(reading, LINE_BREAK, "\n");
  if (hasEscape(reading.text)) reading = rewritten(reading, ESCAPE, decodeEscape);
  return !isAscii(reading.text) ? rewritten(reading, VARIANT, plainCharacter) : reading;
}

function fullyDecoded(literal: Reading): Reading {
  let reading = literal;
  for (let depth = 0; depth < NESTING && (hasEscape(reading.text) || hasPercentEncoding(reading.text)); depth++) {
    const outer = reading;
    reading = unescaped(hasPercentEncoding(outer.text) ? rewritten(outer, PERCENT_ENCODED, decodePercent) : outer);
    if (reading === outer) break;
  }
  const { text } = reading;
  if (!isAscii(text)) reading = rewritten(rewritten(reading, INVISIBLE, ""), LONG_VOWEL_AS_DASH, "-");
  if (text.includes("=+")) reading = rewritten(reading, PLUS_AS_SPACE, " ");
  for (const { isIn, regex, replacement } of MARKUP) {
    if (isIn(reading.text)) reading = rewritten(reading, regex, replacement);
  }
  return reading;
}

/** Replaces each match. The way back is worked out only on demand, since most texts have no finding. */
function rewritten(source: Reading, regex: RegExp, replacement: Replacement): Reading {
  const isFixed = typeof replacement === "string";
  const text = isFixed ? source.text.replace(regex, replacement) : source.text.replace(regex, replacement);
  if (text === source.text) return source;
  let edits: (TextSpan & { source: TextSpan })[] | undefined;
  const sourceOf = (position: number): TextSpan => {
    let shift = 0;
    edits ??= matchesOf(regex, source.text).map(({ 0: found, index }) => {
      const start = index + shift;
      const { length } = isFixed ? replacement : replacement(found);
      shift += length - found.length;
      return { start, end: start + length, source: { start: index, end: index + found.length } };
    });
    const edit = lastStartingBy(edits, position);
    if (edit && position < edit.end) return edit.source;
    const start = edit ? edit.source.end + position - edit.end : position;
    return { start, end: start + 1 };
  };
  return {
    text,
    toWritten: ({ start, end }) => source.toWritten({ start: sourceOf(start).start, end: sourceOf(end - 1).end }),
  };
}

function decodeEscape(escaped: string): string {
  if (escaped[0] === "&") return decodeHTMLStrict(escaped.replace(/;?$/, ";"));
  if (escaped.length > 2) return String.fromCharCode(Number.parseInt(escaped.slice(2), 16));
  return CONTROLS[escaped.charAt(1)] ?? escaped.charAt(1);
}

function decodePercent(encoded: string): string {
  return Buffer.from(encoded.replaceAll("%", ""), "hex").toString();
}

function plainCharacter(character: string): string {
  if (character in SIGNS) return SIGNS[character] as string;
  if (/\p{Zs}/u.test(character)) return " ";
  if (/\p{Pd}/u.test(character)) return "-";
  if (!/\p{Nd}/u.test(character)) return character.normalize("NFKC");
  // Unicode keeps the digits of each script in a row, from zero to nine.
  const code = character.codePointAt(0) as number;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** What an HTML tag is in plain text. A table becomes one with bars between its cells. */
function layoutOf(tag: string): string {
  if (/^<\/t[dh]/i.test(tag)) return " | ";
  if (/^<(?:tr|br|p|li|pre)\b/i.test(tag)) return "\n";
  return /^<\/?(?:code|kbd)/i.test(tag) ? "`" : "";
}
