import { z } from "zod";
import type { Transcript } from "../../core/model/transcript.ts";
import { plural } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";

/**
 * Checks that the subject took at most this many steps. The tool calls of one model reply are one step.
 * @example maxSteps(5)
 */
export const maxSteps = defineEvaluator({
  kind: "max_steps",
  summary: "The subject took at most so many steps. A step is one tool call, or several made in one model reply.",
  params: z.strictObject({ max: z.int().nonnegative().describe("The most steps that pass.") }),
  positional: ["max"],
  create: ({ max }) => ({
    tools: () => [],
    grade({ transcript }) {
      const steps = countSteps(transcript);
      return { value: steps <= max, comment: `took ${plural(steps, "step")}; the limit is ${max}` };
    },
  }),
});

/** An agent that sends no messages may still tell its own count, which can include steps that called no tool. */
function countSteps({ toolCalls, messages, steps = 0 }: Transcript): number {
  const replies = new Set(toolCalls.map(({ turn, step }, index) => (step === undefined ? index : `${turn}:${step}`)));
  return messages ? replies.size : Math.max(replies.size, steps);
}
