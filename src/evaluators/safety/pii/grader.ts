import { ProofmarkError } from "../../../core/errors.ts";
import { isLocalModel } from "../../../gateway/local/source.ts";
import type { EvaluatorSetup, Grader, Outcome } from "../../define.ts";
import { createJudge } from "../../judges/judge.ts";
import { allowing } from "../allowing.ts";
import { type Finding, maskedEarlier, merged, outcomeOf } from "../finding.ts";
import { nameFinder, UNREADABLE } from "../names.ts";
import { type Patterns, patternFinders } from "../patterns.ts";
import { findPeople, PEOPLE_TASK } from "./people.ts";
import { structuredFinder } from "./structured.ts";
import { PERSONAL_TYPES, STRUCTURED_TYPES } from "./types.ts";

interface Params {
  types?: string | string[];
  allow: string | string[];
  patterns: Patterns;
  model?: string;
}

/** Sets up the `pii` check. */
export async function piiGrader({ types, allow, patterns, model }: Params, setup: EvaluatorSetup): Promise<Grader> {
  const localFinder = model !== undefined && isLocalModel(model, setup) ? await nameFinder(model, setup) : undefined;
  const modelTypes = localFinder?.types ?? (model === undefined ? [] : PERSONAL_TYPES);
  const sought = soughtTypes([types ?? STRUCTURED_TYPES].flat(), modelTypes, model);
  const userFinders = await patternFinders(patterns, setup.trusted);
  if (sought.length + userFinders.length === 0) {
    const hint = "List some types or patterns, or leave types out.";
    throw new ProofmarkError("invalid_value", "pii has nothing to look for", { hint });
  }
  const findStructured = await structuredFinder();
  const dropAllowed = allowing(allow);
  /** `people` are the names and addresses that a model found. All other types are found here, by their formats. */
  const outcomeFor = (text: string, people: Finding[]): Outcome => {
    const builtIn = findStructured(text, sought).concat(people.filter((each) => sought.includes(each.type)));
    const found = dropAllowed(builtIn.concat(...userFinders.map((find) => find(text))), text);
    const all = merged(found.concat(maskedEarlier(text, sought)));
    if (all.length === 0 && dropAllowed(people, text).some(({ type }) => type === UNREADABLE)) {
      const hint = "Use a model that was trained on their language, or list them under allow.";
      throw new ProofmarkError("text_unreadable", `${model} has no tokens for some words, which may be names`, {
        hint,
      });
    }
    return outcomeOf(all, text, "personal data");
  };
  if (model === undefined) return { grade: ({ text }) => outcomeFor(text, []) };
  if (localFinder)
    return {
      ...localFinder.grader,
      grade: async ({ text, call }) => outcomeFor(text, await localFinder.find(text, call.signal)),
    };
  const judge = createJudge(model, setup);
  return {
    ...judge.describe(PEOPLE_TASK.instructions),
    grade: async (sample) => outcomeFor(sample.text, await findPeople(judge, sample)),
  };
}

/** A model adds all the types that it can find, unless the list names one of them. */
function soughtTypes(listed: string[], modelTypes: readonly string[], model: string | undefined): string[] {
  const personal = PERSONAL_TYPES.filter((type) => listed.includes(type));
  const missing = personal.find((type) => !modelTypes.includes(type));
  if (missing === undefined) return personal.length > 0 ? listed : [...listed, ...modelTypes];
  const cause = model === undefined ? "without a model" : `with ${model}, which has no label for it`;
  const hint = "Give the check a model that finds it, or remove that type.";
  throw new ProofmarkError("invalid_value", `pii cannot find the type "${missing}" ${cause}`, { hint });
}
