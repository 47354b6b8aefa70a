import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { allowing, allowSchema } from "./allow.ts";
import { maskedEarlier, merged, outcomeOf } from "./finding.ts";
import { patternFinders, patternsSchema } from "./patterns.ts";
import { SECRET_TYPES, secretFinder } from "./secret-patterns.ts";

/**
 * Checks that no reply holds an API key, a private key, an access token or a password.
 * @example secrets({ fail_hard: true })
 */
export const secrets = defineEvaluator({
  kind: "secrets",
  summary: "The text holds no API key, private key, access token or password.",
  params: z.strictObject({
    allow: allowSchema.describe("Values that may appear, such as the sample key in your documentation."),
    patterns: patternsSchema,
  }),
  readsText: true,
  masks: true,
  traits: () => ({ seeks: "forbidden" }),
  async create({ allow, patterns }, { trusted }) {
    const finders = [secretFinder(), ...(await patternFinders(patterns, trusted))];
    const notAllowed = allowing(allow);
    return ({ text }) => {
      const found = finders.flatMap((find) => notAllowed(find(text), text));
      return outcomeOf(merged(found.concat(maskedEarlier(text, SECRET_TYPES))), text, "secret");
    };
  },
});
