import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { describeOverlap, ngramCount, ngramMatches, overlap, type Sequence, vocabulary } from "./ngrams.ts";
import { againstReferences, bestOf, needsExpected, referenceParam } from "./reference.ts";
import { requireComparable } from "./size-limit.ts";
import { plainText, tokensOf } from "./words.ts";

const MAX_WORDS = 10_000;

const TOKENIZERS = {
  ascii: (text: string): string[] => text.toLowerCase().match(/[a-z0-9]+/g) ?? [],
  unicode: (text: string): string[] => tokensOf(plainText(text)),
};

/**
 * Grades the answer by ROUGE-1, ROUGE-2 or ROUGE-L against a reference.
 * @example rouge("The order shipped on Monday.", { min: 0.5 })
 */
export const rouge = defineEvaluator({
  kind: "rouge",
  summary:
    "ROUGE-1, ROUGE-2 or ROUGE-L against a reference, without stemming. Of several references, the best counts. For ROUGE-L, the product of the two lengths may be at most 10,000 × 10,000 words.",
  params: z.strictObject({
    value: referenceParam,
    variant: z
      .enum(["rouge1", "rouge2", "rougeL"])
      .default("rougeL")
      .describe("Shared words, shared pairs of words, or the longest common subsequence."),
    measure: z.enum(["f", "precision", "recall"]).default("f").describe("Which of the three is the score."),
    tokenize: z
      .enum(["ascii", "unicode"])
      .optional()
      .describe(
        "`unicode`, the default, sees every script and keeps numbers whole. `ascii` is the rule of Google's rouge-score, and sees only runs of a-z and 0-9.",
      ),
  }),
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create: ({ value, variant, measure, tokenize = "unicode" }) =>
    againstReferences(value, (text, references) =>
      bestOf(references, (reference) => {
        const split = TOKENIZERS[tokenize];
        const encode = vocabulary();
        const [answer, wanted] = [encode(split(text)), encode(split(reference))];
        const n = variant === "rouge2" ? 2 : 1;
        const matches =
          variant === "rougeL" ? commonSubsequence(answer, wanted) : (ngramMatches(answer, [wanted], n).at(-1) ?? 0);
        const details = overlap(matches, ngramCount(answer, n), ngramCount(wanted, n));
        return { value: details[measure], comment: `${variant}: ${describeOverlap(details)}`, details };
      }),
    ),
});

/** The length of the longest common subsequence. Only one row of the usual table is kept in memory. */
function commonSubsequence(a: Sequence, b: Sequence): number {
  requireComparable("ROUGE-L", [a.length, b.length], MAX_WORDS, "words");
  const row = new Int32Array(b.length + 1);
  for (const word of a) {
    for (let j = 0, diagonal = 0; j < b.length; j++) {
      const above = row[j + 1] as number;
      row[j + 1] = word === b[j] ? diagonal + 1 : Math.max(above, row[j] as number);
      diagonal = above;
    }
  }
  return row[b.length] as number;
}
