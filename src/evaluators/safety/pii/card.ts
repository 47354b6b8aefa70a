import { type Finding, matchesOf } from "../finding.ts";
import { wordSet } from "../word-set.ts";
import { hasUnit } from "./amount.ts";
import { digitsOf, headerReader, isLabelledOtherwise, standsAlone, wordsBefore } from "./wording.ts";

const NUMBER = /\b(?:\d{12,19}|\d{4}([ .-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4,5}(?:\1\d{1,4}){0,2}))\b/g;

/**
 * Each network's prefixes with its lengths: Visa, Mastercard and Mir, Amex, Diners, JCB, Discover and related
 * networks, Maestro.
 */
const ISSUED =
  /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?|35\d{14,17}|(?:2131|1800)\d{11}|(?:6[0245]|81)\d{14,17}|(?:50|5[6-8]|6[37]|06)\d{10,17})$/;

const CARD_WORDS = wordSet(`card cards cc credit debit visa mastercard amex maestro pan karte kreditkarte kartennummer
  kreditkartennummer carte tarjeta carta cartão`);

export function findCards(text: string): Finding[] {
  const headerOver = headerReader(text);
  return matchesOf(NUMBER, text).flatMap(({ 0: run, index: start }) => {
    // An expiry date or a security code may follow as one more group.
    const value = [run, run.replace(/ \d{1,4}$/, ""), run.replace(/ \d{1,4} \d{1,4}$/, "")].find(
      (each) => digitsOf(each).length >= 12 && digitsOf(each).length <= 19 && passesLuhn(digitsOf(each)),
    );
    if (!value) return [];
    const finding = { type: "credit_card", start, end: start + value.length };
    if (!standsAlone(text, finding) || text[start - 1] === "+" || /^(\d)\1+$/.test(digitsOf(value))) return [];
    const words = [...headerOver(finding).filter((word) => CARD_WORDS.has(word)), ...wordsBefore(text, start)];
    if (words.slice(0, 2).some((word) => CARD_WORDS.has(word))) return [finding];
    if (isLabelledOtherwise(words) || (/^\d+$/.test(value) && value.length < 15 && hasUnit(text, finding))) return [];
    return ISSUED.test(digitsOf(value)) || words.slice(0, 4).some((word) => CARD_WORDS.has(word)) ? [finding] : [];
  });
}

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = Number(digits[digits.length - 1 - place]) * (1 + (place % 2));
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}
