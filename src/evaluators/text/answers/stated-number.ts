import { afterRetraction, type Mark, marksIn } from "./marks.ts";
import { anyWord, pattern } from "./pattern.ts";
import { isBoldAt, type PlainText, plainText } from "./plain-text.ts";
import type { Rational } from "./rational.ts";
import { type Term, termsFromEnd, termsIn } from "./terms.ts";
import { type Locale, numbersIn } from "./written-number.ts";

const { raw } = String;

/** What a text gives as its number. */
export interface StatedNumber {
  written: string;
  /** It is `undefined` for what is not one exact number, such as a root, a range or two guesses. */
  value: Rational | undefined;
  /** The fraction that `value` rounds, as in "1/3 ≈ 0.33". */
  unrounded?: Rational;
  isMarked?: true;
}

/** Only this many characters of a line are read at a time, however long it is. */
const WINDOW = 400;
/** Only this many marks or lines are tried, from the end, which bounds the time that an odd text takes. */
const MAX_TRIES = 50;

/** The number that a text gives as its answer: the last one that it marks, else the one that it closes with. */
export function statedNumber(text: string, decimalComma: boolean): StatedNumber | undefined {
  const locale = { text: text.slice(-WINDOW), decimalComma };
  for (const mark of marksIn(text).slice(-MAX_TRIES).reverse()) {
    const marked = mark.kind === "box" ? boxedNumber(mark.content, decimalComma) : numberAfter(mark, locale);
    if (!marked) continue;
    const correction = afterRetraction(text.slice(mark.end));
    return (correction && closingNumber(correction, locale)) || { ...marked, isMarked: true };
  }
  return closingNumber(text, locale) ?? spelledNumber(text, locale);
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
  if (box) return boxedNumber(box.content, false).value;
  if (written.length > WINDOW) return undefined;
  const { text } = plainText(written);
  const [term, ...others] = termsIn(text, { text, decimalComma: false }, !/\d/.test(text));
  const isWhole = term && others.length === 0 && !term.isDate && !/^!/.test(text.slice(term.end));
  return isWhole ? term.read() : undefined;
}

function stated(text: string, { start, end, read }: Term, locale: Locale): StatedNumber {
  const rounded = text.includes("≈") ? /^(.*\d) ?≈ ?$/.exec(text.slice(0, start))?.[1] : undefined;
  const unrounded = rounded === undefined ? undefined : termsIn(rounded, locale).at(-1)?.read();
  return { written: text.slice(start, end).trim(), value: read(), unrounded };
}

/** All of a box is the answer, so it must hold one number, or an equation that ends in one. */
function boxedNumber(content: string, decimalComma: boolean): StatedNumber {
  const unread = { written: content, value: undefined };
  if (content.length > WINDOW) return unread;
  const text = plainText(content).text.replace(/\s+/g, " ").trim().replace(/^- /, "-");
  const locale = { text, decimalComma };
  const terms = termsIn(text, locale, !/\d/.test(text));
  const sides = terms.filter(({ start }, index) => index === 0 || !isInParentheses(text, start));
  const last = sides.at(-1);
  const gaps = sides.slice(1).map(({ start }, index) => text.slice(sides[index]?.end, start));
  if (!last || !gaps.every((gap) => /^[^,;]*[=≈][^\w]*$/.test(gap))) return unread;
  // In a formula, "!" is a factorial, and a single letter outside \text is a variable.
  const isFormula =
    text[last.end] === "!" ||
    /[\d}] ?[a-fi-knp-rt-z](?![a-zA-Z])(?![^{]*\})/.test(content.replace(/\de[-+]?\d|^.*=/, ""));
  const isRejected = REJECTED().test(text.slice(0, last.start));
  return isFormula || isRejected || last.isDate ? unread : stated(text, last, locale);
}

/** What may stand between a mark and a number that follows it directly. */
const OPENING = pattern(
  raw`^[\s"'([>:=≈~$£¥€₹-]*(?:${anyWord(`about|approximately|around|roughly|exactly|just|simply|therefore|thus|indeed|still|
  then|etwa|ca\\.|environ|de|aproximadamente|примерно|USD|EUR|GBP|CHF|约|大约|約|百分之`)},? ?|[a-z] ?[=≈] ?|\(?[A-J][).] ){0,2}(?:[A-Z]{0,2}[$£¥€₹] ?)?$`,
);
const CONFIRMATION =
  /^\W*(?:indeed |also |therefore )?(?:correct|right|verified|confirmed|consistent|reasonable|valid|the same|rounded|given|expressed|based|in |an? )/i;
