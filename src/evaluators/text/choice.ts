import { z } from "zod";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected } from "./reference.ts";

const name = z.union([z.string().regex(/\S/, "A blank names no option."), z.number(), z.boolean()]);
const MOST_LETTERS = 26;

/**
 * Checks that the option which the answer finally picks is the given one, or the case's `expected`.
 * @example choice("B")
 * @example choice({ labels: ["spam", "not spam"] })
 */
export const choice = defineEvaluator({
  kind: "choice",
  summary:
    "The option that the text finally picks is the expected one: a letter, or one of `labels`. Reads through Markdown, LaTeX, rejected options and a change of mind. No pick fails, and so do several. `accuracy` and `f1` take the pick as their label when they name this check as their `evaluator`. See [Numbers and choices](answers.md).",
  params: z
    .strictObject({
      value: name.optional().describe("The right option: its letter, text or label. Defaults to the row's `expected`."),
      labels: z.array(name).min(2).optional().describe("The labels to pick from, where options have no letters."),
      options: z
        .array(name)
        .min(2)
        .max(MOST_LETTERS)
        .optional()
        .describe("The texts of options A, B and so on. By default, they are read from the row's `input`."),
    })
    .refine(({ labels, options }) => !labels || !options, "Give labels or options, not both."),
  positional: ["value"],
  readsText: true,
  traits: needsExpected,
  async create({ value, labels, options }) {
    const { questionReader } = await import("./answers/question.ts");
    const questionOf = questionReader(labels?.map(String), options?.map(String));
    return {
      check: (testCase) => questionOf(testCase.input, value ?? testCase.expected),
      grade({ text, testCase }) {
        const { expected, picksIn } = questionOf(testCase.input, value ?? testCase.expected);
        const picks = picksIn(text);
        const label = picks.length === 1 ? picks[0] : undefined;
        const found = picks.length === 0 ? "no option" : `${label ? "" : "several options: "}${listSome(picks)}`;
        const comment = label === expected ? `picks ${label}` : `picks ${found}; the right one is ${expected}`;
        return { value: label === expected, comment, details: { label: label ?? "(none)", expected } };
      },
    };
  },
});
