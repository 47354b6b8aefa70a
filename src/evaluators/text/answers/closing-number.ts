import { isAscii, isDigit } from "../fold.ts";
import { anyWord, pattern } from "./pattern.ts";
import { isBoldAt, type PlainText, plainText } from "./plain-text.ts";
import type { Rational } from "./rational.ts";
import { type Term, termsFromEnd, termsIn } from "./terms.ts";
import type { Locale } from "./written-number.ts";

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
export const WINDOW = 400;
/** Only this many marks or lines are tried, from the end, which bounds the time that an odd text takes. */
export const MAX_TRIES = 50;

/** A term of a plain text, read as its answer. */
export function stated(text: string, { start, end, read }: Term, locale: Locale): StatedNumber {
  const rounded = text.includes("≈") ? /^(.*\d) ?≈ ?$/.exec(text.slice(0, start))?.[1] : undefined;
  const unrounded = rounded === undefined ? undefined : termsIn(rounded, locale).at(-1)?.read();
  return { written: text.slice(start, end).trim(), value: read(), unrounded };
}

const DIGIT = pattern(raw`[\p{N}π]`, "u");

/** The lines that may hold a number, from the last to the first. Of a long line, only the part around its last digit. */
export function* linesWithDigits(text: string): Generator<string> {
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
    const cut = lineStart > 0 || from === 0 ? lineStart : firstWordStart(head);
    if (cut < 0) return;
    yield text.slice(from + cut, last + tail.length);
    end = from + cut;
  }
}

function firstWordStart(text: string): number {
  const gap = /[a-zA-Z,.]{2} |[，。]/.exec(text);
  return gap ? gap.index + gap[0].length : -1;
}

function mayEndNumber(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  if (code < 128) return isDigit(text, index) || (code === 92 && /^\\(?:pi|infty)/.test(text.slice(index, index + 6)));
  return DIGIT().test(text.slice(index, index + 2));
}

