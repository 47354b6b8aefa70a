import { z } from "zod";
import { plural } from "../core/util/text.ts";
import { answerOf } from "./answers.ts";
import { defineMetric } from "./define.ts";
import { percentileOf, percentSchema } from "./quantile.ts";

/**
 * A percentile of the subject's latency, in milliseconds.
 * @example latencyPercentile(95, 2000)
 */
export const latencyPercentile = defineMetric({
  kind: "latency_percentile",
  summary: "A percentile of the subject's latency in milliseconds, without queueing and retries.",
  params: z.strictObject({ p: percentSchema.default(95) }),
  positional: ["p", "max"],
  traits: () => ({ scale: [0, Infinity], needs: { latency: true } }),
  start({ p }) {
    const latencies: number[] = [];
    let untimed = 0;
    return {
      add(result) {
        const answer = answerOf(result);
        if (answer?.latencyMs !== undefined) latencies.push(answer.latencyMs);
        else if (answer) untimed++;
      },
      finish() {
        if (latencies.length === 0) return undefined;
        const comment = `p${p} of ${plural(latencies.length, "answer")}, in ms`;
        return { value: percentileOf(latencies, p), comment: untimed ? `${comment}; ${untimed} not timed` : comment };
      },
    };
  },
});
