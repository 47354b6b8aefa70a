import {
  before,
  closingNumber,
  isInParentheses,
  isRejected,
  isUnasserted,
  linesWithDigits,
  MAX_TRIES,
  type StatedNumber,
  stated,
  WINDOW,
} from "./closing-number.ts";
import { afterRetraction, deniesAnswer, type Mark, marksIn } from "./marks.ts";
import { anyWord, pattern } from "./pattern.ts";
import { plainText } from "./plain-text.ts";
import type { Rational } from "./rational.ts";
import { SCALE_WORD } from "./scales.ts";
import { type Term, termsIn } from "./terms.ts";
import { type Locale, numbersIn } from "./written-number.ts";

const { raw } = String;

/** The number that a text gives as its answer: the last one that it marks, else the one that it closes with. */
export function statedNumber(text: string, decimalComma: boolean, question: string): StatedNumber | undefined {
  const locale = { text: text.slice(-WINDOW), decimalComma, question };
  const marks = marksIn(text).slice(-MAX_TRIES);
  for (const mark of marks.toReversed()) {
    const marked =
      mark.kind === "box" ? boxedNumber(wholeBox(mark, text), locale) : numberAfter(mark, locale, mark !== marks[0]);
    if (!marked) continue;
    return correctedNumber(text.slice(mark.end), locale) ?? { ...marked, isMarked: true };
  }
  return openingNumber(text, locale) ?? closingNumber(withoutChecks(text), locale) ?? spelledNumber(text, locale);
}

