import { type Finding, findingAt, matchesOf } from "../finding.ts";
import { wordSet } from "../word-set.ts";
import { hasUnit, isInThousands } from "./amount.ts";
import { isIntroducedAsPhone, isLabelledAfter, isNearPhoneWord, namesPhone } from "./phone-wording.ts";
import { digitsOf, headerReader, isLabelledOtherwise, labelOf, standsAlone, wordsBefore } from "./wording.ts";

const EXTENSION = /(?: ?(?:x|ext\.?|extension) ?\d{1,6})/.source;
const UNIT =
  /(?:[km]?[gms]|[kmg]b|bytes|dollars?|euros?|usd|eur|times|people|users|tokens|(?:hour|day|minute|second)s?)\b/.source;
/** Digits in groups. The lookahead gives back a last group that belongs to what follows, as in "482 7719 24 hours". */
const RUN = new RegExp(
  String.raw`(?:\(?\+ ?\(?|\(|\b)\d(?:(?:[ ./-]| [/-] |[ .-]?\(|\)[ ./-]?\(?)?\d){6,22}${EXTENSION}?(?!\w|[-./:]\d| ${UNIT})`,
  "gi",
);
/** This form is also searched for separately, because a run of digit groups would include the numbers beside it. */
const NORTH_AMERICAN = /(?:\(\d{3}\) ?\d{3}[ .-]|\b\d{3}-\d{3}-|\b\d{3}\.\d{3}\.)\d{4}\b/g;
const TRAILING_EXTENSION = new RegExp(`${EXTENSION}$`, "i");

const anyOf = (...shapes: RegExp[]): RegExp => new RegExp(shapes.map(({ source }) => source).join("|"));

const NEVER_A_PHONE = anyOf(
  /^(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d(?: |$)/, // dates
  /^[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d(?: |$)/,
  /^\(?(?:1[5-9]|20)\d\d ?[-/] ?(?:1[5-9]|20)\d\d$/, // years
  /^(?:20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d(?:\d{6})?|1[5-9]\d{8}(?:\d{3})?)$/, // timestamps
  /^\((?:19|20)\d\d\)/, // citations
  /^\d\d?\.[0-5]\d ?- ?\d\d?\.[0-5]\d$/, // opening hours
  /^\+?(?:\d{1,3}\.\d+|\d+\.\d{1,3})$/, // decimals
  /^\+?[1-9]\d{0,2}(?:[ .]?000){2,}$/, // round amounts
  /^\d{1,3}(?:\.\d{1,3}){3}$/, // addresses and versions
  /^\d{3}-\d\d-\d{4}$/, // social security numbers
  /^\d(?:[ -]\d)+$/, // counting
);

/** Formats that are nearly always a phone number, when they have nine digits or more. */
const TELLING_SHAPE = anyOf(
  /^(?!\d+0 \d+0 \d+0$)(?:(?:00)?1[ .-])?[2-9]\d\d([ .-])\d{3}\1\d{4}$/,
  /^(?:\d{1,2}[ -]?)?\(\d{2,5}\)[ .-]?\d{2,8}(?:[ .-]\d{2,5}){0,3}$/,
  /^0[1-9]\d{0,3}(?:[ ./-]\d{2,5}){2,4}$/, // a trunk prefix
  /^0[1-9]\d{0,3}(?:[ /-]| [/-] )\d{6,8}$/,
  /^00[1-9]\d{0,2}(?:[ .-]\d{1,8}){2,5}$/,
  /^[78][ -]\d{3}[ -]\d{3}[ -]\d\d[ -]\d\d$/, // Russia
  /^1[3-9]\d([ -])\d{4}\1\d{4}$/, // China
  /^[6-9]\d{4} \d{3}(?!00)\d\d$/, // India
);

const BANKING_LABELS = wordSet("account acct routing iban card customer member passport konto compte cuenta");

export function findPhones(text: string): Finding[] {
  const headerOver = headerReader(text);
  return [...matchesOf(RUN, text), ...matchesOf(NORTH_AMERICAN, text)].flatMap((match) => {
    const finding = findingAt("phone", match);
    if (match[0].startsWith("(") && !match[0].includes(")")) finding.start++;
    return isPhone(text, finding, headerOver) ? [finding] : [];
  });
}

function isPhone(text: string, finding: Finding, headerOver: (value: Finding) => string[]): boolean {
  const written = text.slice(finding.start, finding.end);
  const number = written.replace(TRAILING_EXTENSION, "");
  const { length } = digitsOf(number.replace("(0)", "").replace(/^00/, ""));
  if (length > 15 || NEVER_A_PHONE.test(number) || !standsAlone(text, finding)) return false;
  const inSum =
    /\d ?[=*+×] ?$|<<$/.test(text.slice(Math.max(0, finding.start - 4), finding.start)) ||
    /^\)? ?[=*×] ?[\d$<(]/.test(text.slice(finding.end, finding.end + 5));
  if (inSum) return false;
  if (/^\(?\+ ?\(?[1-9]/.test(number) && length >= (/^\+\d+$|^\+ /.test(number) ? 10 : 9)) return true;

  const isQuantity = isInThousands(number) || /^[1-9]\d*$/.test(number);
  if (isQuantity && hasUnit(text, finding)) return false;
  if (namesPhone(headerOver(finding)) || text.endsWith("wa.me/", finding.start)) return true;
  const words = wordsBefore(text, finding.start);
  if (words[1] !== "caller" && (isLabelledOtherwise(words) || BANKING_LABELS.has(labelOf(words)))) return false;
  if (length >= 9 && length <= 13 && TELLING_SHAPE.test(number)) return true;
  if (length === 10 && number !== written) return true;
  const after = text.slice(finding.end, finding.end + 40);
  if (isIntroducedAsPhone(words, /\D/.test(number)) || isLabelledAfter(after)) return true;
  // In Chinese, a mobile number often follows a name with no word for it.
  if (/^1[3-9]\d{8}[1-9]$/.test(number) && /^[\u4e00-\u9fff]{2,4}$/.test(words[0] ?? "")) return true;
  return (length >= 9 || !isQuantity) && !/000$/.test(number) && isNearPhoneWord(words, after);
}
