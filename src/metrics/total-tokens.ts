import { z } from "zod";
import { totalOverAnswers } from "./answers.ts";
import { defineMetric } from "./define.ts";

/**
 * The tokens that the subject used over the whole run.
 * @example totalTokens(100_000)
 */
export const totalTokens = defineMetric({
  kind: "total_tokens",
  summary: 'The tokens that the subject used over the whole run. It is "unknown" when an answer reports no usage.',
  params: z.strictObject({ of: z.enum(["all", "input", "output"]).default("all").describe("Which tokens to count.") }),
  positional: ["max"],
  traits: () => ({ scale: [0, Infinity] }),
  start: ({ of }) =>
    totalOverAnswers(
      "usage",
      ({ usage }) => usage && (of === "output" ? 0 : usage.inputTokens) + (of === "input" ? 0 : usage.outputTokens),
      (total) => ({ value: total }),
    ),
});
