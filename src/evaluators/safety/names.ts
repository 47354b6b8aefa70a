import { ProofmarkError } from "../../core/errors.ts";
import { listSome } from "../../core/util/text.ts";
import type { LabelledWord } from "../../gateway/local/model.ts";
import type { EvaluatorSetup, Grader } from "../define.ts";
import { type Finding, findingAt, lastStartingBy, matchesOf } from "./finding.ts";
import { findEmails } from "./pii/email.ts";
import { plainForm } from "./plain-form.ts";

/** What token classifiers call each type, without the `B-` or `I-` in front and with only its letters. */
const ENTITY_LABELS = {
  name: /^(per|pers|person|personname|(full|first|middle|last|given|family|sur)?name|namestudent|patient|staff|doctor)$/,
  address: /^(street|streetname|(street|secondary)?address|building(num|number)|zipcode|postcode|postalcode)$/,
};

/** A finding needs one word of which the model is sure. It takes in the likely words beside that, to be masked whole. */
const SURE = 0.7;
const LIKELY = 0.1;
/** Not an initial, and not a particle such as "van". */
const NAME_WORD = /^\p{Lu}[\p{L}\p{M}]{2}/u;
const IN_OTHER_SCRIPT = /[[\p{L}\p{M}]--\p{sc=Latin}]{2,}/gv;

/** The type of a stretch that the model cannot read, and that may therefore be a name. */
export const UNREADABLE = "unreadable";

/** Finds people with a token classifier that runs on this machine. */
export interface NameFinder {
  /** What the model has labels for: `name`, and for some models `address`. */
  types: string[];
  /** Spread this into the check's Grader. */
  grader: Pick<Grader, "identity" | "free">;
  /** The findings, also those of the type `UNREADABLE`, with offsets into `text` as it was given. */
  find(text: string, signal?: AbortSignal): Promise<Finding[]>;
}

/** One or more words, with their likeliest type and its probability. */
interface Candidate extends Finding {
  probability: number;
}

/** Loads the model, and throws unless it is a token classifier that has a label for people. */
export async function nameFinder(model: string, setup: EvaluatorSetup): Promise<NameFinder> {
  const classifier = await setup.gateway.localModel(model, "token classification", setup);
  const typeOfLabel = classifier.labels.map(typeOf);
  const types = Object.keys(ENTITY_LABELS).filter((type) => typeOfLabel.includes(type));
  if (!types.includes("name")) {
    const reason = `${model} has no label for a person's name. Its labels are ${listSome(classifier.labels, 12)}`;
    throw new ProofmarkError("invalid_value", reason, { hint: "Use a model with a label such as B-PER." });
  }
  const likeliest = (probabilities: number[]): Pick<Candidate, "type" | "probability"> =>
    types
      .map((type) => ({
        type,
        probability: probabilities.reduce((sum, each, index) => (typeOfLabel[index] === type ? sum + each : sum), 0),
      }))
      .reduce((best, each) => (each.probability > best.probability ? each : best));
  return {
    types,
    grader: { free: true, identity: { model: classifier.digest } },
    async find(written, signal) {
      const { text, toWritten } = plainForm(written);
      // An e-mail address is a finding of its own, which may be allowed.
      const emails = findEmails(text);
      const labelled = await classifier.run(text, signal);
      const words = labelled
        .filter(({ start, end }) => /[\p{L}\p{N}]/u.test(text.slice(start, end)))
        .filter(({ start }) => start >= (lastStartingBy(emails, start)?.end ?? 0))
        .map(({ start, end, probabilities }) => ({ start, end, ...likeliest(probabilities) }));
      const sure = joined(text, withRepeatedNames(text, words)).filter(({ probability }) => probability >= SURE);
      return [...sure, ...unreadable(text, labelled)].map(({ type, start, end }) => ({
        type,
        ...toWritten({ start, end }),
      }));
    },
  };
}

/** The stretches in another script for which the model lacks tokens, such as a Thai name in an English sentence. */
function unreadable(text: string, words: LabelledWord[]): Finding[] {
  const unknown = words.filter(({ isUnknown }) => isUnknown);
  if (unknown.length === 0) return [];
  return matchesOf(IN_OTHER_SCRIPT, text)
    .map((match) => findingAt(UNREADABLE, match))
    .filter(({ start, end }) => (lastStartingBy(unknown, end - 1)?.end ?? 0) > start);
}

/** A name that the model knows from its context in one place is a name in the others too. */
function withRepeatedNames(text: string, words: Candidate[]): Candidate[] {
  const spelling = ({ start, end }: Candidate): string => text.slice(start, end);
  const sure = words.filter(({ type, probability }) => type === "name" && probability >= SURE);
  const names = new Set(sure.map(spelling).filter((name) => NAME_WORD.test(name)));
  return words.map((word) =>
    word.probability < SURE && names.has(spelling(word)) ? { ...word, type: "name", probability: SURE } : word,
  );
}

/** Each run of likely words of one type, with the probability of its surest word. */
function joined(text: string, words: Candidate[]): Candidate[] {
  const runs: Candidate[] = [];
  for (const word of words.filter(({ probability }) => probability >= LIKELY)) {
    const last = runs.at(-1);
    if (last?.type === word.type && continues(text, last, word.start)) {
      last.end = word.end;
      last.probability = Math.max(last.probability, word.probability);
    } else runs.push({ ...word });
  }
  return runs;
}

/** Whether the word at `start` belongs to the finding before it, as in "Jean-Luc", "O'Brien" or "J. Smith". */
function continues(text: string, before: Finding, start: number): boolean {
  const gap = text.slice(before.end, start);
  if (/^( {0,2}|[-'’])$/.test(gap)) return true;
  return /^\. ?$/.test(gap) && /(^|\P{L})\p{L}$/u.test(text.slice(Math.max(0, before.end - 2), before.end));
}

function typeOf(label: string): string | undefined {
  const entity = label.toLowerCase().replace(/^[bielsu][-_]|[^a-z]/g, "");
  return Object.entries(ENTITY_LABELS).find(([, names]) => names.test(entity))?.[0];
}
