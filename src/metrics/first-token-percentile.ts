import { z } from "zod";
import { plural } from "../core/util/text.ts";
import { answerOf } from "./answers.ts";
import { defineMetric } from "./define.ts";
import { percentileOf, percentSchema } from "./quantile.ts";

/**
 * A percentile of the time until the subject's answer begins, in milliseconds.
 * @example firstTokenPercentile(95, 800)
 */
export const firstTokenPercentile = defineMetric({
  kind: "first_token_percentile",
  summary:
    "A percentile of the time until the answer's first text, in milliseconds. It makes a model stream. An answer that was not streamed counts with its whole latency.",
  params: z.strictObject({ p: percentSchema.default(95) }),
  positional: ["p", "max"],
  traits: () => ({ scale: [0, Infinity], needs: { latency: true, stream: true } }),
  start({ p }) {
    const times: number[] = [];
    let whole = 0;
    let untimed = 0;
    return {
      add(result) {
        const answer = answerOf(result);
        if (!answer) return;
        const time = answer.firstTokenMs ?? answer.latencyMs;
        if (time === undefined) untimed++;
        else times.push(time);
        if (time !== undefined && answer.firstTokenMs === undefined) whole++;
      },
      finish() {
        if (times.length === 0) return undefined;
        const remarks = [
          `p${p} of ${plural(times.length, "answer")}, in ms`,
          whole > 0 && `${whole} with no streamed text, timed to the end`,
          untimed > 0 && `${untimed} not timed`,
        ];
        return { value: percentileOf(times, p), comment: remarks.filter(Boolean).join("; ") };
      },
    };
  },
});
