import { z } from "zod";
import { formatNumber } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { lowerCase, normalize } from "./fold.ts";
import { codePoints, ngramCount, ngramMatches, overlap, type Sequence, splitWords, vocabulary } from "./ngrams.ts";
import { againstReferences, bestOf, needsExpected, referenceParam } from "./reference.ts";

/**
 * Grades the answer by the character n-grams that it shares with a reference. It suits any language.
 * @example chrf("Die Katze schläft.", { min: 0.5 })
 */
export const chrf = defineEvaluator({
  kind: "chrf",
  summary:
    "chrF, the F-score of shared character n-grams, as sacreBLEU computes it, but from 0 to 1. It suits any language. Of several references, the best counts.",
  params: z.strictObject({
    value: referenceParam,
    char_order: z.int().min(1).max(10).default(6).describe("The longest character n-gram."),
    word_order: z.int().min(0).max(4).default(0).describe("The longest word n-gram; 2 gives chrF++."),
    beta: z.number().positive().max(100).default(2).describe("How many times as much recall counts as precision."),
    lowercase: z.boolean().default(false).describe("Ignore case."),
    whitespace: z.boolean().default(false).describe("Keep white space in the character n-grams."),
    eps_smoothing: z
      .boolean()
      .default(false)
      .describe("Average the F-scores of all n-gram lengths, as the original chrF script does."),
    normalize: z
      .boolean()
      .optional()
      .describe("Set to `false` to tell apart the ways that an accent can be encoded, as sacreBLEU does."),
  }),
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create({ value, char_order, word_order, beta, lowercase, whitespace, eps_smoothing, normalize: composes = true }) {
    const cased = (text: string): string => {
      if (!composes) return lowercase ? text.toLowerCase() : text;
      return normalize(lowercase ? lowerCase(text) : text, "NFC");
    };
    const characters = (text: string): Sequence => codePoints(cased(whitespace ? text : text.replace(/\s+/g, "")));
    const words = (text: string): string[] => (word_order > 0 ? splitWords(cased(text)).flatMap(splitPunctuation) : []);
    const fScore = ({ precision, recall }: Rates): number =>
      precision === 0 ? 0 : Math.min(1, ((1 + beta ** 2) * precision * recall) / (beta ** 2 * precision + recall));

    return againstReferences(value, (text, references) =>
      bestOf(references, (reference) => {
        const encode = vocabulary();
        const rates = [
          ...ratesByLength(characters(text), characters(reference), char_order),
          ...ratesByLength(encode(words(text)), encode(words(reference)), word_order),
        ];
        const mean = (of: (each: Rates) => number, count = rates.length): number =>
          rates.reduce((sum, each) => sum + of(each), 0) / Math.max(count, 1);
        const [precision, recall] = [mean((each) => each.precision), mean((each) => each.recall)];
        const score = eps_smoothing ? mean(fScore, char_order + word_order) : fScore({ precision, recall });
        const comment = `chrF ${formatNumber(score)}, precision ${formatNumber(precision)}, recall ${formatNumber(recall)}`;
        return { value: score, comment };
      }),
    );
  },
});

interface Rates {
  precision: number;
  recall: number;
}

/** One entry for each n-gram length that both texts are long enough for. */
function ratesByLength(answer: Sequence, reference: Sequence, order: number): Rates[] {
  return ngramMatches(answer, [reference], Math.min(order, answer.length, reference.length)).map((matches, index) =>
    overlap(matches, ngramCount(answer, index + 1), ngramCount(reference, index + 1)),
  );
}

const PUNCTUATION = /[!-/:-@[-`{-~]/;

/** chrF++ splits one mark off a word: from its end, else from its start. */
function splitPunctuation(word: string): string[] {
  const cut = PUNCTUATION.test(word.slice(-1)) ? -1 : PUNCTUATION.test(word.slice(0, 1)) ? 1 : 0;
  return cut === 0 || word.length === 1 ? [word] : [word.slice(0, cut), word.slice(cut)];
}
