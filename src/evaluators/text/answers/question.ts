import { ProofmarkError } from "../../../core/errors.ts";
import { asText } from "../../../core/model/case.ts";
import { listSome, quote } from "../../../core/util/text.ts";
import { ALPHABET, labelledOptions, letteredOptions, nameKey, type Options, optionsListedIn } from "./options.ts";
import { optionReader } from "./picked-option.ts";
import { plainText } from "./plain-text.ts";

/** One question's right option, and the function that finds which of its options an answer picks. */
interface Question {
  expected: string;
  picksIn(answer: string): string[];
}

/** Labels that imply their alternative, so that they need not be listed. */
const PAIRS = [
  ["yes", "no"],
  ["true", "false"],
];
/** The letters of a question that lists no options. MMLU-Pro has ten. */
const USUAL_LETTERS = 10;

/** Gives the function that reads a row. Without labels or the options' texts, the row implies its options. */
export function questionReader(labels?: string[], texts?: string[]): (input: string, expected: unknown) => Question {
  if (labels && new Set(labels.map(nameKey)).size < labels.length) {
    throw new ProofmarkError("invalid_value", "Two labels of choice are the same");
  }
  const given = labels ? labelledOptions(labels) : texts && letteredOptions(texts);
  const readGiven = given && optionReader(given);
  return (input, expected) => {
    const offered = given ?? impliedOptions(input, asText(expected));
    return {
      expected: requireOption(expected, offered),
      picksIn: readGiven ?? ((answer) => optionReader(offered)(answer)),
    };
  };
}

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
