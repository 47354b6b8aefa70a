import { compileRegex } from "../../core/sandbox/regex.ts";
import { type CheckSpec, dependsOnRow } from "../../evaluators/entry.ts";
import type { Masker } from "../../evaluators/safety/mask.ts";
import { placeholderOfPattern } from "../../evaluators/safety/patterns.ts";
import { phraseSearch } from "../../evaluators/text/phrase-search.ts";

/** Something that a check looks for, and what shows that check that a text had it. */
interface Witness {
  isIn(text: string): boolean;
  sign: string;
}

const PLACEHOLDER = /\[proofmark:\w+\]/;

/**
 * A check that forbids `sk-`, or a card's pattern, must not pass because the leak was masked. So where masking takes
 * away what a phrase or pattern found, a sign of it stays behind the placeholder.
 */
export async function withWitnesses(mask: Masker, checks: CheckSpec[], trusted: boolean): Promise<Masker> {
  const witnesses = (
    await Promise.all(checks.filter(leavesWitness).map((check) => witnessesOf(check, trusted)))
  ).flat();
  return (text, labelOf) => {
    const masked = mask(text, labelOf);
    if (masked === text) return text;
    const signs = witnesses.filter(({ isIn }) => isIn(text) && !isIn(masked)).map(({ sign }) => sign);
    return masked.replace(PLACEHOLDER, (placeholder) => placeholder + signs.join(""));
  };
}

export function leavesWitness(spec: CheckSpec): boolean {
  return ["contains", "not_contains", "matches_regex"].includes(spec.kind) && !dependsOnRow(spec);
}

async function witnessesOf({ kind, params }: CheckSpec, trusted: boolean): Promise<Witness[]> {
  const { pattern, flags = "", value = [], case_sensitive } = params;
  if (kind === "matches_regex") {
    if (typeof pattern !== "string") return [];
    const matches = await compileRegex(pattern, String(flags), trusted);
    return [{ isIn: (text) => !matches(text).next().done, sign: placeholderOfPattern(pattern) }];
  }
  return [value].flat().map((phrase) => {
    const search = phraseSearch([String(phrase)], case_sensitive === true);
    return { isIn: (text) => search(text).found.length > 0, sign: `[${phrase}]` };
  });
}
