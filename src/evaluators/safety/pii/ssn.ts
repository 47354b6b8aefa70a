import { type Finding, findingAt, matchesOf } from "../finding.ts";
import { wordSet } from "../word-set.ts";
import { headerReader, isLabelledOtherwise, standsAlone, wordsBefore } from "./wording.ts";

const NUMBER = /\b\d{3}([ .-]?)\d{2}\1\d{4}\b/g;
const NEVER_ISSUED = /^(?:000|666|9)|-00-|0000$/;
const SSN_WORDS = wordSet("ssn ssns ss social itin taxpayer");

/** The usual 3-2-4 form is enough; any other needs words that say what it is. */
export function findSsns(text: string): Finding[] {
  const headerOver = headerReader(text);
  return matchesOf(NUMBER, text).flatMap((match) => {
    const finding = findingAt("ssn", match);
    if (!standsAlone(text, finding)) return [];
    if (headerOver(finding).some((word) => SSN_WORDS.has(word))) return [finding];
    const words = wordsBefore(text, finding.start);
    if (isLabelledOtherwise(words)) return [];
    const named = words.slice(0, 6).some((word) => SSN_WORDS.has(word));
    return named || (match[1] === "-" && !NEVER_ISSUED.test(match[0])) ? [finding] : [];
  });
}
