import { z } from "zod";
import { asText } from "../../core/model/case.ts";
import { redact } from "../../core/util/redact.ts";
import { listSome, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { type Fold, fold, foldsFor, isAscii, normalize } from "./fold.ts";
import { needsExpected } from "./reference.ts";

/**
 * Checks that the answer equals a text, or the case's `expected`, apart from white space at its ends.
 * @example exactMatch("yes")
 */
export const exactMatch = defineEvaluator({
  kind: "exact_match",
  summary:
    "The text equals the expected text, apart from white space at its ends, line-ending style and the way that accents are encoded. For JSON, use `json_match`.",
  params: z.strictObject({
    value: z
      .union([z.string(), z.array(z.string()).min(1)])
      .optional()
      .describe("The text, or a list of texts of which any will do. Defaults to the row's `expected`."),
    case_sensitive: z.boolean().default(true).describe("Set to `false` to ignore case and Unicode form."),
    trim: z.boolean().default(true).describe("Ignore white space at the start and end."),
  }),
  positional: ["value"],
  readsText: true,
  traits: (params) => ({ ...needsExpected(params), seeks: "wanted", whole: true }),
  create({ value, case_sensitive, trim }) {
    const canonical = (text: string, foldCase: Fold = fold): string => {
      const plain = (trim ? text.trim() : text).replaceAll("\r\n", "\n");
      return case_sensitive ? normalize(plain, "NFC") : foldCase(plain);
    };
    return ({ text, testCase }) => {
      const written = value ?? testCase.expected;
      const accepted = Array.isArray(written) ? written.map(asText) : [asText(written)];
      // A cell that spells a list of texts may be the answer itself, or list the answers.
      const listed = value === undefined ? testCase.expectedList : undefined;
      if (listed?.every((each) => typeof each === "string")) accepted.push(...listed);
      const answer = canonical(text);
      const equal = accepted.find((each) =>
        case_sensitive || (isAscii(text) && isAscii(each))
          ? canonical(each) === answer
          : foldsFor(text, each).some((foldCase) => canonical(each, foldCase) === canonical(text, foldCase)),
      );
      if (equal !== undefined) return { value: true, comment: `equals ${quote(equal)}` };
      const wanted = listSome(accepted.map((each) => quote(each)));
      // Mask secrets first. Later masking would not recognise one that was case-folded or cut.
      const where =
        accepted.length === 1 ? firstDifference(canonical(redact(text)), canonical(accepted[0] as string)) : "";
      return { value: false, comment: `is ${quote(text)}, not ${wanted}${where}` };
    };
  },
});

/** Says where two long texts first differ, since their quoted beginnings may look the same. */
function firstDifference(answer: string, expected: string): string {
  let same = 0;
  while (same < answer.length && answer[same] === expected[same]) same++;
  if (same < 40) return "";
  return `; after ${same} characters it has ${quote(answer.slice(same), 30)} for ${quote(expected.slice(same), 30)}`;
}
