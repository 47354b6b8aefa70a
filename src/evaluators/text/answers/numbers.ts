import { ProofmarkError } from "../../../core/errors.ts";
import { asText } from "../../../core/model/case.ts";
import { isRounded } from "../../../core/util/long-integers.ts";
import { clip, quote } from "../../../core/util/text.ts";
import { integer, type Rational } from "./rational.ts";
import { onlyNumber } from "./stated-number.ts";

export { isWithin } from "./rational.ts";
export { lastNumber, statedNumber } from "./stated-number.ts";

/** The exact value of what a row expects. */
export function requireNumber(expected: unknown): { value: Rational; written: string } {
  if (isRounded(expected)) {
    const hint = "Put it in quotes, which keeps every digit.";
    throw new ProofmarkError("expected_unusable", `${expected} is too large to have been read exactly`, { hint });
  }
  const written = asText(expected);
  const value = typeof expected === "object" ? undefined : exactValue(written);
  if (value) return { value, written: clip(written.trim(), 40) };
  throw new ProofmarkError("expected_unusable", `number_match needs one number, not ${quote(written)}`);
}

function exactValue(written: string): Rational | undefined {
  return /^-?\d+$/.test(written) ? integer(written) : onlyNumber(written);
}
