import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { plural, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { type Fold, foldsFor, normalize } from "./fold.ts";
import { againstReferences, bestOf, needsExpected, referenceParam } from "./reference.ts";
import { requireComparable } from "./size-limit.ts";

const MAX_CHARACTERS = 30_000;

const keepCase: Fold = (text) => normalize(text, "NFC");

/**
 * Grades the answer by its Levenshtein distance to a reference, where 1 means equal.
 * @example editSimilarity("colour", { min: 0.8 })
 */
export const editSimilarity = defineEvaluator({
  kind: "edit_similarity",
  summary:
    "1 minus the Levenshtein distance to a reference, over the longer text's length. White space at the ends and line-ending style do not count; of several references, the best does. The product of the two lengths may be at most 30,000 × 30,000 characters.",
  params: z.strictObject({
    value: referenceParam,
    case_sensitive: z.boolean().default(true).describe("Set to `false` to ignore case and Unicode form."),
  }),
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create({ value, case_sensitive }) {
    return againstReferences(value, (text, references) =>
      bestOf(references, (reference) => {
        requireComparable("edit_similarity", [text.length, reference.length], MAX_CHARACTERS, "characters");
        return bestOf(case_sensitive ? [keepCase] : foldsFor(text, reference), (fold) => {
          const canonical = (each: string): string => fold(each.trim().replace(/\r\n/g, "\n"));
          const [answer, wanted] = withOneCodeUnitPerCharacter(canonical(text), canonical(reference));
          const edits = distance(answer, wanted);
          const comment = `${plural(edits, "edit")} away from ${quote(reference)}`;
          return { value: 1 - edits / Math.max(answer.length, wanted.length), comment };
        });
      }),
    );
  },
});

/**
 * Rewrites two texts so that each character is one UTF-16 unit, because the library would count an emoji as two. Only
 * the characters of the shorter text must stay distinct.
 */
function withOneCodeUnitPerCharacter(a: string, b: string): [string, string] {
  if (!/[\ud800-\udbff]/.test(a + b)) return [a, b];
  const shorter = new Set(a.length < b.length ? a : b);
  const units = new Map([...shorter].map((character, index) => [character, String.fromCharCode(index + 1)]));
  const correctSpelling = (text: string): string => text.replace(/./gsu, (character) => units.get(character) ?? "\0");
  return [correctSpelling(a), correctSpelling(b)];
}
