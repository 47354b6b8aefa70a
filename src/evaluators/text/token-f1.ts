import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { normalize } from "./fold.ts";
import { describeOverlap, ngramMatches, overlap, splitWords, vocabulary } from "./ngrams.ts";
import { againstReferences, bestOf, needsExpected, referenceParam } from "./reference.ts";

const PUNCTUATION = /[\p{P}$+<=>^`|~]/gu;
const ARTICLES = new Set(["a", "an", "the"]);

/**
 * Grades the answer by the F1 of the words that it shares with a reference, as SQuAD does.
 * @example tokenF1("in Paris", { min: 0.7 })
 */
export const tokenF1 = defineEvaluator({
  kind: "token_f1",
  summary:
    "The F1 of the words that the text shares with a reference, as in SQuAD: order, case, punctuation and English articles do not count. Of several references, the best counts.",
  params: z.strictObject({ value: referenceParam }),
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create: ({ value }) =>
    againstReferences(value, (text, references) =>
      bestOf(references, (reference) => {
        // A reference such as the choice "A" must keep its one word, or an empty answer would equal it.
        const split = contentWords(reference).length > 0 ? contentWords : allWords;
        const encode = vocabulary();
        const [answer, wanted] = [encode(split(text)), encode(split(reference))];
        const [matches = 0] = ngramMatches(answer, [wanted], 1);
        const details = overlap(matches, answer.length, wanted.length);
        return { value: details.f, comment: describeOverlap(details), details };
      }),
    ),
});

function allWords(text: string): string[] {
  return splitWords(normalize(text, "NFC").toLowerCase().replace(PUNCTUATION, ""));
}

function contentWords(text: string): string[] {
  return allWords(text).filter((word) => !ARTICLES.has(word));
}
