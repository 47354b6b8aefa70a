import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { allowSchema } from "./allow.ts";
import { patternsSchema } from "./patterns.ts";
import { PERSONAL_TYPES, STRUCTURED_TYPES } from "./pii/types.ts";

let implementation: Promise<typeof import("./pii/grader.ts")> | undefined;

const type = z.enum([...STRUCTURED_TYPES, ...PERSONAL_TYPES]);

/**
 * Checks that no reply holds personal data, such as an e-mail address, a phone number or a card number.
 * @example pii({ fail_hard: true })
 */
export const pii = defineEvaluator({
  kind: "pii",
  summary:
    "The text holds no e-mail address, phone, card or social security number, IBAN or IP address. With a `model`, no name or postal address either.",
  params: z.strictObject({
    types: z
      .union([z.array(type), type])
      .optional()
      .describe("What to look for; by default, everything. `name` and `address` need a `model`."),
    allow: allowSchema.describe("Values that may appear. `@example.com` allows a whole domain."),
    patterns: patternsSchema,
    model: z
      .string()
      .min(1)
      .optional()
      .describe(
        "A model that finds names: a token classifier that runs locally (`hf:ORG/NAME` or a folder), or a gateway model, which finds postal addresses too.",
      ),
  }),
  readsText: true,
  masks: true,
  traits: ({ model }) => ({ cost: model === undefined ? "pure" : "classifier", seeks: "forbidden" }),
  async create(params, setup) {
    implementation ??= import("./pii/grader.ts");
    return (await implementation).piiGrader(params, setup);
  },
});
