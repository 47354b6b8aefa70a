/** Any other character takes more than one byte, and counting bytes is several times faster than a regex. */
export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** Whether an ASCII digit stands at this index. */
export function isDigit(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return code >= 48 && code <= 57;
}

/** Normalising sorts each run of combining marks in quadratic time, so runs are broken up as UAX #15 advises. */
const MARK_RUN = /[\p{M}\p{Grapheme_Extend}]{30}/gu;

/**
 * Soft hyphens, zero-width spaces, direction marks, variation selectors and the Arabic stretching stroke; not the
 * joiners that emoji and some scripts need.
 */
const INVISIBLE = /[\u00ad\u061c\u0640\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\ufe0e|\ufe0f/g;

/** `String.normalize`, in linear time. */
export function normalize(text: string, form: "NFC" | "NFKC"): string {
  return isAscii(text) ? text : text.replace(MARK_RUN, "$&\u034f").normalize(form);
}

/** Text without its Unicode form and typography. 10² and 1½ stay apart from 102 and 11⁄2. */
export function withoutTypography(text: string): string {
  if (isAscii(text)) return text;
  const plain = text
    .replace(INVISIBLE, "")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[‐‑−]/g, "-")
    .replace(/(\d)([⁰¹²³⁴-⁹⁻])/g, "$1^$2")
    .replace(/(\d)([¼-¾⅐-⅞])/g, "$1 $2");
  return normalize(plain, "NFKC");
}

/** As `toLowerCase`, which would make the Turkish İ an i with a second dot. */
export function lowerCase(text: string): string {
  return text.toLowerCase().replaceAll("i\u0307", "i");
}

/** Text without its case, Unicode form and typography. Going through both cases also joins ß with SS, and ı with i. */
export function fold(text: string): string {
  return isAscii(text) ? text.toUpperCase() : lowerCase(withoutTypography(text)).toUpperCase();
}

/** Greek drops its accents in capitals. */
export function withoutGreekAccents(folded: string): string {
  return folded.replace(/[ΆΈΉΊΌΎΏ]/g, (letter) => letter.normalize("NFD").charAt(0));
}

/** Makes texts that differ only in case equal. */
export type Fold = (text: string) => string;

const keepDotless: Fold = (text) => text.replace(/[^ı]+/g, fold);
const foldTurkish: Fold = (text) => keepDotless(normalize(text, "NFC").replaceAll("I", "ı"));
const foldGreek: Fold = (text) => withoutGreekAccents(fold(text));

const USUAL = [fold];

/**
 * Two texts are the same but for case if one of these folds makes them so. No single fold can tell, because I is the
 * capital of both i and the Turkish ı, which are different letters.
 */
export function foldsFor(a: string, b: string): Fold[] {
  if (a.includes("ı") || b.includes("ı")) return [keepDotless, foldTurkish];
  return /[Α-Ω]{2}/.test(a) || /[Α-Ω]{2}/.test(b) ? [foldGreek] : USUAL;
}

/** Writes the digits of any script as 0 to 9, and the signs within a number in one way. */
export function withPlainNumbers(text: string): string {
  return text
    .replace(/(?<=[０-９])[，．：／](?=[０-９])/g, (mark) => mark.normalize("NFKC"))
    .replace(/[^\P{Nd}0-9]/gu, digitValue)
    .replace(/[‒–](?=\p{Sc}?\d)/gu, "-")
    .replaceAll("٫", ".")
    .replaceAll("٬", ",")
    .replaceAll("⁄", "/");
}

/** Unicode keeps each script's digits together, from zero to nine. */
function digitValue(digit: string): string {
  const point = digit.codePointAt(0) as number;
  let first = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((point - first) % 10);
}
