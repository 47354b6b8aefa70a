import { z } from "zod";
import { compileJsonPath } from "../../core/sandbox/json-path.ts";
import { readJson } from "../../core/util/json.ts";
import { listSome } from "../../core/util/text.ts";
import { parseCell } from "../../datasets/values.ts";
import { defineEvaluator, type Grader } from "../define.ts";
import { needsExpected, valueOrExpected } from "../text/reference.ts";
import { gradeJson, requireExact, showJson, strictParam } from "./json-answer.ts";
import { jsonEquals } from "./json-diff.ts";

/**
 * Checks that the value at a JSONPath in a JSON answer equals the expected one, or just exists.
 * @example jsonPath("$.status", { value: "ok" })
 */
export const jsonPath = defineEvaluator({
  kind: "json_path",
  summary: "The value at a JSONPath (RFC 9535) in a JSON answer equals the expected one, or just exists.",
  params: z
    .strictObject({
      path: z.string().describe("Such as `$.order.items[0].sku`."),
      value: z
        .unknown()
        .optional()
        .describe(
          "Any JSON value. Text also matches the JSON that it spells, since a CSV cell `42` is text. Defaults to the row's `expected`.",
        ),
      exists: z.literal(true).optional().describe("Check only that the path leads to a value."),
      match: z.enum(["all", "any"]).default("all").describe("How many of several values at the path must be equal."),
      strict: strictParam,
    })
    .refine(({ value, exists }) => !exists || value === undefined, "Give value or exists, not both."),
  positional: ["path"],
  readsText: true,
  traits: (params) => ({ ...(!params.exists && needsExpected(params)), seeks: "wanted", whole: true }),
  async create({ path, value, exists, match, strict }, { trusted }) {
    const select = await compileJsonPath(path, trusted);
    const expectedOf = valueOrExpected(value, possibleValues);
    const grade: Grader["grade"] = ({ text, testCase }) =>
      gradeJson(text, strict, (answer) => {
        const found = select(answer);
        if (found.length === 0) return { value: false, comment: `nothing is at ${path}` };
        const shown = found.slice(0, 5).map((each) => showJson(each));
        const comment = `${path} is ${listSome(shown, 5, found.length)}`;
        if (exists) return { value: true, comment };
        const readings = expectedOf(testCase);
        const equal = (each: unknown): boolean => readings.some((reading) => jsonEquals(reading, each));
        const passed = match === "all" ? found.every(equal) : found.some(equal);
        return { value: passed, comment: passed ? comment : `${comment}; expected ${showJson(readings[0])}` };
      });
    return { check: exists ? undefined : expectedOf, grade };
  },
});

function possibleValues(written: unknown): unknown[] {
  if (typeof written !== "string") return [requireExact(written)];
  const parsed = readJson(written, true);
  return [written, parsed ? parsed.value : parseCell(written)];
}
