import { z } from "zod";
import { plural } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

const UNITS = {
  characters: (text: string): number => text.length - countMatches(text, SURROGATE_PAIR),
  words: (text: string): number => countMatches(text, /\S+/g),
};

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
      unit: z
        .enum(["characters", "words"])
        .default("characters")
        .describe("Characters are Unicode code points; words are what white space separates."),
    })
    .refine(({ min, max }) => min !== undefined || max !== undefined, "Give min, max or both.")
    .refine(({ min = 0, max = min }) => min <= max, "min is above max, so nothing could pass."),
  readsText: true,
  create({ min = 0, max = Number.POSITIVE_INFINITY, unit }) {
    const noun = unit.slice(0, -1);
    return ({ text }) => {
      const length = UNITS[unit](text.trim());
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
