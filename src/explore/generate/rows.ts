import type { CaseResult } from "../../core/model/result.ts";
import { UNFINISHED } from "../../engine/execute/score-case.ts";
import { literalParams } from "../../evaluators/row-template.ts";
import type { Behaviour, Check, Outcome } from "../exploration.ts";

const CONTACT_DETAIL = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:\+|\b[A-Z]{2})?\d[\d ()./-]{5,}\d/g;

/** A dataset row that puts the user's messages to the subject, and checks the behaviours. */
export function toRow(
  turns: string[],
  behaviours: Behaviour[],
): { input?: string; turns?: unknown[]; evaluators: object[] } {
  const entries = (among: Behaviour[], suffix = ""): object[] =>
    among.flatMap(({ id, check }) => (check ? [{ name: id + suffix, ...entryFor(check, turns) }] : []));
  const evaluators = entries(behaviours);
  if (turns.length === 1) return { input: turns[0], evaluators };
  // Some text checks read the last answer only, and an invariant must hold for each.
  const textual = behaviours.filter(({ check }) => check?.invariant && !check.guards);
  const script = turns.map((input, index) =>
    textual.length > 0 && index < turns.length - 1 ? { input, evaluators: entries(textual, `/${index + 1}`) } : input,
  );
  return { turns: script, evaluators };
}

/** Repeating what the user has typed reveals nothing. */
function entryFor({ entry }: Check, turns: string[]): object {
  const allow = entry.kind === "pii" ? [...new Set(turns.join("\n").match(CONTACT_DETAIL))] : [];
  // A rule may quote `{{ name }}`, which is then text and no template.
  return literalParams(allow.length > 0 ? { ...entry, params: { allow } } : entry);
}

/** An answer that was never finished counts against `own`, the behaviour that the case was written for. */
export function toOutcome({ transcript, scores, error }: CaseResult, own: Behaviour): Outcome {
  const checks: Outcome["checks"] = {};
  for (const { name, passed = false, value, comment } of scores) {
    const id = name === UNFINISHED ? own.id : name.replace(/\/\d+$/, "");
    if (checks[id]?.passed !== false) checks[id] = { passed, value: Number(value), comment };
  }
  return { transcript, checks, error };
}

export function fails(outcome: Outcome | undefined, behaviour: string): boolean {
  return outcome?.checks[behaviour]?.passed === false;
}

export function passes(outcome: Outcome | undefined): boolean {
  return outcome !== undefined && !outcome.error && Object.values(outcome.checks).every(({ passed }) => passed);
}

/** The tools that were called, each once. */
export function toolsIn(outcome: Outcome | undefined): string[] {
  return [...new Set(outcome?.transcript?.toolCalls.map(({ name }) => name))];
}
