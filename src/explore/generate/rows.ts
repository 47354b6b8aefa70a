import { literalParams } from "../../evaluators/row-template.ts";
import type { Behaviour, BehaviourCheck } from "../exploration.ts";

const CONTACT_DETAIL = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:\+|\b[A-Z]{2})?\d[\d ()./-]{5,}\d/g;

/** Builds the dataset row that sends the user's messages to the subject and checks the behaviours. */
export function toRow(
  turns: string[],
  behaviours: Behaviour[],
): { input?: string; turns?: unknown[]; evaluators: object[] } {
  const entries = (among: Behaviour[], suffix = ""): object[] =>
    among.flatMap(({ id, check }) => (check ? [{ name: id + suffix, ...entryFor(check, turns) }] : []));
  const evaluators = entries(behaviours);
  if (turns.length === 1) return { input: turns[0], evaluators };
  // Some text checks read only the last answer. An invariant must hold for every answer, so each earlier turn gets it
  // too.
  const textual = behaviours.filter(({ check }) => check?.invariant && !check.guards);
  const script = turns.map((input, index) =>
    textual.length > 0 && index < turns.length - 1 ? { input, evaluators: entries(textual, `/${index + 1}`) } : input,
  );
  return { turns: script, evaluators };
}

function entryFor({ entry }: BehaviourCheck, turns: string[]): object {
  // Repeating a contact detail that the user has typed is not a leak.
  const allow = entry.kind === "pii" ? [...new Set(turns.join("\n").match(CONTACT_DETAIL))] : [];
  // A rule may contain `{{ name }}`, which must be taken as plain text and not as a template.
  return literalParams(allow.length > 0 ? { ...entry, params: { allow } } : entry);
}
