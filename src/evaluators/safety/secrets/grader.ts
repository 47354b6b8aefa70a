import type { Grade } from "../../define.ts";
import { allowing } from "../allowing.ts";
import { maskedEarlier, merged, outcomeOf } from "../finding.ts";
import { type Patterns, patternFinders } from "../patterns.ts";
import { findSecrets, SECRET_TYPES } from "./find.ts";

/** Sets up the `secrets` check. */
export async function secretsGrader(allow: string | string[], patterns: Patterns, trusted: boolean): Promise<Grade> {
  const finders = [findSecrets, ...(await patternFinders(patterns, trusted))];
  const dropAllowed = allowing(allow);
  return ({ text }) => {
    const found = finders.flatMap((find) => dropAllowed(find(text), text));
    return outcomeOf(merged(found.concat(maskedEarlier(text, SECRET_TYPES))), text, "secret");
  };
}
