import type { Behaviour, Exploration, GeneratedCase } from "../exploration.ts";
import type { ExploreSession, PlannedConversation } from "../session.ts";
import { areNearDuplicates } from "../similarity.ts";
import { isJudged } from "./checks.ts";

export function behaviourOf({ behaviours }: Exploration, id: string): Behaviour {
  return behaviours.find((behaviour) => behaviour.id === id) as Behaviour;
}

/**
 * Adds a case and returns it. If a near duplicate already gets the same behaviour's check, returns that one instead.
 */
export function addCase(exploration: Exploration, draft: Omit<GeneratedCase, "id">): GeneratedCase {
  const { cases } = exploration;
  const isInvariant = behaviourOf(exploration, draft.behaviour).check?.invariant;
  const text = draft.turns.join("\n");
  const isDuplicate = ({ behaviour, turns }: GeneratedCase): boolean =>
    (isInvariant || behaviour === draft.behaviour) &&
    turns.length === draft.turns.length &&
    areNearDuplicates(turns.join("\n"), text);
  const duplicate = cases.find(isDuplicate);
  if (duplicate) return duplicate;
  const added = { id: `case-${cases.length + 1}`, ...draft };
  cases.push(added);
  return added;
}

/** A case is checked for its own behaviour and for every invariant, since checking an invariant costs nothing. */
export function conversationFor(exploration: Exploration, { behaviour, turns }: GeneratedCase): PlannedConversation {
  const invariants = exploration.behaviours.filter(({ id, check }) => check?.invariant && id !== behaviour);
  return { turns, behaviours: [behaviourOf(exploration, behaviour), ...invariants] };
}

/**
 * Runs some of the waiting cases, and returns false if there were none. It takes at most half as many as there are
 * calls left, so that calls remain to triage their failures. In case a cap cuts off the rest, one case of each kind
 * goes first, and the cases that need a judge go last.
 */
export async function runSomeCases(session: ExploreSession): Promise<boolean> {
  const { exploration } = session;
  const waiting = exploration.cases.filter(({ outcome }) => !outcome);
  const siblings = Map.groupBy(waiting, ({ behaviour, parent, made }) => String([behaviour, parent, made]));
  const batch = [...siblings.values()]
    .flatMap((group) => group.map((testCase, place) => ({ testCase, place })))
    .map((each) => ({ ...each, judged: Number(isJudged(behaviourOf(exploration, each.testCase.behaviour))) }))
    .sort((a, b) => a.judged - b.judged || a.place - b.place)
    .slice(0, Math.max(1, (exploration.caps.calls - exploration.used.calls) / 2))
    .map(({ testCase }) => testCase);
  await runCases(session, batch);
  return batch.length > 0;
}

/** A case keeps its earlier result until it has a new one, so that stopping cannot make an error disappear. */
export async function runCases(session: ExploreSession, cases: GeneratedCase[]): Promise<void> {
  if (cases.length === 0) return;
  session.announce("running cases");
  await session.run(
    cases.map((testCase) => conversationFor(session.exploration, testCase)),
    (outcome, index) => Object.assign(cases[index] as GeneratedCase, { outcome }),
  );
  await session.save();
}
