// Whether a phrase that was found is only a piece of a number or a word. Each function is given the text on the two
// sides of one edge of the phrase: `before` and `fromStart` meet at its start, and `upToEnd` and `after` at its end.

import { lazyRegex } from "../../core/util/lazy-regex.ts";
import { isDigit } from "./fold.ts";
import { dictionaryWords, UNSPACED } from "./unspaced.ts";

/** A numeral that is one number. Any other, such as 1.2.3, 12/05/2024 or 1,2,3, is several. */
const ONE_NUMBER = /^(?:\d+[.,:/]\d+|\d{1,3}(?:[.,']\d{2,3})*[.,']\d{3}(?:[.,]\d+)?)$/;

const HAN_NUMERAL = /[〇零一二两兩三四五六七八九十百千万萬亿億]/;
const HAN_SCALE = /[百千万萬亿億만억]/;

/** Quickly rules out most matches: those with no numeral at an edge, or none that it could continue. */
export function mayCutNumber(text: string, start: number, end: number): boolean {
  if (hasNumeral(text, end - 1, end) && (mayGoOn(text, end, 1) || mayBeScaled(text, start, end))) return true;
  if (!hasNumeral(text, start, Math.min(end, start + 3))) return false;
  const hasSign = text[start - 1] === "-" || text[start - 1] === "." || text.startsWith("-$", start - 2);
  return hasSign || mayGoOn(text, start - 1, -1);
}

/** Whether a numeral stands at an index, or one step further behind a separator, or anywhere behind bold marks. */
function mayGoOn(text: string, at: number, step: 1 | -1): boolean {
  const next = at + step;
  if (text[at] === "*") return text[next] === "*";
  return hasNumeral(text, at, at + 1) || (hasNumeral(text, next, next + 1) && " .,:/'".includes(text.charAt(at)));
}

function mayBeScaled(text: string, start: number, end: number): boolean {
  const mayStartScaleWord = text[end] === " " && "TMBtmb".includes(text.charAt(end + 1));
  return mayStartScaleWord || text[end] === "^" || "$£€".includes(text.charAt(start));
}

/** Quickly rules out most other matches: those with a digit on both sides of an edge. A zero may be only padding. */
export function cutsDigits(text: string, start: number, end: number): boolean {
  if (isDigit(text, end - 1) && isDigit(text, end)) return true;
  return isDigit(text, start) && isDigit(text, start - 1) && text[start - 1] !== "0";
}

/** Any character beyond ASCII may be a numeral. */
function hasNumeral(text: string, from: number, to: number): boolean {
  for (let at = Math.max(0, from); at < to && at < text.length; at++) {
    if (text.charCodeAt(at) > 127 || isDigit(text, at)) return true;
  }
  return false;
}

/** A dash is a minus sign unless it joins the number to something, as in NK-30 or 20-30. */
const minusSign = lazyRegex(String.raw`(?:^|[^\p{Lu}\p{Ll}\p{Sc}\d%°)/_-])-\p{Sc}?$`);
const amount = lazyRegex(String.raw`^\p{Sc}?\.?\d`);

/** Whether the phrase starts inside a number, or after its minus sign or decimal point. */
export function startsInNumber(before: string, fromStart: string): boolean {
  const isSigned = before.slice(-2).includes("-") && minusSign().test(before) && amount().test(fromStart);
  const isRange = /\d$/.test(before) && /^-\d/.test(fromStart);
  const isFraction = /(?:^|[\s($€£=-])\.$/.test(before) && /^\d/.test(fromStart);
  const isInVersion = /\d[.:]$/.test(before) && /^\d+[.:]\d/.test(fromStart);
  const isPadded = /(?:^|[^\d.,:])0$/.test(before) && /^\d[:/]\d/.test(fromStart);
  return isSigned || isRange || isInVersion || isFraction || (!isPadded && splitsNumber(before, fromStart));
}

const SCALE_WORD = /^ (?:THOUSAND|[MB]ILLION|TRILLION)\b/i;
/** Only after an amount of money are these surely no unit. */
const MONEY_SCALE = /^(?:[KMB]|BN)\b/i;

/** Whether the phrase ends inside a number. It may leave off decimals or minutes that are zero, as in $30.00. */
export function endsInNumber(upToEnd: string, after: string): boolean {
  if (/\d$/.test(upToEnd) && (SCALE_WORD.test(after) || /^\^-?\d|^ [1-7]\/[2-8](?![\d/])/.test(after))) return true;
  if (MONEY_SCALE.test(after) && /[$£€][\d.,]+$/.test(upToEnd)) return true;
  return !/^[.,:]00?(?![.,:]?\d)/.test(after) && splitsNumber(upToEnd, after);
}

/** Square brackets, or a function's, with only numbers in them. One end of a long list may be out of sight. */
const LIST_START = /(?:(?<!\\)\[|\w\(|^(?=.{30}))[-\d., ]*$/;
const LIST_END = /^[-\d., ]*(?:\](?!\()|\)|(?<=.{30})$)/;

/** Whether the phrase stands in a list such as [10,20], whose commas join nothing. No item starts with a zero. */
export function isInList(before: string, phrase: string, after: string): boolean {
  const tail = LIST_END.exec(after)?.[0];
  const head = tail === undefined ? undefined : LIST_START.exec(before)?.[0];
  return head !== undefined && /^[-\d., ]+$/.test(phrase) && !/,0\d/.test(head + phrase + tail);
}

function splitsNumber(left: string, right: string): boolean {
  const [last, next] = [left.slice(-1), right.charAt(0)];
  if (HAN_NUMERAL.test(last)) return HAN_NUMERAL.test(next) || (HAN_SCALE.test(last) && /\d/.test(next));
  if (/\d/.test(last) && (/\d/.test(next) || HAN_SCALE.test(next))) return true;
  // Thousands may be set off by spaces, as in 1 500.
  if (/(?:^|[^\w.,:/-])\d{1,3} $/.test(left) && /^\d{3}(?!\d)/.test(right)) return true;
  if (/(?:^|[^\w.,:/-])\d{1,3}$/.test(left) && /^ \d{3}(?!\d)/.test(right)) return true;
  const head = /(?:\d+[.,:/'])*\d*$/.exec(left)?.[0] ?? "";
  const tail = /^\d*(?:[.,:/']\d+)*/.exec(right)?.[0] ?? "";
  return head !== "" && tail !== "" && ONE_NUMBER.test(head + tail);
}

const endsInLetter = lazyRegex(String.raw`[\p{L}\p{M}\p{N}]$`);
const startsWithLetter = lazyRegex(String.raw`^[\p{L}\p{M}\p{N}]`);
const unspacedEnd = lazyRegex(`[${UNSPACED}]+$`);
const unspacedStart = lazyRegex(`^[${UNSPACED}]+`);

/** Korean writes its particles, and the verb "to be", as part of the word before them. */
const KOREAN_PARTICLE =
  /^(?:은|는|이|가|을|를|의|에|서|에게|으?로|와|과|도|만|부터|까지|입니다|이다|이에요|예요){1,3}(?![가-힣])/;

/** Whether the edge lies inside a word. */
export function splitsWord(left: string, right: string): boolean {
  if (!endsInLetter().test(left) || !startsWithLetter().test(right)) return false;
  const head = unspacedEnd().exec(left)?.[0];
  const tail = unspacedStart().exec(right)?.[0];
  if (head === undefined || tail === undefined) return head === tail;
  let length = 0;
  for (const word of dictionaryWords(head + tail)) if (length < head.length) length += word.length;
  return length !== head.length;
}

/** Whether the phrase ends inside a word. */
export function endsInWord(upToEnd: string, after: string): boolean {
  return !KOREAN_PARTICLE.test(after) && splitsWord(upToEnd, after);
}

/** Whether an underscore, or the apostrophe of "can't", ties the two sides of the edge into one word. */
export function isTied(left: string, right: string): boolean {
  return /[A-Z\d]_?\0_?[A-Z\d]|N\0'T\b/i.test(`${left.slice(-2)}\0${right.slice(0, 3)}`);
}
