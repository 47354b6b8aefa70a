import { distance } from "fastest-levenshtein";
import { listSome } from "./text.ts";

/** A longer name is no slip of the hand, and measuring it would take long. */
const MAX_NAME_LENGTH = 200;

/** A hint for a name that is not among `names`. It lists them, and asks "Did you mean" if one is a near miss. */
export function suggest(name: string, names: readonly string[]): string {
  if (names.length === 0) return "Nothing is accepted here.";
  const meant = nearMiss(name, names) ?? names.find((each) => isShortFor(name, each) || isShortFor(each, name));
  const valid = `Valid here: ${listSome([...names], 12)}.`;
  if (meant === undefined) return valid;
  return names.length === 1 ? `Did you mean "${meant}"?` : `Did you mean "${meant}"? ${valid}`;
}

/** The one of `names` that `name` misspells, if any. Case and separators do not count, and a long name allows two slips. */
export function nearMiss(name: string, names: readonly string[]): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const written = fold(name);
  const near = names
    .map((each) => ({ each, slips: countSlips(written, fold(each)) }))
    .filter(
      ({ each, slips }) => slips <= Math.min(2, Math.floor((Math.max(written.length, fold(each).length) + 1) / 4)),
    );
  return near.sort((a, b) => a.slips - b.slips)[0]?.each;
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

/** Two swapped neighbours are one slip, where the edit distance counts two. */
function countSlips(written: string, name: string): number {
  const at = [...written].findIndex((letter, index) => letter !== name[index]);
  const swapped = written.slice(0, at) + written.charAt(at + 1) + written.charAt(at) + written.slice(at + 2);
  return at >= 0 && swapped === name ? 1 : distance(written, name);
}

/** Whether `short` is one of the words of `name`, as `json` is of `is_json`, or its beginning. */
function isShortFor(short: string, name: string): boolean {
  return short.length > 3 && (name.split("_").includes(short) || name.startsWith(short));
}
