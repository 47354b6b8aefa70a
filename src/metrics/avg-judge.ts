import { z } from "zod";
import type { Interval } from "../core/model/score.ts";
import { plural } from "../core/util/text.ts";
import { CaseMean } from "./case-mean.ts";
import { defineMetric } from "./define.ts";

const outOfTen = ([low, high]: Interval): Interval => [low * 10, high * 10];

/**
 * The mean of all judge scores, out of 10.
 * @example avgJudge(7)
 */
export const avgJudge = defineMetric({
  kind: "avg_judge",
  summary: "The mean of all judge scores, out of 10.",
  params: z.strictObject({}),
  positional: ["min"],
  traits: () => ({
    scale: [0, 10],
    covers: ({ source }) => source === "JUDGE",
    readsGrades: true,
    needs: { judge: true },
  }),
  start(_params, { repeats }) {
    const byCase = new CaseMean(repeats);
    const judgesPerCase = new Set<number>();
    let [total, count] = [0, 0];
    return {
      add({ id, status, scores }) {
        if (status === "errored") return byCase.add(id, null);
        let [sum, judges] = [0, 0];
        for (const { source, value } of scores) {
          if (source !== "JUDGE") continue;
          sum += Number(value);
          judges++;
        }
        if (judges === 0) return;
        byCase.add(id, sum / judges);
        judgesPerCase.add(judges);
        total += sum;
        count += judges;
      },
      finish() {
        const mean = byCase.finish();
        if (!mean) return undefined;
        const comment = `out of 10, over ${plural(count, "judgement")}`;
        // The interval and the range take the case as the unit, which holds only where cases weigh alike.
        if (judgesPerCase.size > 1) return { value: (10 * total) / count, comment };
        const { value, interval, range } = mean;
        return {
          value: 10 * value,
          comment,
          interval: interval && outOfTen(interval),
          range: range && outOfTen(range),
        };
      },
    };
  },
});
