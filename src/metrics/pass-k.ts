import { z } from "zod";
import { ProofmarkError } from "../core/errors.ts";
import { plural, quote } from "../core/util/text.ts";
import { meanInterval, momentsOf } from "../stats/intervals.ts";
import { chanceAllPass, chanceAnyPasses } from "../stats/trials.ts";
import { defineMetric, type MetricDeclaration } from "./define.ts";

const params = z.strictObject({ k: z.int().min(1).describe("How many trials; every case needs at least as many.") });

/** What `pass_at_k` and `pass_hat_k` share: the mean over cases of an estimate from each case's trials. */
function perCaseEstimateMetric(
  estimate: (passed: number, trials: number, k: number) => number,
): Pick<MetricDeclaration<typeof params>, "params" | "traits" | "start"> {
  return {
    params,
    traits: ({ k }) => ({ scale: [0, 1], covers: "all", needs: { trials: k } }),
    start({ k }) {
      const cases = new Map<string, { passed: number; failed: number; errored: number }>();
      return {
        add({ id, status }) {
          const trials = cases.get(id) ?? { passed: 0, failed: 0, errored: 0 };
          trials[status]++;
          cases.set(id, trials);
        },
        finish() {
          const values: number[] = [];
          let [worst, best] = [0, 0];
          for (const [id, { passed, failed, errored }] of cases) {
            const trials = passed + failed + errored;
            if (trials < k) {
              throw new ProofmarkError(
                "too_few_trials",
                `k is ${k}, and case ${quote(id)} has ${plural(trials, "trial")}`,
              );
            }
            worst += estimate(passed, trials, k);
            best += estimate(passed + errored, trials, k);
            if (passed + failed >= k) values.push(estimate(passed, passed + failed, k));
          }
          if (values.length === 0) return undefined;
          const moments = momentsOf(values);
          return {
            value: moments.sum / moments.count,
            interval: meanInterval(moments),
            range: [worst / cases.size, best / cases.size],
          };
        },
      };
    },
  };
}

/**
 * The chance that at least one of k trials of a case passes, averaged over the cases.
 * @example passAtK(3, 0.9)
 */
export const passAtK = defineMetric({
  kind: "pass_at_k",
  summary: "The chance that at least one of k trials of a case passes, averaged over cases.",
  positional: ["k", "min"],
  ...perCaseEstimateMetric(chanceAnyPasses),
});

/**
 * The chance that all of k trials of a case pass, averaged over the cases.
 * @example passHatK(3, 0.7)
 */
export const passHatK = defineMetric({
  kind: "pass_hat_k",
  summary: "The chance that all of k trials of a case pass (pass^k), averaged over cases: how reliable a subject is.",
  positional: ["k", "min"],
  ...perCaseEstimateMetric(chanceAllPass),
});
