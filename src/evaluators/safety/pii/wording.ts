import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { lastStartingBy } from "../finding.ts";
import { type Cell, cellsOf } from "../table.ts";
import { wordSet } from "../word-set.ts";
import { glossed } from "./glossary.ts";

/** The words of a text in lower case, and in English as far as the glossary goes. */
export function wordsIn(text: string): string[] {
  const lower = text.replace(/(?<!Whats)(?<=[a-z])(?=[A-Z][a-z])/g, " ").toLowerCase();
  return glossed(lower).match(/[a-zß-ž]+|[☎📞📱]|[\u0370-\u1fff\u3040-\ud7af]+/gu) ?? [];
}

/**
 * The words that lead up to a position within its sentence, nearest first. The words of a question also count for the
 * answer that follows it.
 */
export function wordsBefore(text: string, position: number): string[] {
  const window = text.slice(Math.max(0, position - 72), position);
  // A full stop after a short word marks an abbreviation, as in "tel." and "no.".
  return wordsIn(window.split(/[a-z\dа-я]{4}[.!]\s|[。।]/).at(-1) as string).reverse();
}

/** Gives the words of the header over a value that fills a table's cell, last word first. */
export function headerReader(text: string): (value: TextSpan) => string[] {
  let cells: Cell[] | undefined;
  return ({ start, end }) => {
    const fillsCell =
      /(?:^|[|│\t\n] {0,9}|[,;]| {2})["`*]{0,2}$/.test(text.slice(Math.max(0, start - 12), start)) &&
      /^["`*]{0,2}(?: ?[|│\t\r\n,;]| {2}| ?$)/.test(text.slice(end, end + 5));
    if (!fillsCell) return [];
    cells ??= cellsOf(text);
    const cell = lastStartingBy(cells, start);
    return cell && end <= cell.end ? wordsIn(cell.header).reverse() : [];
  };
}

export const NUMBER_WORDS = wordSet("number numbers no nr num n nummer numero número numéro numer");
const LINKS = wordSet("is was are s ist lautet est es de du del and");

/** The noun that a number goes by: "order" in "order number is 123". */
export function labelOf(words: string[]): string {
  return words.find((word) => !NUMBER_WORDS.has(word) && !LINKS.has(word)) ?? "";
}

const OTHER_LABELS = wordSet(`order orders invoice ticket case tracking shipment parcel package booking reservation
  confirmation reference ref transaction receipt serial sku isbn ean upc gtin imei part item product model batch lot
  id ids uuid code pin otp license licence policy claim version build timestamp epoch time seed hash checksum po rma
  flight job issue error total balance amount zip postcode doi patent bestellung bestellnummer rechnung rechnungsnummer
  auftrag auftragsnummer kundennummer sendungsnummer commande facture référence suivi pedido factura referencia`);

/** Drops the words that refer to some other number, as in "I called about my order, the number is". */
export function beforeOtherLabel(words: string[]): string[] {
  const at = words.findIndex((word) => OTHER_LABELS.has(word));
  return at === -1 ? words : words.slice(0, at);
}

/** The text itself calls the number something that is not personal data. */
export function isLabelledOtherwise(words: string[]): boolean {
  return OTHER_LABELS.has(labelOf(words));
}

/** Whether the span is whole, and not part of a longer number, identifier, amount or sum. */
export function standsAlone(text: string, { start, end }: TextSpan): boolean {
  return (
    !/(?:[A-Za-z\d$€£¥]|[A-Za-z\d][-_]|\d[.*+=^]|[$€£¥] )$/.test(text.slice(Math.max(0, start - 2), start)) &&
    !/^(?:[A-Za-z\d%€]|_[A-Za-z\d]|[-.*+=^]\d| [€%]|-[A-Za-z]{1,3}\d|-[a-fA-F]{4})/.test(text.slice(end, end + 5))
  );
}

export function digitsOf(value: string): string {
  return value.replace(/\D/g, "");
}