const SENTENCE_END = /[.!?]["')]? +[^\sa-z\d]|[.!?] $|[。]/;
/** A line that is a note, a source or a footnote. */
const NOTE =
  /^[\s>(-]*(?:(?:note|sources?|references?|check|verification|confidence|p\.?s\.?|hinweis|quelle)\s?:|\[\^?\d+\]:? \S|\^\d)/i;
const REJECTED = pattern(
  raw`(?:${anyWord("not|never|rather than|instead of|nicht|statt|pas|non|no es|não|не|不是|而非")}|n't)(?: be| equal| equal to)? ?[$£€]?$`,
);
/** Words after which a number says where something is written, or which one it is. */
const REFERENCE = pattern(
  raw`(?:${anyWord(`pages?|pp?\\.|section|sec\\.|chapter|article|art\\.|clause|paragraph|table|figure|fig\\.|appendix|step|version|
  option|question|order|invoice|ticket|account|id|ending in|no\\.|ext\\.|iso|rfc|iphone|windows|android|python|seite|abschnitt|artikel|página|第`)}|[§#№]) ?$`,
);
const CONFIDENCE = /confidence"?: ?$/i;
/** A year that says when, as in "in 2023". */
const YEAR =
  /\b(?:in|since|for|of|from|during|fy|q[1-4]|jahr|en|em|nel|в),? (?:1[5-9]|20)\d\d(?![\w%]|[.,]\d| (?:dollars|euros))|(?:19|20)\d\d ?[年년]/iy;
/** What follows a number that describes something else, as in "the 3rd round" and "a 30-day pass". */
const QUALIFIES = /^(?:st|nd|rd|th) (?!place)|^-[a-z]{3}/;

/**
 * The number that a text closes with, in its last sentence that has one. A bold number comes first there, and one that
 * only qualifies another comes last. Notes, references, dates and parentheses count only if there is nothing else.
 */
export function closingNumber(written: string, locale: Locale): StatedNumber | undefined {
  let lastResort: StatedNumber | undefined;
  for (const line of linesWithDigits(written)) {
    const plain = plainText(withoutListNumber(line, written));
    const { text } = plain;
    const sentence: Term[] = [];
    let date: Term | undefined;
    for (const term of termsFromEnd(text, locale)) {
      const next = sentence[0];
      if (next && SENTENCE_END.test(text.slice(term.end, next.start))) break;
      if (isUnasserted(text, term)) continue;
      if (isAside(text, term)) {
        lastResort ??= asserted(text, term, locale);
        if (term.isDate && !next) date ??= term;
        continue;
      }
      const isPlain = plain.bold.length === 0 && !date && !isRejected(text, term) && !isSecondary(text, term, locale);
      if (isPlain && !next && (isResult(text, term) || !text.includes("="))) return stated(text, term, locale);
      sentence.unshift(term);
      if (isPlain && isResult(text, term)) break;
    }
    if (sentence.length > 0) return asserted(text, mainTerm(plain, sentence, date, locale), locale);
  }
  return lastResort;
}

/** A number that starts a line belongs to a list if it is 1, or if the one before it starts a line too. */
function withoutListNumber(line: string, text: string): string {
  const [marker, number] = /^[ \t>#*(]{0,12}(\d\d?)[.)](?=\** +\S)/.exec(line) ?? [];
  if (!marker) return line;
  const isListed =
    number === "1" ||
    marker.includes("#") ||
    new RegExp(`^[ \\t>*(]{0,12}${Number(number) - 1}[.)]\\W`, "m").test(text);
  return isListed ? line.replace(/\(?\d+[.)]/, "") : line;
}

const NEW_CLAUSE =
  /[,;:(，]|\b(?:so|then|thus|which|that|but|or|leav\w+|giv\w+|mak\w+|total|is|are|has|have)\b|[^\0-\x7f]/;

function isResult(text: string, { start }: Term): boolean {
  return /(?:= ?[$£€]?|>>)$/.test(before(text, start));
}

/** Which of a sentence's terms it is about. `date` is one that follows them all. */
function mainTerm(plain: PlainText, sentence: Term[], date: Term | undefined, locale: Locale): Term {
  const { text } = plain;
  const last = sentence.at(-1) as Term;
  const standing = sentence.filter((term) => !isRejected(text, term));
  const bold = standing.filter(({ end }) => isBoldAt(plain, end - 1));
  const candidates = bold.length > 0 ? bold : standing;
  // In "120 + 120 = 240 apples in 30 days", the clause is about what it has worked out.
  const result = candidates.findLast((term) => isResult(text, term));
  if (result && !NEW_CLAUSE.test(text.slice(result.end, last.start))) return result;
  const year = date && !SENTENCE_END.test(text.slice(last.end, date.start)) ? date : isYear(text, last) && last;
  if (year && candidates.every((term) => term === year || mayBeName(text, term))) return year;
  const stating = candidates.filter((term) => !describesOther(text, term));
  return stating.findLast((term) => !isGiven(text, term, locale)) ?? stating.at(-1) ?? candidates.at(-1) ?? last;
}

function asserted(text: string, term: Term, locale: Locale): StatedNumber {
  const found = stated(text, term, locale);
  return isRejected(text, term) ? { written: `not ${found.written}`, value: undefined } : found;
}

function isSecondary(text: string, term: Term, locale: Locale): boolean {
  return describesOther(text, term) || (isGiven(text, term, locale) && followsOtherNumber(text, term));
}

/** Without another number before it, there is none to prefer, and the rest of the line need not be read. */
function followsOtherNumber(text: string, { start, end }: Term): boolean {
  const [earlier, written] = [text.slice(0, start), text.slice(start, end)];
  return (
    !isAscii(earlier) || earlier.includes("\\") || (earlier.match(/\d\S*/g) ?? []).some((each) => each !== written)
  );
}

/** Whether the term only repeats a number of the question, as the 3 does in "He pays $45 for 3 shirts". */
function isGiven(text: string, term: Term, { question }: Locale): boolean {
  if (!question || !followsWord(text, term.start) || isResult(text, term)) return false;
  const written = text.slice(term.start, term.end);
  for (let at = question.indexOf(written); at >= 0; at = question.indexOf(written, at + 1)) {
    const end = at + written.length;
    if (!/\d[.,]?$/.test(before(question, at)) && !/^[.,]?\d/.test(question.slice(end, end + 2))) return true;
  }
  return false;
}

function describesOther(text: string, term: Term): boolean {
  if (!followsWord(text, term.start)) return QUALIFIES.test(text.slice(term.end, term.end + 8)) || isYear(text, term);
  const isModel =
    /\b(?:an?|the) [A-Z]\w+ $/.test(before(text, term.start)) && !/^ \w/.test(text.slice(term.end, term.end + 2));
  return isModel || qualifies(text, term) || isYear(text, term);
}

/** In "Apollo 11 landed in 1969", the other number is a name, so the year is what the sentence states. */
function mayBeName(text: string, { start, end }: Term): boolean {
  return (
    /\b[A-Z][a-z]+ \d{1,3}$/.test(before(text, end)) &&
    !/\b(?:The|About|Only|All|Around|Some|Total) $/.test(before(text, start))
  );
}

/** Most answers follow "=" or a colon, which spares the search for the words that may stand before a number. */
function followsWord(text: string, start: number): boolean {
  const sign = text[start - 1] === "$" ? start - 1 : start;
  return sign > 0 && !text.startsWith("= ", sign - 2) && !text.startsWith(": ", sign - 2) && text[sign - 1] !== ":";
}

/** The few words before an index. */
export function before(text: string, index: number): string {
  return text.slice(Math.max(0, index - 24), index);
}

const REJECTED_AFTER =
  /^ (?:is|was|would)(?: be)?(?: (?:wrong|incorrect)|(?: not|n't) (?:be )?(?:the answer|correct|right|enough))\b/;

/** Whether the text says "not" before the term, or calls it wrong. */
export function isRejected(text: string, { start, end }: Term): boolean {
  return (
    (followsWord(text, start) && REJECTED().test(before(text, start))) ||
    (text[end] === " " && REJECTED_AFTER.test(text.slice(end, end + 30)))
  );
}

function qualifies(text: string, { start, end }: Term): boolean {
  return (
    QUALIFIES.test(text.slice(end, end + 8)) ||
    /\b(?:out of|of the|for the|per|every|each|includ(?:es|ing)|incl\.|from|(?:larger|bigger|smaller|higher|lower) than|compared (?:to|with)|vs\.?|versus) (?:the )?[$£€]?$/.test(
      before(text, start),
    )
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

/** The start of a clause that offers more help, or says what cannot be told. */
const ASSERTS_NOTHING =
  /\b(?:let me know|(?:can(?:not|'t)|unable to|impossible to) (?:tell|say|determine|answer)|(?:don't|do not) know|not enough information)\b[^.,;:!]*$/i;

/** Whether the term stands in such a clause, or in a question. "Is it 5?" and "I cannot tell if it is 5" give no answer. */
export function isUnasserted(text: string, { start, end }: Term): boolean {
  if (text.includes("?", end) && /^[^.!:=,;(—-]*\?/.test(text.slice(end))) return true;
  const clauseStart = Math.max(0, start - 100, text.lastIndexOf(".", start - 1), text.lastIndexOf(",", start - 1));
  return followsWord(text, start) && ASSERTS_NOTHING.test(text.slice(clauseStart, start));
}

function isAside(text: string, term: Term): boolean {
  const isEnclosed = isInParentheses(text, term.start) && !text.slice(term.start, term.end).includes(")");
  if (term.isDate || isEnclosed || NOTE.test(text)) return true;
  return (followsWord(text, term.start) ? REFERENCE() : CONFIDENCE).test(before(text, term.start));
}

/** Whether a parenthesis is open at this index. */
export function isInParentheses(text: string, index: number): boolean {
  return index > 0 && text.lastIndexOf("(", index - 1) > text.lastIndexOf(")", index - 1);
}
