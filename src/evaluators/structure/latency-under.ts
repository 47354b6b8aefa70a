import { z } from "zod";
import { atMost } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";

/**
 * Checks that the subject answered within this many milliseconds.
 * @example latencyUnder(2000)
 */
export const latencyUnder = defineEvaluator({
  kind: "latency_under",
  summary:
    "The subject answered within a time limit. Queueing and retries do not count; a recorded output without a latency is an error.",
  params: z.strictObject({ max: z.number().positive().describe("The longest time that passes, in milliseconds.") }),
  positional: ["max"],
  traits: () => ({ needs: ["latency"] }),
  create:
    ({ max }) =>
    ({ transcript }) => {
      const latency = transcript.latencyMs as number;
      const passed = atMost(latency, max);
      return {
        value: passed,
        comment: `${formatNumber(latency)} ms, ${passed ? "within" : "over"} the limit of ${max}`,
      };
    },
});