const GIVES_ANSWER =
  /^\W{0,6}\d[\d.,]*\W*$|(?:\b(?:is|are|be|it's|get|gives|es|est|sind|ist)|[=是为])\W{0,6}\d|(?:^|[.\n] ?)(?:so|therefore|thus|hence)\b/i;

/** The number that a change of mind ends with. "Actually, 3 of them were free" gives no new answer. */
function correctedNumber(text: string, locale: Locale): StatedNumber | undefined {
  const correction = afterRetraction(text);
  return correction !== undefined && GIVES_ANSWER.test(correction) ? closingNumber(correction, locale) : undefined;
}

const OPENS_ALONE = /^(?!\W*1\.\W)([*$€£-]{0,4}\d[\d,./]{0,30}?%?\**)(?:\.\** |\.?\**\s*\n)\s*\**\p{L}/u;
const OPENS_IN_BOLD = /^[^*.\n]{1,200}\*\*[^*\w\n]{0,3}\d[^*:\n]{0,30}\*\*(?!:)/;
/** A breakdown in bullets, with no calculation or total, and a year, add nothing to it. */
const DETAILS = /^[ \t]*[-*•] (?!.*(?:=|[Tt]otal|\*\*\W?\d)).*$|\bin (?:1[5-9]|20)\d\d\b/gm;

/** A text may open with its number, alone or in bold, and go on to explain it. */
function openingNumber(text: string, locale: Locale): StatedNumber | undefined {
  const opening = OPENS_ALONE.exec(text)?.[1] ?? boldOpening(text);
  return opening === undefined || afterRetraction(text) !== undefined ? undefined : closingNumber(opening, locale);
}

function boldOpening(text: string): string | undefined {
  const head = text.includes("**") ? OPENS_IN_BOLD.exec(text)?.[0] : undefined;
  if (head === undefined) return undefined;
  const end = text.slice(head.length).search(/[.!] |\n/) + head.length;
  return end < head.length || /\d/.test(text.slice(end).replace(DETAILS, "")) ? undefined : text.slice(0, end + 1);
}

const CHECK =
  /(?<=\n|\. )[#*_ ]{0,8}(?:(?:Quick |Double-)?[Cc]heck|Verification|Sources?|References?)\**:(?![\s\S]*\b(?:So|Therefore|Thus|Hence)\b)/;

/** A text without the check of its result, or the list of sources, that ends it. */
function withoutChecks(text: string): string {
  const from = Math.max(0, text.length - WINDOW);
  const end = text.slice(from);
  const at = end.includes(":") && /(?:ck|on|ces?)\**:/.test(end) ? end.search(CHECK) : -1;
  return at < 0 ? text : text.slice(0, from + at);
}

/** The last number in digits, whatever it is a part of. Benchmarks such as GSM8K are published with this rule. */
export function lastNumber(text: string, decimalComma: boolean): StatedNumber | undefined {
  const locale = { text: "", decimalComma };
  for (const line of linesWithDigits(text)) {
    const plain = plainText(line).text.replace(/(?<=[a-z])\^[23]\b|(?<=(?:\b|\d)[cdkm]?m)[23]\b/g, "");
    const last = numbersIn(plain, locale).at(-1);
    if (last) return stated(plain, last, locale);
  }
  return undefined;
}

/** The number of a text that holds exactly one, as "$1,450", "30 days" and "x = \frac12" do. */
export function onlyNumber(written: string): Rational | undefined {
  // A worked solution, as GSM8K and MATH give them, ends in a box.
  const box = marksIn(written).findLast(({ kind }) => kind === "box");
  if (box) return boxedNumber(box.content, { text: written, decimalComma: false }).value;
  if (written.length > WINDOW) return undefined;
  const { text } = plainText(written);
  // Chinese numerals are numerals, but an English word is more likely to come from the wrong column.
  const [term, ...others] = termsIn(text, { text, decimalComma: false }, !/[\da-z]/i.test(text));
  const isWhole = term && others.length === 0 && !term.isDate && !/^!/.test(text.slice(term.end));
  return isWhole ? term.read() : undefined;
}

/** What may follow a box and change its value. */
const BOX_SEQUEL = pattern(
  raw`^(?:(?:\\(?:sqrt|pi|times|cdot)|\^)[^$\n=]{0,20}?(?=\$|\\[)\]]|[.,]? [a-z]{2}|\.?$)|(?:\$|\\\))? ?${SCALE_WORD})`,
  "i",
);

/** A box with the sign before it, and the factor or scale word after it. */
function wholeBox({ content, start, end }: Mark, text: string): string {
  const sign = /(?:^|[$(=] ?)-\\$/.test(before(text, start)) ? "-" : "";
  const sequel = BOX_SEQUEL().exec(text.slice(end, end + 40))?.[0] ?? "";
  return sign + content + sequel.replace(/^(?:\$|\\\))/, "");
}

/** The parts of a formula that are words or commands: text, a unit after a space, an option's letter, an exponent. */
const NOT_A_VARIABLE =
  /\\(?:text|math|mbox|color)[a-z]* ?\{[^{}]*\}|\\[a-zA-Z]+|\(?\b[A-J]\)|\de[-+]?\d|(?<=[\s,;~/])(?:[a-zA-Z]{3,}|[mgshA-Z]\b)|(?:or|[ckm]m|[km]g|m[lL]|ft|in|lbs?|hr|oz|st|nd|rd|th)\b|[a-zA-Z]{4,}|^[a-z -]+$/g;

/** All of a box is the answer, so it must hold one number, or an equation that ends in one. */
function boxedNumber(content: string, around: Locale): StatedNumber {
  const unread = { written: content, value: undefined };
  if (content.length > WINDOW) return unread;
  const text = plainText(content).text.replace(/\s+/g, " ").trim().replace(/^- /, "-");
  const locale = { ...around, text, prose: around.text };
  const terms = termsIn(text, locale, !/\d/.test(text));
  const sides = terms.filter(({ start }, index) => index === 0 || !isInParentheses(text, start));
  const last = sides.at(-1);
  const gaps = sides.slice(1).map(({ start }, index) => text.slice(sides[index]?.end, start));
  if (!last || last.isDate || isRejected(text, last) || !gaps.every((gap) => /^[^,;]*[=≈]\W*$/.test(gap)))
    return unread;
  const lastSide = content.split(/=|≈|\\approx/).at(-1) as string;
  const isFormula = /[a-zA-Z|]|[\d)]!|- ?\(/.test(lastSide.replace(NOT_A_VARIABLE, ""));
  return isFormula ? unread : stated(text, last, locale);
}

/** What may stand between a mark and a number that follows it directly. */
const OPENING = pattern(
  raw`^[\s"'([>:=≈~$£¥€₹-]*(?:${anyWord(`about|approximately|around|roughly|exactly|just|simply|therefore|thus|indeed|still|
  then|etwa|ca\\.|environ|de|aproximadamente|примерно|USD|EUR|GBP|CHF|约|大约|約|百分之`)},? ?|[a-z] ?[=≈] ?|\(?[A-J][).] ){0,2}(?:[A-Z]{0,2}[$£¥€₹] ?)?$`,
);
/** What follows "the answer is" in a remark about the answer. */
const CONFIRMATION =
  /^\W*(?:indeed |also |therefore )?(?:correct|right|verified|confirmed|consistent|reasonable|valid|the same|rounded|given|expressed|based|in |an? )/i;
/** A heading after which an answer is explained or checked. */
const APPENDIX =
  /\n[\s#*_>(-]{0,12}(?:explanation|reasoning|check|verification|notes?|sources?|references?|why|here's (?:how|why))\b/i;

/** It is `undefined` for a remark about the answer, such as "the answer is correct". */
function numberAfter(mark: Mark, locale: Locale, followsAnswer: boolean): StatedNumber | undefined {
  const { kind, content } = mark;
  const { text } = plainText(content.slice(0, WINDOW));
  // On the mark's own line, a dash is a sign and no bullet.
  const line = text
    .replace(/^ *- (?=\d)/, "-")
    .replace(/^[\s:]+/, "")
    .split("\n", 1)[0] as string;
  const opensList = /^\s*\n\s*1[.)] /.test(text);
  const terms = opensList ? [] : termsIn(line, locale, true);
  const [first] = terms;
  const isCut = content.length > WINDOW && first?.end === line.length && text.endsWith(line);
  const leading = isCut ? undefined : leadingNumber(line, terms, locale);
  if (leading) return leading;

  // "No, she has 12" and "None (0)" go on to give a number.
  if (deniesAnswer(mark) && !/^no(?:ne)?\b(?! of| solution| answer)/i.test(line))
    return { written: line, value: undefined };
  const addsNothing = followsAnswer && (!first || isRejected(line, first)) && !deniesAnswer(mark);
  if (kind === "phrase" && (addsNothing || CONFIRMATION.test(line))) return undefined;
  // The mark introduces a sentence, or the whole working.
  const end = content.search(kind === "phrase" && first ? /(?<=\S)\n|[.!?] [A-Z]/ : APPENDIX);
  const body = end > 0 ? content.slice(0, end) : content;
  const closing = closingNumber(body, locale) ?? spelledNumber(line, locale) ?? closingNumber(content, locale);
  return closing ?? (line ? { written: line, value: undefined } : undefined);
}

/** The number that a line starts with, unless it only starts a calculation. A list of numbers has no value. */
function leadingNumber(line: string, [first, second]: Term[], locale: Locale): StatedNumber | undefined {
  if (!first || !OPENING().test(line.slice(0, first.start)) || isMereWord(line, first)) return undefined;
  if (line[first.end] === "?") return { written: line.slice(first.start, first.end + 1), value: undefined };
  if (!second) return stated(line, first, locale);
  const gap = line.slice(first.end, second.start);
  const isList = /^[,;， ] ?[$£€]?$|^(?:,|,? and) [a-z] ?= ?$/.test(gap);
  if (isList) return { written: line.slice(first.start, second.end), value: undefined };
  return /^[^.,;(]{0,20}[=≈]\W*$/.test(gap) ? undefined : stated(line, first, locale);
}

/** "One" and 一 are more often a pronoun, an article or a part of a word than a number. */
function isMereWord(text: string, { start, end }: Term): boolean {
  const [written, after] = [text.slice(start, end), text.slice(end)];
  const head = text.slice(0, start);
  if (!/^(?:one|[一十百千]|千万)$/i.test(written)) return /(?:第|星期|周)$/.test(head) && !/\d/.test(written);
  const endsClause = /^(?:[个個]|です)?\s*(?:[.。!,，]|$)/.test(after);
  return !endsClause || /\b(?:no|this|that|which|the|any) $|[之唯统統万同第]$/i.test(head);
}

/** In a longer text, a number in words is more likely to be a turn of phrase than the answer. */
const MAX_SPELLED_TEXT = 160;

/** Numbers in words count only where a short text has none in digits, and only if there is just one. */
function spelledNumber(written: string, locale: Locale): StatedNumber | undefined {
  if (written.length > MAX_SPELLED_TEXT) return undefined;
  const { text } = plainText(written);
  const [term, ...others] = termsIn(text, locale, true).filter((each) => !isMereWord(text, each));
  if (!term || others.length > 0 || isRejected(text, term) || isUnasserted(text, term)) return undefined;
  return stated(text, term, locale);
}
