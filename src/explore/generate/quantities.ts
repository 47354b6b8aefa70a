import type { Quantity } from "../exploration.ts";

/**
 * Matches a number, unless it is part of an identifier, a date or an address, as in NK-42, #17, 12/05 or order 4711.
 */
const QUANTITY =
  /(?<![\p{L}\d#/:@_.,-]|\b(?:order|number|id|no\.?) )(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\p{L}\d/:@_-]|[.,]\d)/giu;

const valueIn = (written: string): number => Number(written.replaceAll(",", ""));

export function quantitiesIn(text: string): Quantity[] {
  return [...text.matchAll(QUANTITY)].map(({ 0: written, index }) => {
    const sign = /\p{Sc}$/u.exec(text.slice(0, index))?.[0];
    const word = /^ ?([\p{L}\p{Sc}%]+)/u.exec(text.slice(index + written.length))?.[1];
    return { value: valueIn(written), unit: sign ?? word ?? "" };
  });
}

/** Replaces the number of every quantity in the text that has this unit. */
export function withValue(text: string, { value, unit }: Quantity): string {
  const units = quantitiesIn(text).map((quantity) => quantity.unit);
  return text.replace(QUANTITY, (written) => (units.shift() === unit ? String(value) : written));
}
