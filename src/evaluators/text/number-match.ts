import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { isRounded } from "../../core/util/long-integers.ts";
import { clip, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { integer, isWithin, type Rational } from "./answers/rational.ts";
import { lastNumber, onlyNumber, statedNumber } from "./answers/stated-number.ts";
import { needsExpected, valueOrExpected } from "./reference.ts";

/**
 * Checks that the number which the answer gives equals a number, or the case's `expected`.
 * @example numberMatch(42)
 */
export const numberMatch = defineEvaluator({
  kind: "number_match",
  summary:
    "The number that the text gives as its answer equals the expected one, compared exactly. That is the marked answer (`\\boxed{}`, `Answer:`), else the number that the text closes with. Reads `-$1,450.00`, `1.450,00`, `3/4`, `\\frac34`, `6.02 × 10²³`, `2.5 million` and `1億2000万`; `15%` is 15. A formula, a range or a pair of guesses is no number, and fails. See [Numbers and choices](answers.md).",
  params: z.strictObject({
    value: z.union([z.number(), z.string()]).optional().describe("The number. Defaults to the row's `expected`."),
    tolerance: z.number().nonnegative().default(0).describe("The greatest difference that passes."),
    decimal_comma: z
      .boolean()
      .default(false)
      .describe("Always read an answer's `1.450` as 1450 and its `1,450` as 1.45. Otherwise its language decides."),
    // A default here would change the hash that baselines hold for this check.
    pick: z
      .enum(["answer", "last"])
      .optional()
      .describe("Which number to compare: the `answer`, by default, or the `last` in the text, as papers on GSM8K do."),
  }),
  positional: ["value"],
  readsText: true,
  traits: needsExpected,
  create({ value, tolerance, decimal_comma, pick }) {
    const expectedOf = valueOrExpected(value, requireNumber);
    const margin = exactValue(tolerance) as Rational;
    const within = tolerance > 0 ? ` ± ${tolerance}` : "";
    const numberOf = pick === "last" ? lastNumber : statedNumber;
    return {
      check: expectedOf,
      grade({ text, testCase }) {
        const expected = expectedOf(testCase);
        const found = numberOf(text, decimal_comma);
        const wanted = expected.written + within;
        if (!found) return { value: false, comment: `has no number to compare with ${wanted}` };
        const subject = `the ${found.isMarked ? "marked answer" : "last number"}, ${clip(found.written, 40)},`;
        if (!found.value) return { value: false, comment: `${subject} is not one number to compare with ${wanted}` };
        const passed = [found.value, found.unrounded].some((each) => each && isWithin(each, expected.value, margin));
        return { value: passed, comment: `${subject} ${passed ? "is" : "is not"} ${wanted}` };
      },
    };
  },
});

function requireNumber(expected: unknown): { value: Rational; written: string } {
  if (isRounded(expected)) {
    const hint = "Put it in quotes, which keeps every digit.";
    throw new ProofmarkError("expected_unusable", `${expected} is too large to have been read exactly`, { hint });
  }
  const written = asText(expected);
  const value = typeof expected === "object" ? undefined : exactValue(written);
  if (value) return { value, written: clip(written.trim(), 40) };
  throw new ProofmarkError("expected_unusable", `number_match needs one number, not ${quote(written)}`);
}

function exactValue(number: number | string): Rational | undefined {
  const written = String(number);
  return /^-?\d+$/.test(written) ? integer(written) : onlyNumber(written);
}
