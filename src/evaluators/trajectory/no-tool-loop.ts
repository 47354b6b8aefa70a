import { z } from "zod";
import type { ToolCall } from "../../core/model/transcript.ts";
import { hashOf } from "../../core/util/hash.ts";
import { plural } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { formatCall } from "./format.ts";

/**
 * Checks that the subject does not repeat a tool call again and again with the same arguments.
 * @example noToolLoop(3)
 */
export const noToolLoop = defineEvaluator({
  kind: "no_tool_loop",
  summary: "No call is made again and again with the same arguments within one user turn, in a row or in a cycle.",
  params: z.strictObject({
    max_repeats: z.int().positive().default(2).describe("How many times the same call may be made."),
  }),
  positional: ["max_repeats"],
  create: ({ max_repeats }) => ({
    tools: () => [],
    grade({ transcript: { toolCalls } }) {
      const loop = groupsOver(max_repeats, toolCalls, ({ turn = 0, name }) => `${turn}:${name}`)
        .flatMap((calls) => groupsOver(max_repeats, calls, (call) => hashOf(call.arguments ?? {})))
        .sort((a, b) => b.length - a.length)[0];
      return loop
        ? { value: false, comment: `called ${formatCall(loop[0] as ToolCall)} ${loop.length} times in one turn` }
        : { value: true, comment: `made no call more than ${plural(max_repeats, "time")} in one turn` };
    },
  }),
});

function groupsOver(size: number, calls: ToolCall[], keyOf: (call: ToolCall) => string): ToolCall[][] {
  return [...Map.groupBy(calls, keyOf).values()].filter((group) => group.length > size);
}
