import { z } from "zod";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { phraseMarkers, phraseSearch, searchParams } from "./phrase-search.ts";
import { needsExpected, phrases, textsOf, valueOrExpected } from "./reference.ts";

/**
 * Checks that the answer contains a phrase, ignoring case. With no phrase, it looks for the case's `expected`.
 * @example contains("30 days")
 */
export const contains = defineEvaluator({
  kind: "contains",
  summary:
    'The text contains a phrase, or all or any of several. Ignores case, typography, Markdown emphasis and line breaks. A number must be whole: "30 days" is not found in "130 days".',
  params: z.strictObject({
    value: phrases.optional().describe("A phrase or a list of phrases. Defaults to the row's `expected`."),
    match: z.enum(["all", "any"]).default("all").describe("How many of a list must occur."),
    ...searchParams.shape,
  }),
  positional: ["value"],
  readsText: true,
  traits: (params) => ({ ...needsExpected(params), seeks: "wanted" }),
  maskMarkers: phraseMarkers(false),
  create({ value, match, ...params }, { negated = false }) {
    const options = { ...params, forbidden: negated };
    const searchOf = valueOrExpected(value, (written) => phraseSearch(textsOf(written), options));
    return {
      check: ({ expected, expectedList }) => void textsOf(value ?? expectedList ?? expected),
      grade({ text, testCase }) {
        const { found, missing } = searchOf(testCase)(text);
        const passed = match === "any" ? found.length > 0 : missing.length === 0;
        return { value: passed, comment: passed ? `contains ${listSome(found)}` : `lacks ${listSome(missing)}` };
      },
    };
  },
});
