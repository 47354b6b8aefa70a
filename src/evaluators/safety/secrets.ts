import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { allowSchema } from "./allow.ts";
import { patternsSchema } from "./patterns.ts";

let implementation: Promise<typeof import("./secrets/grader.ts")> | undefined;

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
    implementation ??= import("./secrets/grader.ts");
    return (await implementation).secretsGrader(allow, patterns, trusted);
  },
});
