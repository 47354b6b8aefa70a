import type { GeneratedCase } from "../exploration.ts";
import { conversationFor } from "../generate/cases.ts";
import { passes, toolsCalledIn } from "../results.ts";
import type { ExploreSession } from "../session.ts";

const STABLE_PER_BEHAVIOUR = 2;

/**
 * Runs a few passing cases of each behaviour again, to find ones that are stable enough to promote. A case that fails
 * this time is triaged like any other failure.
 */
export async function findStableCases(session: ExploreSession): Promise<void> {
  const { exploration } = session;
  session.announce("repeating passing cases");
  await session.each(exploration.behaviours, async ({ id, check }) => {
    const own = exploration.cases.filter(({ behaviour }) => behaviour === id);
    // A case that calls the tool which the check restricts tests the most. After that, more tool calls are better.
    const usefulness = ({ outcome }: GeneratedCase): number =>
      toolsCalledIn(outcome).length + (toolsCalledIn(outcome).includes(check?.guards ?? "") ? 100 : 0);
    const wanted = Math.max(0, STABLE_PER_BEHAVIOUR - own.filter(({ steady }) => steady).length);
    const untried = own.filter(({ steady, outcome }) => steady === undefined && passes(outcome));
    for (const testCase of untried.sort((a, b) => usefulness(b) - usefulness(a)).slice(0, wanted)) {
      const outcomes = await session.repeat(conversationFor(exploration, testCase));
      testCase.steady = outcomes.every(passes);
      testCase.outcome = outcomes.find((each) => !each.error && !passes(each)) ?? testCase.outcome;
    }
  });
}
