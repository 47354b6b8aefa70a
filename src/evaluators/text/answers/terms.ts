import { isAscii, isDigit } from "../fold.ts";
import { listsWithComma } from "./conventions.ts";
import { AND, MAYBE, OR } from "./marks.ts";
import { anyWord, LETTER, pattern } from "./pattern.ts";
import { integer, isWithin, type Rational, shifted } from "./rational.ts";
import { type Locale, numbersIn, spelledNumbersIn, type WrittenNumber } from "./written-number.ts";

const { raw } = String;

/** A number, or the whole formula, range or list of guesses that it is a part of. Those have no value. */
export interface Term extends WrittenNumber {
  /** It is a date, a time of day or a telephone number. */
  isDate?: true;
}

const unreadable = (): undefined => undefined;

/** Digits that state no quantity. They are blanked out. */
const NO_QUANTITY = pattern(
  [
    raw`https?://\S+|www\.\S+|@[\w.-]+`,
    raw`【[^【】]{0,60}】|\ue200[^\ue200\ue201]{0,80}\ue201|\[\^\w+\]|\[(?:[Cc]ite|[Ss]ource|[Dd]oc|[Rr]ef|web|oaicite)[^[\]]{0,40}\](?:\{index=\d+\})?|\[[A-Z][^[\]]{0,40} \d{4}\]`,
    raw`\[\d{1,3}(?:[,-] ?\d{1,3}){0,9}\](?<=(?:[^\s=:] ?)\[[^[]*)(?<!(?:\b(?:is|in|are|interval|sqrt)) ?\[[^[]*)`, // text [1]
    raw`\b\d\d?(?= (?:decimal|significant|sig\.? fig|d\.p\b|s\.f\b|Nachkomma))`,
    raw`\^-?\d+(?<=(?:${LETTER}{2}|(?:\d|\b)[ms]|[.,;"。])\^-?\d+)`, // the power of a unit, or a footnote
    raw`\b(?:24/7|401\(?k\)?|[23]D|[345]G|2FA)(?!\w)|\b\d{1,3}(?:\.\d{1,2}\b){2}(?:\.\d+)?|\b\d{1,3}(?:\.\d{1,3}){2}\.\d{1,2}\b`,
  ].join("|"),
  "g",
);

/** What comes before the digits of a name, such as CO2, GPT-4 and x_1, and not of USD25 or 3x4. */
const NAME_STEM = pattern(
  raw`(?:${LETTER}_?|${LETTER}{2}-|[A-Z]-)$(?<!\b(?:USD|EUR|GBP|CHF|INR|JPY|R[spM]?)|\d ?[xh])`,
  "",
);
const NAME_TAIL = /^(?:[\w-]*\w)?/;

const MONTH = raw`(?:jan(?:uary?|vier)?|feb(?:ruary?|rero)?|mar(?:ch|s|zo|ço)?|märz|apr(?:il)?|ma[iy]o?|ju[nl](?:[eiy]|[ih]o)?|
  aug(?:ust)?|sept?(?:i?emb(?:er|re))?|o[ck]t(?:ober|[ou]bre)?|nov(?:i?emb(?:er|re))?|d[eéi][cz](?:i?emb(?:er|re))?|
  février|a[bv]ril|juin|juillet|août|enero|agosto)\b\.?`;
const DAY = raw`[0-3]?\d(?:st|nd|rd|th|er)?`;
const DATE = pattern(
  raw`\b(?:\d{4}([-/.])\d\d?\1\d\d?(?:T[\d:.]+Z?)?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}\b|
  ${DAY}(?:\.| of| de)? (?!may [a-z])${MONTH}(?:,?(?: de)? \d{4})?|${MONTH} (?:${DAY},? \d{4}|\d{4}|${DAY}(?! (?!at|and|or|to)[a-z]|[.,]\d))\b|
  (?:\d{4}[年년] ?)?\d\d?[月월](?: ?\d\d?[日号일])?|
  \d\d?(?:[:.]\d\d){0,2} ?(?:[ap]\.?m\b|uhr\b|o'clock)|\d\d?:\d\d ?- ?\d\d?:\d\d|(?<=\b(?:at|by|until|um|à) )\d\d?[:h]\d\d|
  \d{3}[-.]\d{3}[-.]\d{4}|1-8\d\d[-\d]{8,9}|(?<!\d[ .,\x27])0\d{2,4}(?:[ -]\d{2,8}){1,4})|\+\d{1,3}(?:[ -]\d{1,8}){3,5}|\(\d{3}\) \d{3}-\d{4}`,
  "gi",
);

