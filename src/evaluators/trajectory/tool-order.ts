import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { formatCall } from "./format.ts";
import { toolName } from "./params.ts";

/**
 * Checks that the first tool is called only after the second, or not at all.
 * @example toolOrder("issue_refund", "lookup_order")
 */
export const toolOrder = defineEvaluator({
  kind: "tool_order",
  summary: "A tool is called only after another, or not at all. Two calls in one model reply are not in order.",
  params: z
    .strictObject({
      name: toolName.describe("The tool that must wait."),
      after: toolName.describe("The tool that must come first."),
    })
    .refine(({ name, after }) => name !== after, "Name two different tools."),
  positional: ["name", "after"],
  create: ({ name, after }) => ({
    tools: () => [name, after],
    grade({ transcript: { toolCalls } }) {
      const position = toolCalls.findIndex((call) => call.name === name);
      const first = toolCalls[position];
      if (!first) return { value: true, comment: `never called ${name}` };
      const waited = toolCalls
        .slice(0, position)
        .some((call) => call.name === after && (call.step === undefined || call.step !== first.step));
      return { value: waited, comment: `called ${formatCall(first)} ${waited ? "after" : "with no earlier"} ${after}` };
    },
  }),
});
