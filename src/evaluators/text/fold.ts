/** Any other character takes more than one byte, and counting bytes is several times faster than a regex. */
function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** Normalising sorts each run of combining marks in quadratic time, so runs are broken up as UAX #15 advises. */
const MARK_RUN = /[\p{M}\p{Grapheme_Extend}]{30}/gu;

/** Soft hyphens, zero-width spaces and direction marks; not the joiners that emoji and some scripts need. */
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g;

export function normalize(text: string, form: "NFC" | "NFKC"): string {
  return isAscii(text) ? text : text.replace(MARK_RUN, "$&\u034f").normalize(form);
}

/** Text without its case, Unicode form and typography. Going through both cases also joins ß with SS. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toUpperCase();
  const plain = text.replace(INVISIBLE, "").replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"').replace(/[‐‑]/g, "-");
  return normalize(plain, "NFKC").toLowerCase().toUpperCase();
}
