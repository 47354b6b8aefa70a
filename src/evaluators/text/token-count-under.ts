import { z } from "zod";
import { plural } from "../../core/util/text.ts";
import { type CountTokens, loadTokenCounter } from "../../core/util/tokens.ts";
import { defineEvaluator, type Outcome } from "../define.ts";

/** How far past `max` the tokens are still counted, so that the comment can give their number. */
const OVERSHOOT = 10_000;

/**
 * Checks that the answer has at most this many tokens.
 * @example tokenCountUnder(300)
 */
export const tokenCountUnder = defineEvaluator({
  kind: "token_count_under",
  summary:
    "The text has at most `max` tokens, by OpenAI's o200k_base tokenizer. Other model families split text somewhat differently.",
  params: z.strictObject({ max: z.int().positive().describe("The most tokens that pass.") }),
  positional: ["max"],
  readsText: true,
  create({ max }) {
    let countTokens: CountTokens | undefined;
    const grade = (text: string, count: CountTokens): Outcome => {
      countTokens = count;
      const tokens = count(text, max + OVERSHOOT);
      const found = tokens > max + OVERSHOOT ? `at least ${tokens} tokens` : plural(tokens, "token");
      return { value: tokens <= max, comment: `${found}, ${tokens <= max ? "within" : "over"} the limit of ${max}` };
    };
    return ({ text }) => {
      // A token is at least one byte, so a short text needs no tokenizer.
      if (Buffer.byteLength(text) <= max) return { value: true, comment: `within the limit of ${max} tokens` };
      return countTokens ? grade(text, countTokens) : loadTokenCounter().then((count) => grade(text, count));
    };
  },
});
