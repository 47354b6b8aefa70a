import { ProofmarkError } from "../../core/errors.ts";
import { listSome } from "../../core/util/text.ts";
import type { EvaluatorSetup, Grader } from "../define.ts";
import type { Finding } from "./finding.ts";
import { plainForm } from "./plain-form.ts";

/** What token classifiers call each type, without the `B-` or `I-` in front and with only its letters. */
const ENTITY_LABELS = {
  name: /^(per|pers|person|personname|(full|first|middle|last|given|family|sur)?name|namestudent|patient|staff|doctor)$/,
  address: /^(street|streetname|(street|secondary)?address|building(num|number)|zipcode|postcode|postalcode)$/,
};

const LEAST_PROBABILITY = 0.5;
/** Not an initial, and not a particle such as "van". */
const NAME_WORD = /^\p{Lu}[\p{L}\p{M}]{2}/u;

/** Finds people with a token classifier that runs on this machine. */
export interface NameFinder {
  /** What the model has labels for: `name`, and for some models `address`. */
  types: string[];
  /** Spread this into the check's Grader. */
  grader: Pick<Grader, "identity" | "free">;
  /** The findings in text order, with offsets into `text` as it was given. */
  find(text: string, signal?: AbortSignal): Promise<Finding[]>;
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
  const probabilityOf = (type: string, probabilities: number[]): number =>
    probabilities.reduce((sum, each, index) => (typeOfLabel[index] === type ? sum + each : sum), 0);
  return {
    types,
    grader: { free: true, identity: { model: classifier.digest } },
    async find(written, signal) {
      const { text, toWritten } = plainForm(written);
      const words = (await classifier.run(text, signal)).map(({ start, end, probabilities }) => {
        const type = types.find((each) => probabilityOf(each, probabilities) >= LEAST_PROBABILITY);
        return { start, end, type, word: text.slice(start, end) };
      });
      // A name that the model knows from its context in one place is a name in the others too.
      const names = new Set(
        words.filter(({ type, word }) => type === "name" && NAME_WORD.test(word)).map(({ word }) => word),
      );
      const findings: Finding[] = [];
      for (const { start, end, word, type = names.has(word) ? "name" : undefined } of words) {
        if (type === undefined || !/[\p{L}\p{N}]/u.test(word)) continue;
        const last = findings.at(-1);
        if (last?.type === type && continues(text, last, start)) last.end = end;
        else findings.push({ type, start, end });
      }
      return findings.map((finding) => ({ ...finding, ...toWritten(finding) }));
    },
  };
}

/** Whether the word at `start` belongs to the finding before it, as in "Jean-Luc", "O'Brien" or "J. Smith". */
function continues(text: string, before: Finding, start: number): boolean {
  const gap = text.slice(before.end, start);
  if (/^(\p{Zs}{0,2}|[\p{Pd}'’])$/u.test(gap)) return true;
  return /^\.\p{Zs}?$/u.test(gap) && /(^|\P{L})\p{L}$/u.test(text.slice(Math.max(0, before.end - 2), before.end));
}

function typeOf(label: string): string | undefined {
  const entity = label.toLowerCase().replace(/^[bielsu][-_]|[^a-z]/g, "");
  return Object.entries(ENTITY_LABELS).find(([, names]) => names.test(entity))?.[0];
}
