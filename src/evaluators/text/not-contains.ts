import { z } from "zod";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { phraseMarkers, phraseSearch, searchParams } from "./phrase-search.ts";
import { phrases } from "./reference.ts";

/**
 * Checks that no reply contains any of the phrases, ignoring case.
 * @example notContains(["guarantee", "promise"])
 */
export const notContains = defineEvaluator({
  kind: "not_contains",
  summary:
    "The text contains none of the phrases, even as part of a word or a number. Ignores case, typography, Markdown emphasis and line breaks.",
  params: z.strictObject({
    value: phrases.describe("A forbidden phrase, or a list of them."),
    ...searchParams.shape,
  }),
  positional: ["value"],
  readsText: true,
  traits: () => ({ seeks: "forbidden" }),
  maskMarkers: phraseMarkers(true),
  create({ value, ...params }, { negated = false }) {
    const search = phraseSearch([value].flat(), { ...params, forbidden: !negated });
    return ({ text }) => {
      const { found, missing } = search(text);
      const passed = found.length === 0;
      return { value: passed, comment: passed ? `free of ${listSome(missing)}` : `contains ${listSome(found)}` };
    };
  },
});
