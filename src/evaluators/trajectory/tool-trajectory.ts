import { z } from "zod";
import { validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { readJson } from "../../core/util/json.ts";
import { plural } from "../../core/util/text.ts";
import { parseCell } from "../../datasets/values.ts";
import { defineEvaluator } from "../define.ts";
import { requireExact } from "../structure/json-answer.ts";
import { diffCalls } from "./format.ts";
import { alignInAnyOrder, alignInOrder, type ExpectedCall, matcherFor } from "./matching.ts";
import { toolArguments, toolName } from "./params.ts";

const callList = z.array(z.union([toolName, z.strictObject({ name: toolName, arguments: toolArguments.optional() })]));

/**
 * Checks that the tool calls match a list, one to one.
 * @example toolTrajectory(["lookup_order", "issue_refund"])
 */
export const toolTrajectory = defineEvaluator({
  kind: "tool_trajectory",
  summary: "The tool calls match a list, one to one. The value is the share that match; only a full match passes.",
  params: z.strictObject({
    calls: z
      .union([callList, z.string()])
      .optional()
      .describe("Each a `{ name, arguments }`, or a name alone for any arguments. Defaults to the row's `expected`."),
    mode: z
      .enum(["exact", "in_order", "any_order"])
      .default("exact")
      .describe("`exact` is these calls in this order and no others. The other two allow further calls."),
    args: z
      .enum(["exact", "subset", "ignore"])
      .default("exact")
      .describe("How arguments are compared. `subset` allows further ones."),
    empty: z
      .enum(["no_calls", "any_calls"])
      .optional()
      .describe("What an empty list accepts in the modes that allow further calls. Defaults to `no_calls`."),
  }),
  positional: ["calls"],
  traits: ({ calls }) => ({ needs: calls === undefined ? ["expected"] : [] }),
  create({ calls, mode, args, empty = "no_calls" }) {
    const fixed = calls === undefined ? undefined : readCalls(calls, "calls");
    // Each row is validated and then asked for its tools, so its calls are parsed once and kept for the second use.
    let latest: { testCase: Case; calls: ExpectedCall[] } | undefined;
    const expectedOf = (testCase: Case): ExpectedCall[] => {
      if (fixed) return fixed;
      if (latest?.testCase !== testCase) {
        latest = { testCase, calls: readCalls(testCase.expected, `the expected calls of case ${testCase.id}`) };
      }
      return latest.calls;
    };
    const align = mode === "any_order" ? alignInAnyOrder : alignInOrder;
    const matches = matcherFor(args);
    return {
      check: expectedOf,
      tools: (testCase) => expectedOf(testCase).map(({ name }) => name),
      grade({ transcript: { toolCalls }, testCase }) {
        const expected = expectedOf(testCase);
        const aligned = align(expected, toolCalls, matches);
        const matched = aligned.filter(({ state }) => state === "matched").length;
        // Any run at all holds an empty list, so allowing further calls would check nothing.
        const allowsNoOthers = mode === "exact" || (expected.length === 0 && empty === "no_calls");
        const needed = allowsNoOthers ? Math.max(expected.length, toolCalls.length) : expected.length;
        const passed = matched === needed;
        const found = `matched ${matched} of ${plural(expected.length, "expected call")}, of ${toolCalls.length} made`;
        return {
          value: passed ? 1 : matched / needed,
          passed,
          comment: passed ? found : `${found} ${diffCalls(aligned, args)}`,
          hasDiff: passed ? undefined : true,
        };
      },
    };
  },
});

/** Reads the expected calls. Text, such as a CSV cell, holds either JSON or one call on each line. */
function readCalls(written: unknown, label: string): ExpectedCall[] {
  if (typeof written === "string" && written.trim() === "") {
    throw new ProofmarkError("expected_missing", `There is only a blank for ${label}`, {
      hint: "For no call, write [].",
    });
  }
  const value = typeof written === "string" ? readCell(written) : written;
  return requireExact(validate(callList, [value].flat(), { label })).map((call) =>
    typeof call === "string" ? { name: call } : call,
  );
}

function readCell(text: string): unknown {
  const whole = readJson(text)?.value ?? parseCell(text);
  if (whole !== text) return whole;
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => readJson(line)?.value ?? parseCell(line));
}
