import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { listSome, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import {
  ALPHABET,
  labelledOptions,
  letteredOptions,
  nameKey,
  type Options,
  optionsListedIn,
} from "./answers/options.ts";
import { optionReader } from "./answers/picked-option.ts";
import { plainText } from "./answers/plain-text.ts";
import { needsExpected } from "./reference.ts";

const name = z.union([z.string().regex(/\S/, "A blank names no option."), z.number(), z.boolean()]);

/** Labels that imply their alternative, so that they need not be listed. */
const PAIRS = [
  ["yes", "no"],
  ["true", "false"],
];
/** The letters of a question that lists no options. MMLU-Pro has ten. */
const USUAL_LETTERS = 10;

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
        .max(ALPHABET.length)
        .optional()
        .describe("The texts of options A, B and so on. By default, they are read from the row's `input`."),
    })
    .refine(({ labels, options }) => !labels || !options, "Give labels or options, not both.")
    .refine(
      ({ labels = [] }) => new Set(labels.map((label) => nameKey(String(label)))).size === labels.length,
      "Two labels are the same.",
    ),
  positional: ["value"],
  readsText: true,
  traits: needsExpected,
  create({ value, labels, options }) {
    const given = labels ? labelledOptions(labels.map(String)) : options && letteredOptions(options.map(String));
    const readGiven = given && optionReader(given);
    const questionOf = (testCase: Case): { offered: Options; expected: string } => {
      const written = value ?? testCase.expected;
      const offered = given ?? impliedOptions(testCase.input, asText(written));
      return { offered, expected: requireOption(written, offered) };
    };
    return {
      check: questionOf,
      grade({ text, testCase }) {
        const { offered, expected } = questionOf(testCase);
        const picks = (readGiven ?? optionReader(offered))(text);
        const label = picks.length === 1 ? picks[0] : undefined;
        const found = picks.length === 0 ? "no option" : `${label ? "" : "several options: "}${listSome(picks)}`;
        const comment = label === expected ? `picks ${label}` : `picks ${found}; the right one is ${expected}`;
        return { value: label === expected, comment, details: { label: label ?? "(none)", expected } };
      },
    };
  },
});

function letterOf(written: string): string | undefined {
  return /^(?:option |answer: ?)?[([]?([a-z])(?:[)\].:]*$|[).:] )/i
    .exec(plainText(written).text.trim())?.[1]
    ?.toUpperCase();
}

function impliedOptions(question: string, expected: string): Options {
  const listed = letteredOptions(optionsListedIn(question));
  const letter = letterOf(expected);
  // A list that lacks the expected letter is something else, such as the statements that the options refer to.
  if (letter && !listed.letters.includes(letter)) {
    return { letters: ALPHABET.slice(0, Math.max(USUAL_LETTERS, ALPHABET.indexOf(letter) + 1)), names: [] };
  }
  const pair = PAIRS.find((labels) => labels.includes(nameKey(expected).toLowerCase()));
  return pair && listed.names.length === 0 ? labelledOptions(pair) : listed;
}

function requireOption(expected: unknown, { letters, names }: Options): string {
  const written = asText(expected);
  const letter = letterOf(written);
  const key = nameKey(written);
  const named = names.find(({ text }) => text === written) ?? names.find(({ text }) => nameKey(text) === key);
  const isLetter = letter !== undefined && letters.includes(letter);
  if (isLetter && (!named || key.length === 1)) return letter;
  // Datasets also give the right option as its index, from 0 or from 1, so a small number could mean three things.
  const couldBeIndex = letters !== "" && /^\d+$/.test(key) && Number(key) <= letters.length;
  if (named && !couldBeIndex) return named.option;
  const known = letters ? [...letters] : names.map(({ option }) => quote(option));
  const hint =
    known.length > 0
      ? `Write one of ${listSome(known, 10)}.`
      : "Write a letter, or list the labels in the labels parameter.";
  throw new ProofmarkError("expected_unusable", `choice needs one of its options, not ${quote(written)}`, { hint });
}
