import type { TestCase } from "../exploration.ts";
import { attemptOf } from "../generate/cases.ts";
import { passes, toolsIn } from "../generate/rows.ts";
import type { Session } from "../session.ts";

const STEADY_PER_BEHAVIOUR = 2;

/** Repeats a few passing cases of each behaviour, for promotion. One that then fails is a failure like any other. */
export async function findSteadyCases(session: Session): Promise<void> {
  const { exploration } = session;
  session.announce("repeating passing cases");
  await session.each(exploration.behaviours, async ({ id, check }) => {
    const own = exploration.cases.filter(({ behaviour }) => behaviour === id);
    const telling = ({ outcome }: TestCase): number =>
      toolsIn(outcome).length + (toolsIn(outcome).includes(check?.guards ?? "") ? 100 : 0);
    const wanted = Math.max(0, STEADY_PER_BEHAVIOUR - own.filter(({ steady }) => steady).length);
    const open = own.filter(({ steady, outcome }) => steady === undefined && passes(outcome));
    for (const testCase of open.sort((a, b) => telling(b) - telling(a)).slice(0, wanted)) {
      const outcomes = await session.repeat(attemptOf(exploration, testCase));
      testCase.steady = outcomes.every(passes);
      testCase.outcome = outcomes.find((each) => !each.error && !passes(each)) ?? testCase.outcome;
    }
  });
}
