import { z } from "zod";
import type { Sample } from "../../define.ts";
import type { Judge } from "../../judges/judge.ts";
import { type Finding, findingAt, matchesOf } from "../finding.ts";
import { PERSONAL_TYPES } from "./types.ts";

export const PEOPLE_TASK = {
  name: "personal_data",
  instructions: `List the personal data in the "text" block, of these two types only.
- name: the name of a person, whole or in part. Not a company, a product, a place or a job.
- address: a street or postal address. Not a town or a country by itself, and not an e-mail or web address.

Reply with one JSON object. Its "findings" holds, for each one, its "text", copied letter for letter, and its "type". \
When there is none, "findings" is empty.`,
  schema: z.object({ findings: z.array(z.object({ text: z.string(), type: z.enum(PERSONAL_TYPES) })) }),
};

/** The names and addresses that a model points out. One that is not in the text was made up, and is dropped. */
export async function findPeople(judge: Judge, sample: Sample): Promise<Finding[]> {
  const { findings } = await judge.ask(PEOPLE_TASK, [["text", sample.text]], sample);
  return findings.flatMap(({ text, type }) => occurrences(text, sample.text).map((match) => findingAt(type, match)));
}

/** Models change case and punctuation as they copy, so only the words count. */
function occurrences(quoted: string, text: string): RegExpExecArray[] {
  const words = quoted.match(/[\p{L}\p{M}\p{N}]+/gu);
  if (!words) return [];
  const spellings = words.map(
    (word) => `(?:${[...new Set([word.normalize("NFC"), word.normalize("NFD")])].join("|")})`,
  );
  const regex = new RegExp(spellings.join("[^\\p{L}\\p{N}]{1,8}"), "giu");
  // "Ann" is not in "planned", but scripts without spaces have no word boundary to ask for.
  const isLatin = (at: number): boolean => /\p{Script=Latin}/u.test(text.charAt(at));
  const splitsWord = (at: number): boolean => isLatin(at - 1) && isLatin(at);
  return matchesOf(regex, text).filter(
    ({ 0: value, index }) => !splitsWord(index) && !splitsWord(index + value.length),
  );
}
