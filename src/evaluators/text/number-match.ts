import { z } from "zod";
import { clip } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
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
  async create({ value, tolerance, decimal_comma, pick }) {
    const { isWithin, lastNumber, requireNumber, statedNumber } = await import("./answers/numbers.ts");
    const expectedOf = valueOrExpected(value, requireNumber);
    const margin = requireNumber(String(tolerance)).value;
    const within = tolerance > 0 ? ` ± ${tolerance}` : "";
    const numberOf = pick === "last" ? lastNumber : statedNumber;
    return {
      check: expectedOf,
      grade({ text, testCase }) {
        const expected = expectedOf(testCase);
        const found = numberOf(text, decimal_comma, testCase.input);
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
