import { ProofmarkError } from "../../core/errors.ts";
import { listSome } from "../../core/util/text.ts";
import type { EvaluatorSetup, Grader } from "../define.ts";
import type { Finding } from "./finding.ts";

/** What token classifiers call each type, without the `B-` or `I-` in front and with only its letters. */
const ENTITY_LABELS = {
  name: /^(per|pers|person|personname|(full|first|middle|last|given|family|sur)?name|namestudent|patient|staff|doctor)$/,
  address: /^(street|streetname|(street|secondary)?address|building(num|number)|zipcode|postcode|postalcode)$/,
};

const LEAST_PROBABILITY = 0.5;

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
    async find(text, signal) {
      const findings: Finding[] = [];
      for (const { start, end, probabilities } of await classifier.run(text, signal)) {
        const type = types.find((each) => probabilityOf(each, probabilities) >= LEAST_PROBABILITY);
        if (type === undefined) continue;
        const last = findings.at(-1);
        if (last?.type === type && /^ ?$/.test(text.slice(last.end, start))) last.end = end;
        else findings.push({ type, start, end });
      }
      return findings;
    },
  };
}

function typeOf(label: string): string | undefined {
  const entity = label.toLowerCase().replace(/^[bielsu][-_]|[^a-z]/g, "");
  return Object.entries(ENTITY_LABELS).find(([, names]) => names.test(entity))?.[0];
}