const GROUP = raw`\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`;
/** LaTeX commands with their arguments, roots, constants, functions, tuples and other bases. */
const FORMULA = pattern(
  raw`\\(?!(?:[Rr]ightarrow|implies|therefore|to|n)\b)[a-zA-Z]+(?:\[\w+\])?(?: ?${GROUP}){0,3}(?:\{.*)?|[\^_]${GROUP}|[π∞√∛]|
  \b(?:sqrt|a?sin|a?cos|a?tan|ln|log|exp)(?=[ _]?[(\d])|\bpi\b|\b(?:square|cube) root of|
  [([{]-?[\d./]+(?:(?:, |; ?|,(?!\d{3}\b))-?[\d./]+)+\\?[)\]}]|\b0[xb][\da-fA-F]+`,
  "g",
);

/** The terms of one line of plain text, in order. With `spelled`, numbers in words count too. */
export function termsIn(line: string, locale: Locale, spelled = false): Term[] {
  let text = line.replace(NO_QUANTITY(), blank);
  const terms: Term[] = [];
  for (const kind of [FORMULA(), DATE()]) {
    if (text.search(kind) < 0) continue;
    for (const { 0: written, index: start } of text.matchAll(kind)) {
      const place = { start, end: start + written.length };
      terms.push(
        kind === DATE() ? { ...place, isDate: true, read: () => readDate(written) } : { ...place, read: unreadable },
      );
    }
    text = text.replace(kind, (written) => TAKEN.repeat(written.length));
  }
  const inDigits = numbersIn(text, locale);
  const isApart = ({ start, end }: Term): boolean =>
    inDigits.every((other) => end <= other.start || start >= other.end);
  terms.push(...withoutNames(inDigits, text), ...(spelled ? spelledNumbersIn(text, locale).filter(isApart) : []));
  terms.sort((a, b) => a.start - b.start);
  return joined(terms, text).map((term) =>
    mayBeList(term, text, locale) ? { ...term, read: unreadable } : withAttachments(term, text),
  );
}

/** In English, 1,2 is a list, unless a unit shows that it is an amount. No item of a list starts with a zero. */
function mayBeList({ start, end }: Term, text: string, locale: Locale): boolean {
  if (text.lastIndexOf(",", end - 1) < start || locale.decimalComma) return false;
  if (!/^-?\d+,(?!\d{3}$)[1-9]\d*$/.test(text.slice(start, end))) return false;
  const isAmount =
    /(?:[$£€]|EUR|CHF) ?$/.test(text.slice(0, start)) ||
    /^ ?(?:[%°$£€]|(?!(?:and|or|are|as|for|in|respectively)\b)[a-z])/i.test(text.slice(end));
  return !isAmount && listsWithComma(locale.prose ?? locale.text);
}

/** Stands in the text for a formula or a date, so that its digits are not read again. */
const TAKEN = "\ufffc";

