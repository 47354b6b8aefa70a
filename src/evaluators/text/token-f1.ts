import { z } from "zod";
import { lazyRegex } from "../../core/util/lazy-regex.ts";
import { defineEvaluator } from "../define.ts";
import { describeOverlap, ngramMatches, overlap, splitWords, vocabulary } from "./ngrams.ts";
import { againstReferences, bestOf, needsExpected, referenceParam } from "./reference.ts";
import { plainText, tokensOf } from "./words.ts";

const ARTICLES = new Set(["a", "an", "the"]);

/**
 * Grades the answer by the F1 of the words that it shares with a reference.
 * @example tokenF1("in Paris", { min: 0.7 })
 */
export const tokenF1 = defineEvaluator({
  kind: "token_f1",
  summary:
    "The F1 of the words that the text shares with a reference. Order, case, punctuation and English articles do not count. Of several references, the best counts.",
  params: z.strictObject({
    value: referenceParam,
    tokenize: z
      .enum(["unicode", "squad"])
      .optional()
      .describe(
        "`unicode`, the default, sees every script and keeps numbers whole. `squad` is SQuAD's rule, which deletes ASCII punctuation and splits at spaces.",
      ),
  }),
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create: ({ value, tokenize }) =>
    againstReferences(value, (text, references) =>
      bestOf(references, (reference) => {
        const encode = vocabulary();
        const [answer, wanted] = (tokenize === "squad" ? squadWords : contentWords)(text, reference);
        const [matches = 0] = ngramMatches(encode(answer), [encode(wanted)], 1);
        const details = overlap(matches, answer.length, wanted.length);
        return { value: details.f, comment: describeOverlap(details), details };
      }),
    ),
});

type Pair = [answer: string[], reference: string[]];

function contentWords(text: string, reference: string): Pair {
  const [answer, wanted] = [allWords(text), allWords(reference)];
  // An "a" at the end is no article, as in "vitamin A" or the choice "A", and "the" may be all that there is.
  const last = wanted.at(-1);
  const counts = (word: string): boolean => word === last || !ARTICLES.has(word);
  return [answer.filter(counts), wanted.filter(counts)];
}

/** A hyphen, an apostrophe or a dot between two letters is dropped, so that e-mail is email and U.S. is US. */
function allWords(text: string): string[] {
  return tokensOf(plainText(text).replace(/[-'.](?<=[a-zß-ӿ].)(?=[a-zß-ӿ])/g, ""));
}

const squadArticle = lazyRegex(String.raw`(?<![\p{L}\p{N}])(?:an?|the)(?![\p{L}\p{N}])`, "gu");

/** The rule of SQuAD's evaluation script. */
function squadWords(...texts: [string, string]): Pair {
  const bare = texts.map((text) => text.toLowerCase().replace(/[!-/:-@[-`{-~]/g, ""));
  return bare.map((text) => splitWords(text.replace(squadArticle(), " "))) as Pair;
}
