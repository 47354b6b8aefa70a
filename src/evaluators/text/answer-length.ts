import { z } from "zod";
import { lazyRegex } from "../../core/util/lazy-regex.ts";
import { plural } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { isAscii, normalize } from "./fold.ts";
import { UNSPACED, wordSpacer } from "./unspaced.ts";

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

const spaceWords = wordSpacer(UNSPACED);

/** A word has a letter or a digit. It ends at a space, or at a mark that needs no space after it, such as — or 、. */
const word = lazyRegex(String.raw`[\p{L}\p{N}][^\s\u200b|—…、。，；：！？（）،؛།་፡።]*`, "gu");
const wordCharacters = lazyRegex(String.raw`[\p{L}\p{N}_]+`, "gu");

const WORD_COUNTS = {
  unicode: (text: string): number =>
    isAscii(text) ? countMatches(text, /[A-Za-z\d][^\s|]*/g) : countMatches(spaceWords(normalize(text, "NFC")), word()),
  whitespace: (text: string): number => countMatches(text, /\S+/g),
  ifeval: (text: string): number => countMatches(text, wordCharacters()),
};

function countCharacters(text: string): number {
  return text.length - countMatches(text, SURROGATE_PAIR);
}

/**
 * Checks that the length of the answer lies within bounds.
 * @example answerLength({ max: 200 })
 */
export const answerLength = defineEvaluator({
  kind: "answer_length",
  summary: "The text's length lies within bounds, both included. White space at its ends does not count.",
  params: z
    .strictObject({
      min: z.int().nonnegative().optional().describe("The least length."),
      max: z.int().nonnegative().optional().describe("The greatest length."),
      unit: z.enum(["characters", "words"]).default("characters").describe("Characters are Unicode code points."),
      tokenize: z
        .enum(["unicode", "whitespace", "ifeval"])
        .optional()
        .describe(
          "What a word is. `unicode`, the default, finds words in every script, and leaves out marks that stand alone. `whitespace` counts what spaces separate, and `ifeval` runs of letters and digits.",
        ),
    })
    .refine(({ min, max }) => min !== undefined || max !== undefined, "Give min, max or both.")
    .refine(({ min = 0, max = min }) => min <= max, "min is above max, so nothing could pass.")
    .refine(({ unit, tokenize }) => !tokenize || unit === "words", "tokenize needs unit: words."),
  readsText: true,
  create({ min = 0, max = Number.POSITIVE_INFINITY, unit, tokenize = "unicode" }) {
    const count = unit === "words" ? WORD_COUNTS[tokenize] : countCharacters;
    const noun = unit.slice(0, -1);
    return ({ text }) => {
      const length = count(text.trim());
      const fault = length < min ? `, under the minimum of ${min}` : length > max ? `, over the maximum of ${max}` : "";
      return { value: fault === "", comment: plural(length, noun) + fault };
    };
  },
});

/** `pattern` has the g flag, and matches no empty text. */
function countMatches(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}
