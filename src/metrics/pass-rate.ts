import { z } from "zod";
import { CaseMean } from "./case-mean.ts";
import { defineMetric } from "./define.ts";

/**
 * The share of cases that pass all of their checks.
 * @example passRate(0.9)
 */
export const passRate = defineMetric({
  kind: "pass_rate",
  summary: "The share of cases that pass all their checks, each case's trials averaged first.",
  params: z.strictObject({}),
  positional: ["min"],
  traits: () => ({ scale: [0, 1], covers: "all" }),
  start(_params, { repeats }) {
    const mean = new CaseMean(repeats);
    return {
      add: ({ id, status }) => mean.add(id, status === "errored" ? null : Number(status === "passed")),
      finish: () => mean.finish(),
    };
  },
});
