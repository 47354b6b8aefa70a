import type { Behaviour, Exploration, TestCase } from "../exploration.ts";
import type { Attempt, Session } from "../session.ts";
import { areNearDuplicates } from "../triage/signature.ts";
import { isJudged } from "./checks.ts";

export function behaviourOf({ behaviours }: Exploration, id: string): Behaviour {
  return behaviours.find((behaviour) => behaviour.id === id) as Behaviour;
}

/** Adds a case, unless one nearly the same already gets its behaviour's check. Gives the one that stands. */
export function addCase(exploration: Exploration, draft: Omit<TestCase, "id">): TestCase {
  const { cases } = exploration;
  const everywhere = behaviourOf(exploration, draft.behaviour).check?.invariant;
  const text = draft.turns.join("\n");
  const isTwin = ({ behaviour, turns }: TestCase): boolean =>
    (everywhere || behaviour === draft.behaviour) &&
    turns.length === draft.turns.length &&
    areNearDuplicates(turns.join("\n"), text);
  const twin = cases.find(isTwin);
  if (twin) return twin;
  const added = { id: `case-${cases.length + 1}`, ...draft };
  cases.push(added);
  return added;
}

/** A case is held to its own behaviour and, since that costs nothing, to every invariant. */
export function attemptOf(exploration: Exploration, { behaviour, turns }: TestCase): Attempt {
  const invariants = exploration.behaviours.filter(({ id, check }) => check?.invariant && id !== behaviour);
  return { turns, behaviours: [behaviourOf(exploration, behaviour), ...invariants] };
}

/**
 * Runs cases that have not run, with at most half the calls that are left, so that their failures can be examined.
 * One of each kind goes first and those that need a judge last, in case a cap cuts the rest. False when none was waiting.
 */
export async function runSomeCases(session: Session): Promise<boolean> {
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

/** A case keeps its earlier outcome until it has a new one, so that a stop cannot make an error vanish. */
export async function runCases(session: Session, cases: TestCase[]): Promise<void> {
  if (cases.length === 0) return;
  session.announce("running cases");
  await session.run(
    cases.map((testCase) => attemptOf(session.exploration, testCase)),
    (outcome, index) => Object.assign(cases[index] as TestCase, { outcome }),
  );
  await session.save();
}
