import { z } from "zod";
import { findJson, whyNotJson } from "../../core/util/json.ts";
import { defineEvaluator } from "../define.ts";
import { strictParam } from "./json-answer.ts";

/**
 * Checks that the answer is one JSON value, or has one code fence that holds it.
 * @example isJson({ strict: true })
 */
export const isJson = defineEvaluator({
  kind: "is_json",
  summary: "The text is one JSON value, or has one code fence of JSON, whatever prose and other code surround it.",
  params: z.strictObject({ strict: strictParam }),
  readsText: true,
  create:
    ({ strict }) =>
    ({ text }) =>
      findJson(text, strict)
        ? { value: true, comment: "is JSON" }
        : { value: false, comment: whyNotJson(text, strict) },
});
