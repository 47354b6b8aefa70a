import { closest } from "fastest-levenshtein";
import { listSome } from "./text.ts";

/** A "Did you mean" hint for a name that is not among `names`. */
export function suggest(name: string, names: readonly string[]): string {
  if (names.length === 0) return "Nothing is accepted here.";
  const nearest =
    (name.length > 3 && names.find((each) => each.split("_").includes(name))) || closest(name.slice(0, 100), names);
  return names.length === 1
    ? `Did you mean "${nearest}"?`
    : `Did you mean "${nearest}"? Valid here: ${listSome([...names], 12)}.`;
}
