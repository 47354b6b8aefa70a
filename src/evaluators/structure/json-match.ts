import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { atLeast } from "../../core/model/score.ts";
import { readJson } from "../../core/util/json.ts";
import { listSome, plural, quote } from "../../core/util/text.ts";
import { parseCell } from "../../datasets/values.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected, valueOrExpected } from "../text/reference.ts";
import { gradeJson, requireExact, strictParam } from "./json-answer.ts";
import { diffJson } from "./json-diff.ts";

/**
 * Compares a JSON answer with the expected JSON, field by field.
 * @example jsonMatch({ value: { status: "ok" }, allow_extra: true })
 */
export const jsonMatch = defineEvaluator({
  kind: "json_match",
  summary:
    "Compares a JSON answer with the expected JSON, objects by key, lists by position, and integers to their last digit. The value is the share of fields that match, and the comment lists the others.",
  params: z.strictObject({
    value: z.unknown().optional().describe("The expected JSON, or its text. Defaults to the row's `expected`."),
    allow_extra: z.boolean().default(false).describe("Ignore keys that the expected objects do not have."),
    min: z.number().min(0).max(1).default(1).describe("The least share of matching fields that passes a case."),
    strict: strictParam,
  }),
  readsText: true,
  traits: needsExpected,
  create({ value, allow_extra, min, strict }) {
    const expectedOf = valueOrExpected(value, requireJson);
    return {
      check: expectedOf,
      grade: ({ text, testCase }) =>
        gradeJson(text, strict, (answer) => {
          const { fields, wrong, differences } = diffJson(expectedOf(testCase), answer, allow_extra);
          const share = (fields - wrong) / fields;
          const tally = `matches ${fields - wrong} of ${plural(fields, "field")}`;
          const comment = wrong === 0 ? tally : `${tally}: ${listSome(differences, differences.length, wrong)}`;
          return { value: share, passed: min === 1 ? wrong === 0 : atLeast(share, min), comment };
        }),
    };
  },
});

function requireJson(written: unknown): unknown {
  if (typeof written !== "string") return requireExact(written);
  const json = readJson(written);
  if (json) return json.value;
  const printed = parseCell(written);
  if (printed !== written) return printed;
  throw new ProofmarkError("expected_unusable", `json_match needs JSON, not ${quote(written)}`);
}