/** A date answers "in which year?", and a full hour "at what time?". */
function readDate(date: string): Rational | undefined {
  const digits = /\b[12]\d{3}\b|^\d+(?=(?::00)? ?(?:[ap]\.?m|uhr|o'))/i.exec(date)?.[0];
  return digits ? integer(digits) : undefined;
}

function withoutNames(numbers: Term[], text: string): Term[] {
  let nameEnd = 0;
  return numbers.filter(({ start }) => {
    const isName = isDigit(text, start) && NAME_STEM().test(text.slice(Math.max(0, start - 5), start));
    if (isName) nameEnd = start + (NAME_TAIL.exec(text.slice(start))?.[0].length ?? 0);
    return start >= nameEnd;
  });
}

/** Numbers that are further apart than this have no bearing on each other. */
const REACH = 40;

/** The terms of a line from its end. It is read a stretch at a time, since the last term is usually all that is needed. */
export function* termsFromEnd(line: string, locale: Locale): Generator<Term> {
  // Links, citations and formulas can be of any length.
  if (!isAscii(line) || /[\\[@]|:\/\/|www\./.test(line)) return yield* termsIn(line, locale).reverse();
  for (let end = line.length; end > 0; ) {
    let last = end - 1;
    while (last >= 0 && !isDigit(line, last)) last--;
    if (last < 0) return;
    let [start, firstDigit] = [last, last];
    while (start > 0 && firstDigit - start < REACH && !endsCalculation(line, start)) {
      if (isDigit(line, --start)) firstDigit = start;
    }
    for (const term of termsIn(line.slice(start, Math.min(end, last + REACH)), locale).reverse()) {
      yield { start: term.start + start, end: term.end + start, read: term.read, isDate: term.isDate };
    }
    end = start === 0 || endsCalculation(line, start) ? start : firstDigit;
  }
}

function endsCalculation(line: string, index: number): boolean {
  return line[index] === "=" && (isDigit(line, index - 1) || (line[index - 1] === " " && isDigit(line, index - 2)));
}

function blank(text: string): string {
  return " ".repeat(text.length);
}

const UNIT = raw`(?: ?[%°$£¥€₹]|[ \u3040-\u9fff]?[\u3040-\u9fff]| ?${LETTER}{1,12})`;
/** The end of a gap, with the currency of the next number. */
const THEN = raw` ?(?:[A-Z]{0,2}[$£¥€₹] ?)?$`;
const TO = anyWord("to|through|bis|à|a|até|tot|till|до|到|至|から");
const OPERATOR = anyWord(
  "plus|minus|times|divided by|multiplied by|to the power of|to the|mod|remainder|r|choose|分之",
);
/** What may stand between two parts of one formula, range or list. */
const JOINT = pattern(
  raw`^(?:[.,:'_(]?|\)\(|[%°!]?[ )|]{0,3}[-+*/×÷·⋅^±~〜x][ (|]{0,3}${THEN}|${UNIT}?(?:-|[~〜])${THEN}|
  ${UNIT}?%? ?${OPERATOR}${THEN}|(?: ?[%°$£¥€₹])?,? ?(?:${TO}|${AND}|、)${THEN})$`,
  "i",
);
const COULD_BE = raw`(?:\. )?(?:or|but|though|although|however,|alternatively,) (?:it|the answer) (?:could|might|may) (?:also )?be`;
/** What stands between two guesses, as in "72 clips, or maybe 73". */
const GUESS = pattern(
  raw`^(?<unit>${UNIT}{0,2}?)[ ,(，]{0,3}(?:${OR},?(?: ?${MAYBE})?|(?:but )?${MAYBE}|${COULD_BE}),?(?: [a-z] ?=)?${THEN}`,
  "i",
);
const UNIT_AFTER = pattern(`^${UNIT}`, "i");
/** The larger unit of a quantity in two units, such as 2 hours 30 minutes, and the smaller one. */
const LARGER_UNIT =
  /^ ?(?:h|hrs?|hours?|min(?:ute)?s?|days?|weeks?|months?|years?|k[gm]|m|ft|f[eo]{2}t|lbs?|pounds?|dollars?|euros?|stunden?|heures?|horas?|小时|時間|시간)(?:,| and| und| et| y)? ?$/i;
const SMALLER_UNIT =
  /^ ?(?:c?m\b|g\b|min|sec|s\b|hours?|days?|weeks?|months?|in\b|inch|oz|ounces?|cents?|pence|分|분)/i;

/** "Rose from 10 to 15" is no range. */
const CHANGE =
  /\b(?:by|(?:rose|risen|fell|fallen|grew|grown|went|up|down|[a-z]+creased?|dropped|changed|reduced|raised) from) \W?$/;

function joined(terms: Term[], text: string): Term[] {
  const result: Term[] = [];
  for (const term of terms) {
    const last = result.at(-1);
    const read = last && jointValue(last, term, text);
    if (last && read)
      result[result.length - 1] = { start: last.start, end: term.end, read, isDate: last.isDate && term.isDate };
    else result.push(term);
  }
  return result;
}

/** How to read two terms that belong together. It is `undefined` if they do not. */
function jointValue(first: Term, second: Term, text: string): Term["read"] | undefined {
  const gap = text.slice(first.end, second.start);
  if (gap.length > REACH || first.isDate !== second.isDate) return undefined;
  const after = text.slice(second.end, second.end + 14);
  const touchesFormula = text[first.end - 1] === TAKEN || text[second.start] === TAKEN;
  if (/^[ ()]*$/.test(gap) && (text[second.start] === "-" ? gap === " " : touchesFormula && !gap.startsWith(" (")))
    return unreadable;
  const before = text.slice(Math.max(0, first.start - 24), first.start);
  if (gap.includes(" to ") && CHANGE.test(before)) return undefined;
  if (gap === " over " && !/^ [a-z]/.test(after)) return unreadable;
  if (gap === " in " && /(?<![\d.,])1$/.test(text.slice(0, first.end)) && second.end - second.start !== 4)
    return unreadable;
  if (/^ is (?:also )?possible/.test(text.slice(second.end, second.end + 20))) return unreadable;
  if (JOINT().test(gap) || (LARGER_UNIT.test(gap) && (gap === "h" || SMALLER_UNIT.test(after)))) return unreadable;
  if (/\b(?:between|zwischen|entre) \W?$/i.test(before) && /^ ?\S+ (?:and|und|et|y|e) \W?$/.test(gap))
    return unreadable;
  const guess = GUESS().exec(gap);
  if (!guess) return undefined;
  // "90 minutes, or 1.5 hours" and "3/4 or 75%" say one thing twice.
  const [unit, otherUnit] = [
    guess.groups?.unit?.trim() || /[$£€]$/.exec(before)?.[0],
    UNIT_AFTER().exec(after)?.[0].trim(),
  ];
  const [a, b] = [first.read(), second.read()];
  if (a && b && isWithin(a, b)) return first.read;
  const isPercentage = a && b && (isPercentOf(a, b) || isPercentOf(b, a)) && (unit === "%" || otherUnit === "%");
  const hasOtherUnit =
    unit && otherUnit && !unit.startsWith(otherUnit.slice(0, 3)) && !gap.endsWith(unit) && isUnit(otherUnit);
  return isPercentage || hasOtherUnit ? undefined : unreadable;
}

function isPercentOf(percent: Rational, share: Rational): boolean {
  return isWithin(shifted(percent, -2), share);
}

function isUnit(word: string): boolean {
  return (
    !/^(?:depending|if|in|at|for|with|when|per|total|because|but|and|so|i|at|です|[个個])/i.test(word) ||
    /^inch/.test(word)
  );
}

const VARIABLE = raw`(?<!${LETTER}|')[a-zA-Zα-ω](?!${LETTER}|')`;
/** What makes the number after it a part of a formula, or a mere bound. */
const ATTACHED_BEFORE = pattern(
  raw`(?:(?:${VARIABLE}|\)) ?[+*/×÷·^] ?\(?|(?:\b[a-z]|\))(?:-| - )|[\^±≠≤≥⌊⌈] ?\(?|(?<![-=<>])(?:<|(?<=\S ?)>)=? ?|!= ?|\b[a-z]\(|
  (?<!\b(?:no|not) )\b(?:more|less|greater|fewer) than |(?:^|: |\bis )(?:[Oo]ver|[Uu]nder|[Aa]bove|[Bb]elow) |\btwice |\b(?:half|thirds?|quarters?) (?:of )?a? ?)[$£€]?$`,
  "",
);
/** What makes the number before it a part of a formula, or of a number that is not read. */
const ATTACHED_AFTER = pattern(
  raw`^(?:\)?\^|\+(?![ (]*[\w$])| [+×÷/] ?$|_\w|[多余]|[块元]\d| ?T€|\)?!\s*[/*=)]|[abcijnrxyzα-κ](?![\w'-]|${LETTER})(?! (?:faster|more|the|as)\b)|[a-z]\^|e[-+]?\d|
  \)? ?[+*×÷·±] ?\(?${VARIABLE}|(?: - |-|/)[a-cnx-z]\b| ?[<≤≥] ?[a-z]\b|
  [ -](?:and a half|y medio|et demi|hundredths|thousandths|halves|half\b(?!-)|thirds|quarters of|(?:four|fif|six|seven|eigh|nin|ten)ths|squared|cubed|factorial)\b|
  -(?:first|third|quarters?|(?:four|fif|six|seven|eigh|nin|ten)th)\b| third of)`,
  "",
);

function withAttachments(term: Term, text: string): Term {
  const before = ATTACHED_BEFORE().exec(text.slice(Math.max(0, term.start - 24), term.start))?.[0] ?? "";
  const after = ATTACHED_AFTER().exec(text.slice(term.end, term.end + 16))?.[0] ?? "";
  if (term.isDate || (!before && !after)) return term;
  return { start: term.start - before.length, end: term.end + after.length, read: unreadable };
}