/** A heading after which an answer is explained or checked. */
const APPENDIX =
  /\n[\s#*_>(-]{0,12}(?:explanation|reasoning|check|verification|notes?|sources?|references?|why|here's (?:how|why))\b/i;

function numberAfter({ kind, content }: Mark, locale: Locale): StatedNumber | undefined {
  const opening = plainText(content.slice(0, WINDOW));
  const lineStart = opening.text.search(/[^\s:]|$/);
  const line = opening.text.slice(lineStart).split("\n", 1)[0] as string;
  const [first, second] = termsIn(line, locale, true);
  const isCut = content.length > WINDOW && first !== undefined && lineStart + first.end === opening.text.length;
  if (first && !isCut && OPENING().test(line.slice(0, first.start)) && !isMereWord(line, first)) {
    const gap = second ? line.slice(first.end, second.start) : "";
    if (second && /^[,;，] ?[$£€]?$|^(?:,|,? and) [a-z] ?= ?$/.test(gap))
      return { written: line.slice(first.start, second.end), value: undefined };
    if (!/^[^.,;(]{0,20}[=≈]\W*$/.test(gap)) return stated(line, first, locale);
  }
  if (kind === "phrase" && CONFIRMATION.test(line)) return undefined;
  // The mark introduces a sentence, or the whole working.
  const body =
    kind === "phrase" && first ? (content.trimStart().split(/\n|(?<=[.!?]) (?=[A-Z])/, 1)[0] as string) : content;
  const appendix = body.search(APPENDIX);
  const closing = closingNumber(appendix > 0 ? body.slice(0, appendix) : body, locale) ?? spelledNumber(line, locale);
  return closing ?? closingNumber(content, locale) ?? (line ? { written: line, value: undefined } : undefined);
}

/** "One" and 一 are more often a pronoun, an article or a part of a word than a number. */
function isMereWord(text: string, { start, end }: Term): boolean {
  const [written, after] = [text.slice(start, end), text.slice(end)];
  if (/^(?:one|[一十百千]|千万)$/i.test(written))
    return (
      !/^(?:[个個]|です)?\s*(?:[.。!,，]|$)/.test(after) ||
      /\b(?:no|this|that|which|the|any) $|[之唯统統万同第]$/i.test(text.slice(0, start))
    );
  return /(?:第|星期|周)$/.test(text.slice(0, start)) && !/\d/.test(written);
}

/** In a longer text, a number in words is more likely to be a turn of phrase than the answer. */
const MAX_SPELLED_TEXT = 160;

/** Numbers in words count only where a short text has none in digits, and only if there is just one. */
function spelledNumber(written: string, locale: Locale): StatedNumber | undefined {
  if (written.length > MAX_SPELLED_TEXT) return undefined;
  const { text } = plainText(written);
  const [term, ...others] = termsIn(text, locale, true).filter((each) => !isMereWord(text, each));
  return term && others.length === 0 && !REJECTED().test(text.slice(0, term.start)) ? stated(text, term, locale) : undefined;
}

const DIGIT = pattern(raw`[\p{N}π]`, "u");

/** The lines that may hold a number, from the last to the first. Of a long line, only the part around its last digit. */
function* linesWithDigits(text: string): Generator<string> {
  let end = text.length;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    let last = end - 1;
    while (last >= 0 && !mayEndNumber(text, last)) last--;
    if (last < 0) return;
    const tail = text.slice(last, Math.min(end, last + WINDOW / 4)).split("\n", 1)[0] as string;
    const from = Math.max(0, last - WINDOW);
    const head = text.slice(from, last);
    // A line is cut only between words, so that no part of a number is left.
    const lineStart = head.lastIndexOf("\n") + 1;
    const cut = lineStart > 0 || from === 0 ? lineStart : head.search(/(?<=[a-zA-Z,.]{2} |[，。])/);
    if (cut < 0) return;
    yield head.slice(cut) + tail;
    end = from + cut;
  }
}

function mayEndNumber(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  if (code < 128)
    return (code >= 48 && code <= 57) || (code === 92 && /^\\(?:pi|infty)/.test(text.slice(index, index + 6)));
  return DIGIT().test(text.slice(index, index + 2));
}

const SENTENCE_END = /[.!?]["')]? +[^\sa-z\d]|[.!?] $|[。]/;
const NOTE =
  /^[\s>(-]*(?:(?:note|sources?|references?|check|verification|confidence|p\.?s\.?|hinweis|quelle)\s?:|\[\^?\d+\]:? \S|\^\d)/i;
const REJECTED = pattern(
  raw`(?:${anyWord("not|never|rather than|instead of|nicht|statt|pas|non|no es|não|не|不是|而非")}|n't)(?: be| equal| equal to)? ?[$£€]?$`,
);
/** Words after which a number says where something is written, or which one it is. */
const REFERENCE = pattern(
  raw`(?:${anyWord(`pages?|pp?\\.|section|sec\\.|chapter|article|art\\.|clause|paragraph|table|figure|fig\\.|appendix|step|version|
  option|question|no\\.|ext\\.|iphone|windows|android|python|seite|abschnitt|artikel|página|第`)}|[§#№]) ?$`,
);
const YEAR =
  /\b(?:in|since|for|of|from|during|fy|q[1-4]|jahr|en|em|nel|в),? (?:1[5-9]|20)\d\d(?![\w%]|[.,]\d| (?:dollars|euros))|(?:19|20)\d\d ?[年년]/iy;
const QUALIFIES = /^(?:st|nd|rd|th)\b|^-[a-z]{3}/;

/**
 * The number that a text closes with, in its last sentence that has one. A bold number comes first there, and one that
 * only qualifies another comes last. Notes, references, dates and parentheses count only if there is nothing else.
 */
function closingNumber(written: string, locale: Locale): StatedNumber | undefined {
  let lastResort: StatedNumber | undefined;
  for (const line of linesWithDigits(written)) {
    const plain = plainText(line);
    const { text } = plain;
    const sentence: Term[] = [];
    let date: Term | undefined;
    for (const term of termsFromEnd(text, locale)) {
      const next = sentence[0];
      if (next && SENTENCE_END.test(text.slice(term.end, next.start))) break;
      if (isAside(text, term)) {
        lastResort ??= asserted(text, term, locale);
        if (term.isDate && !next) date ??= term;
        continue;
      }
      const isPlain = plain.bold.length === 0 && !date && !isRejected(text, term) && !isSecondary(text, term);
      if (isPlain && !next) return stated(text, term, locale);
      sentence.unshift(term);
    }
    if (sentence.length > 0) return asserted(text, mainTerm(plain, sentence, date), locale);
  }
  return lastResort;
}

function mainTerm(plain: PlainText, sentence: Term[], date: Term | undefined): Term {
  const { text } = plain;
  const last = sentence.at(-1) as Term;
  const standing = sentence.filter((term) => !isRejected(text, term));
  const bold = standing.filter(({ end }) => isBoldAt(plain, end - 1));
  const candidates = bold.length > 0 ? bold : standing;
  const year = date && !SENTENCE_END.test(text.slice(last.end, date.start)) ? date : isYear(text, last) && last;
  if (year && candidates.every((term) => term === year || mayBeName(text, term))) return year;
  return candidates.findLast((term) => !isSecondary(text, term)) ?? candidates.at(-1) ?? last;
}

function asserted(text: string, term: Term, locale: Locale): StatedNumber {
  const found = stated(text, term, locale);
  return isRejected(text, term) ? { written: `not ${found.written}`, value: undefined } : found;
}

function isSecondary(text: string, term: Term): boolean {
  return qualifies(text, term) || isYear(text, term);
}

/** In "Apollo 11 landed in 1969", the other number is a name, so the year is what the sentence states. */
function mayBeName(text: string, { start, end }: Term): boolean {
  return (
    /\b[A-Z][a-z]+ \d{1,3}$/.test(before(text, end)) &&
    !/\b(?:The|About|Only|All|Around|Some|Total) $/.test(before(text, start))
  );
}

function before(text: string, index: number): string {
  return text.slice(Math.max(0, index - 24), index);
}

function isRejected(text: string, { start }: Term): boolean {
  return REJECTED().test(before(text, start));
}

function qualifies(text: string, { start, end }: Term): boolean {
  return (
    QUALIFIES.test(text.slice(end, end + 4)) ||
    /\b(?:out of|of the|for the|per|every|each|including|incl\.) (?:the )?$/.test(before(text, start))
  );
}

function isYear(text: string, { start, end }: Term): boolean {
  if (end - start !== 4) return false;
  const wordStart = text.lastIndexOf(" ", start - 2) + 1;
  return [wordStart, start].some((index) => {
    YEAR.lastIndex = index;
    return YEAR.test(text);
  });
}

function isAside(text: string, term: Term): boolean {
  const isEnclosed = isInParentheses(text, term.start) && !text.slice(term.start, term.end).includes(")");
  return term.isDate || isEnclosed || NOTE.test(text) || REFERENCE().test(before(text, term.start));
}

function isInParentheses(text: string, index: number): boolean {
  return index > 0 && text.lastIndexOf("(", index - 1) > text.lastIndexOf(")", index - 1);
}
