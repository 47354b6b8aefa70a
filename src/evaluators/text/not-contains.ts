import { z } from "zod";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { caseSensitiveParam, phraseMarkers, phraseSearch } from "./phrase-search.ts";
import { phrases } from "./reference.ts";

/**
 * Checks that no reply contains any of the phrases, ignoring case.
 * @example notContains(["guarantee", "promise"])
 */
export const notContains = defineEvaluator({
  kind: "not_contains",
  summary: "The text contains none of the phrases. Ignores case, Unicode form and the style of quotes.",
  params: z.strictObject({
    value: phrases.describe("A forbidden phrase, or a list of them."),
    case_sensitive: caseSensitiveParam,
  }),
  positional: ["value"],
  readsText: true,
  traits: () => ({ seeks: "forbidden" }),
  maskMarkers: phraseMarkers,
  create({ value, case_sensitive }) {
    const search = phraseSearch([value].flat(), case_sensitive);
    return ({ text }) => {
      const { found, missing } = search(text);
      const passed = found.length === 0;
      return { value: passed, comment: passed ? `free of ${listSome(missing)}` : `contains ${listSome(found)}` };
    };
  },
});
