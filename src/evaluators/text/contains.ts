import { z } from "zod";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { caseSensitiveParam, phraseMarkers, phraseSearch } from "./phrase-search.ts";
import { needsExpected, phrases, textsOf, valueOrExpected } from "./reference.ts";

/**
 * Checks that the answer contains a phrase, ignoring case. With no phrase, it looks for the case's `expected`.
 * @example contains("30 days")
 */
export const contains = defineEvaluator({
  kind: "contains",
  summary: "The text contains a phrase, or all or any of several. Ignores case, Unicode form and the style of quotes.",
  params: z.strictObject({
    value: phrases.optional().describe("A phrase or a list of phrases. Defaults to the row's `expected`."),
    match: z.enum(["all", "any"]).default("all").describe("How many of a list must occur."),
    case_sensitive: caseSensitiveParam,
  }),
  positional: ["value"],
  readsText: true,
  traits: (params) => ({ ...needsExpected(params), seeks: "wanted" }),
  maskMarkers: phraseMarkers,
  create({ value, match, case_sensitive }) {
    const searchOf = valueOrExpected(value, (written) => phraseSearch(textsOf(written), case_sensitive));
    return {
      check: ({ expected }) => void textsOf(value ?? expected),
      grade({ text, testCase }) {
        const { found, missing } = searchOf(testCase)(text);
        const passed = match === "any" ? found.length > 0 : missing.length === 0;
        return { value: passed, comment: passed ? `contains ${listSome(found)}` : `lacks ${listSome(missing)}` };
      },
    };
  },
});
