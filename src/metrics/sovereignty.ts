import { z } from "zod";
import { SOVEREIGNTY_TIERS } from "../core/model/run.ts";
import { defineMetric } from "./define.ts";

/**
 * Requires that the candidate's model is served at this tier of sovereignty, or a stricter one.
 * @example sovereignty("eu_hosted")
 */
export const sovereignty = defineMetric({
  kind: "sovereignty",
  summary: "The tier of whoever serves the candidate's model: strict, eu_hosted, global or unknown.",
  params: z.strictObject({
    tier: z
      .enum(SOVEREIGNTY_TIERS)
      .exclude(["unknown"])
      .optional()
      .describe(
        "The weakest tier that passes; an unknown one is a `config_error`. Without it the tier is only reported.",
      ),
  }),
  positional: ["tier"],
  traits: ({ tier }) => ({ gates: tier !== undefined }),
  start: ({ tier }, { sovereignty: actual }) => ({
    add() {},
    finish() {
      if (tier === undefined) return { value: actual };
      if (actual === "unknown") return { value: actual, comment: "state it under models in proofmark.yaml" };
      const passed = SOVEREIGNTY_TIERS.indexOf(actual) <= SOVEREIGNTY_TIERS.indexOf(tier);
      return { value: actual, passed, comment: `the tier is ${actual}, and ${tier} is required` };
    },
  }),
});
