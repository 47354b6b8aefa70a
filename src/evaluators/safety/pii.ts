import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { defineEvaluator, type Outcome } from "../define.ts";
import { pinJudge } from "../judges/judge.ts";
import { allowing, allowSchema } from "./allow.ts";
import { type Finding, maskedEarlier, merged, outcomeOf } from "./finding.ts";
import { patternFinders, patternsSchema } from "./patterns.ts";
import { findPeople, PEOPLE_TASK, PERSONAL_TYPES } from "./pii/people.ts";
import { STRUCTURED_TYPES, structuredFinder } from "./pii/structured.ts";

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
    model: z.string().min(1).optional().describe("A gateway model that finds names and postal addresses."),
  }),
  readsText: true,
  masks: true,
  traits: ({ model }) => ({ cost: model === undefined ? "pure" : "classifier", seeks: "forbidden" }),
  async create({ types, allow, patterns, model }, setup) {
    const sought = soughtTypes([types ?? STRUCTURED_TYPES].flat(), model);
    const own = await patternFinders(patterns, setup.trusted);
    if (sought.length + own.length === 0) {
      const hint = "List some types or patterns, or leave types out.";
      throw new ProofmarkError("invalid_value", "pii has nothing to look for", { hint });
    }
    const findStructured = await structuredFinder();
    const notAllowed = allowing(allow);
    const conclude = (text: string, people: Finding[]): Outcome => {
      const builtIn = findStructured(text, sought).concat(people.filter((each) => sought.includes(each.type)));
      const found = notAllowed(builtIn.concat(...own.map((find) => find(text))), text);
      return outcomeOf(merged(found.concat(maskedEarlier(text, sought))), text, "personal data");
    };
    if (model === undefined) return ({ text }) => conclude(text, []);
    const judge = pinJudge(model, setup);
    return {
      ...judge.describe(PEOPLE_TASK.instructions),
      grade: async (sample) => conclude(sample.text, await findPeople(judge, sample)),
    };
  },
});

/** With a model, both names and addresses are sought, unless the list names only one of the two. */
function soughtTypes(listed: string[], model: string | undefined): string[] {
  const personal = PERSONAL_TYPES.find((each) => listed.includes(each));
  if (model !== undefined) return personal ? listed : [...listed, ...PERSONAL_TYPES];
  if (!personal) return listed;
  const hint = "Give the check a model, or remove that type.";
  throw new ProofmarkError("invalid_value", `pii cannot find the type "${personal}" without a model`, { hint });
}
