import { z } from "zod";
import { atMost } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";

/**
 * Checks that the subject spent at most this many euros on the case.
 * @example costUnder(0.01)
 */
export const costUnder = defineEvaluator({
  kind: "cost_under",
  summary: "The subject's spending on the case stays within a limit. An unknown price is an error, never a pass.",
  params: z.strictObject({ max: z.number().nonnegative().describe("The highest cost that passes, in euros.") }),
  positional: ["max"],
  traits: () => ({ needs: ["cost"] }),
  create:
    ({ max }) =>
    ({ transcript }) => {
      const cost = transcript.costEur as number;
      const passed = atMost(cost, max);
      return { value: passed, comment: `€${formatNumber(cost)}, ${passed ? "within" : "over"} the limit of €${max}` };
    },
});
