import { type Finder, matchesOf } from "../finding.ts";

const START = /\b[A-Za-z]{2}\d{2}(?=[ -]?[A-Za-z\d]{3})/g;

export async function ibanFinder(): Promise<Finder> {
  const { countrySpecs, validateIBAN, ValidationErrorsIBAN } = await import("ibantools");
  // Valid IBAN check digits are enough, even if the country's own further checksum fails.
  const isValid = (iban: string): boolean =>
    validateIBAN(iban).errorCodes.every((code) => code === ValidationErrorsIBAN.WrongAccountBankBranchChecksum);
  return (text) =>
    matchesOf(START, text).flatMap(({ 0: head, index: start }) => {
      const length = countrySpecs[head.slice(0, 2).toUpperCase()]?.chars;
      if (!length) return [];
      let iban = "";
      let end = start;
      for (; iban.length < length && end < start + 2 * length; end++) {
        if (text[end] !== " " && text[end] !== "-") iban += text.charAt(end);
      }
      return !/[A-Za-z\d]/.test(text.charAt(end)) && isValid(iban.toUpperCase()) ? [{ type: "iban", start, end }] : [];
    });
}
