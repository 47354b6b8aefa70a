import { z } from "zod";
import { compileRegex } from "../../core/sandbox/regex.ts";
import { hashOf } from "../../core/util/hash.ts";
import { type Finder, maskedEarlier, placeholderFor } from "./finding.ts";

const pattern = z.string().min(1);

export const patternsSchema = z
  .union([pattern, z.array(pattern), z.record(z.string(), pattern)])
  .default([])
  .describe("Regular expressions of your own to look for too: a list, or a map from a name to each.");

/** A check's own regular expressions, as its author wrote them. */
export type Patterns = z.output<typeof patternsSchema>;

/** One finder for each of the user's patterns. It also finds what `patternMaskers` took out. */
export function patternFinders(patterns: Patterns, trusted: boolean): Promise<Finder[]> {
  return Promise.all(
    named(patterns).map(async ([type, source]): Promise<Finder> => {
      const find = await finderOf(source, type, trusted);
      const masks = [maskOf(source)];
      return (text) => find(text).concat(maskedEarlier(text, masks).map((masked) => ({ ...masked, type })));
    }),
  );
}

/** Finders for masking the user's patterns. The type of each finding can be written in a placeholder. */
export function patternMaskers(patterns: Patterns, trusted: boolean): Promise<Finder[]> {
  return Promise.all(named(patterns).map(([, source]) => finderOf(source, maskOf(source), trusted)));
}

/** The placeholder that replaces a match of this pattern in masked text. */
export function placeholderOfPattern(source: string): string {
  return placeholderFor(maskOf(source));
}

function named(patterns: Patterns): [type: string, source: string][] {
  const isNamed = typeof patterns === "object" && !Array.isArray(patterns);
  return isNamed ? Object.entries(patterns) : [patterns].flat().map((source) => ["pattern", source]);
}

async function finderOf(source: string, type: string, trusted: boolean): Promise<Finder> {
  const { inPlainForm, plainForm } = await import("./plain-form.ts");
  const match = await compileRegex(source, "", trusted);
  const find: Finder = (text) =>
    Array.from(match(text), (span) => ({ type, ...span })).filter(({ start, end }) => end > start);
  // A pattern may itself be written for escapes or for another script's digits.
  return (text) => (plainForm(text).text === text ? find(text) : find(text).concat(inPlainForm(find, text)));
}

/** A placeholder type that is unique to the pattern, so that only a check with that pattern fails on it. */
function maskOf(source: string): string {
  const letters = hashOf(source).replace(/\d/g, (digit) => "ghijklmnop".charAt(Number(digit)));
  return `pattern_${letters.slice(0, 6)}`;
}
