import type { Finding } from "./finding.ts";
import { plainForm } from "./plain-form.ts";

/** Gives a function that drops the findings on the list. `@example.com` stands for every address at that domain. */
export function allowing(allow: string | string[]): (findings: Finding[], text: string) => Finding[] {
  if (allow.length === 0) return (findings) => findings;
  const allowed = new Set([allow].flat().map(comparable));
  return (findings, text) =>
    findings.filter(({ type, start, end }) => {
      const value = comparable(text.slice(start, end));
      return !allowed.has(value) && !(type === "email" && allowed.has(value.slice(value.indexOf("@"))));
    });
}

/**
 * The form in which values are compared: without case, and without a number's separators. An address keeps its dots.
 */
function comparable(value: string): string {
  const folded = plainForm(value).text.normalize("NFKC").trim().toLowerCase();
  return /@|^\d{1,3}(?:\.\d{1,3}){3}$/.test(folded) ? folded : folded.replace(/[\s()./\p{Pd}]/gu, "");
}
