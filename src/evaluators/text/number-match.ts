import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { isRounded } from "../../core/util/long-integers.ts";
import { clip, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected, valueOrExpected } from "./reference.ts";
import { isWithin, lastNumber, onlyNumber, type WrittenNumber } from "./written-number.ts";

/**
 * Checks that the last number in the answer equals a number, or the case's `expected`.
 * @example numberMatch(42)
 */
export const numberMatch = defineEvaluator({
  kind: "number_match",
  summary:
    "The last number in the text equals the expected one, compared exactly. Reads `-$1,450.00`, `1.450,00`, `1 450`, `3/4`, `1½`, `1e-3`, `2.5 million` and `$5k`; `15%` is 15, and the dash in `10-12` is no sign. Numbers parsed out in words are not read.",
  params: z.strictObject({
    value: z.union([z.number(), z.string()]).optional().describe("The number. Defaults to the row's `expected`."),
    tolerance: z.number().nonnegative().default(0).describe("The greatest difference that passes."),
    decimal_comma: z
      .boolean()
      .default(false)
      .describe("Read an answer's `1.450` as 1450 and its `1,450` as 1.45, as most of Europe does."),
  }),
  positional: ["value"],
  readsText: true,
  traits: needsExpected,
  create({ value, tolerance, decimal_comma }) {
    const expectedOf = valueOrExpected(value, requireNumber);
    const margin = onlyNumber(String(tolerance)) as WrittenNumber;
    const within = tolerance > 0 ? ` ± ${tolerance}` : "";
    return {
      check: expectedOf,
      grade({ text, testCase }) {
        const expected = expectedOf(testCase);
        const found = lastNumber(text, decimal_comma);
        const wanted = expected.written + within;
        if (!found) return { value: false, comment: `has no number to compare with ${wanted}` };
        const passed = isWithin(found, expected, margin);
        const comment = `the last number, ${clip(found.written, 40)}, ${passed ? "is" : "is not"} ${wanted}`;
        return { value: passed, comment };
      },
    };
  },
});

function requireNumber(written: unknown): WrittenNumber {
  if (isRounded(written)) {
    const hint = "Put it in quotes, which keeps every digit.";
    throw new ProofmarkError("expected_unusable", `${written} is too large to have been read exactly`, { hint });
  }
  const number = typeof written === "object" ? undefined : onlyNumber(asText(written));
  if (number) return number;
  throw new ProofmarkError("expected_unusable", `number_match needs one number, not ${quote(asText(written))}`);
}
