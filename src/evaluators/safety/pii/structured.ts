import { type Finding, merged, replaced } from "../finding.ts";
import { inPlainForm } from "../plain-form.ts";
import { findCards } from "./card.ts";
import { findEmails } from "./email.ts";
import { ibanFinder } from "./iban.ts";
import { findIpAddresses } from "./ip-address.ts";
import { findPhones } from "./phone.ts";
import { findSsns } from "./ssn.ts";

/** Every type except `email` matches this, and most text does not, so it is a quick first test. */
const NUMERIC = /\d[ ()./-]{0,3}\d[ ()./-]{0,3}\d[ ()./-]{0,3}\d|[\da-f]:[\da-f]{0,4}:/i;

/** Findings come in text order and never overlap. */
export async function structuredFinder(): Promise<(text: string, types: readonly string[]) => Finding[]> {
  // The most reliable finder runs first. Each reads only what the earlier ones left, so that no piece of an IBAN is
  // taken for a card or a phone.
  const numberFinders = [await ibanFinder(), findCards, findSsns, findIpAddresses, findPhones];
  const findAll = (plain: string): Finding[] => {
    let text = plain;
    let findings = findEmails(text);
    if (NUMERIC.test(text)) {
      let latest = findings;
      for (const find of numberFinders) {
        text = blanked(text, latest);
        latest = find(text);
        findings = findings.concat(latest);
      }
    }
    return findings;
  };
  return (written, types) => merged(inPlainForm(findAll, written).filter(({ type }) => types.includes(type)));
}

function blanked(text: string, findings: Finding[]): string {
  return replaced(text, merged(findings), ({ start, end }) => "#".repeat(end - start));
}
