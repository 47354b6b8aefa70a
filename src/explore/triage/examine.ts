import type { Behaviour, Example, Exploration, Finding, Outcome, TestCase } from "../exploration.ts";
import { behaviourOf } from "../generate/cases.ts";
import { fails, toolsIn } from "../generate/rows.ts";
import type { Session } from "../session.ts";
import { review } from "./review.ts";
import { Shrinker } from "./shrink.ts";

/** After so many bad tests of one likeness, further ones are taken to be bad too. */
export const MAX_DISMISSED = 3;
const SHRINKING_RUNS = { turns: 6, invariant: 16, other: 4 };

/** Sorts every new failure into a finding, and has each new finding reviewed, shrunk and repeated. */
export async function examine(session: Session): Promise<void> {
  const { exploration } = session;
  session.announce("examining failures");
  await session.each(exploration.behaviours, async (behaviour) => {
    for (const finding of findingsOf(exploration, behaviour)) await reviewOnce(session, finding);
    const shortestFirst = unsortedFailures(exploration, behaviour).sort((a, b) => a.turns.length - b.turns.length);
    for (const testCase of shortestFirst) await sortFailure(session, behaviour, testCase);
  });
  // Last, since a finding stands without it when a cap is near.
  const upheld = exploration.findings.filter(({ review }) => review?.upheld);
  if (exploration.brief.probe) await session.each(upheld, (finding) => refine(session, finding));
}

export function findingsOf({ findings }: Exploration, { id }: Behaviour): Finding[] {
  return findings.filter(({ behaviour }) => behaviour === id);
}

export function unsortedFailures(exploration: Exploration, behaviour: Behaviour): TestCase[] {
  const sorted = new Set(findingsOf(exploration, behaviour).flatMap(({ cases }) => cases));
  return exploration.cases.filter(({ id, outcome }) => fails(outcome, behaviour.id) && !sorted.has(id));
}

async function sortFailure(session: Session, behaviour: Behaviour, testCase: TestCase): Promise<void> {
  const { exploration } = session;
  const findings = findingsOf(exploration, behaviour);
  const stands = ({ review }: Finding): boolean => review?.upheld !== false;
  const likenessOf = ({ turns, outcome }: Example): string =>
    String(
      [testCase.language && "translated", turns.length > 1 && "conversation", ...toolsIn(outcome)].filter(Boolean),
    );
  const homeOf = (example: Example): Finding | undefined => {
    const alike = findings.filter(({ likeness }) => likeness === likenessOf(example));
    const inherited = findings.find((each) => stands(each) && each.cases.includes(testCase.parent ?? ""));
    const sameTools = inherited && String(toolsIn(inherited.example.outcome)) === String(toolsIn(example.outcome));
    return sameTools ? inherited : (alike.find(stands) ?? alike[MAX_DISMISSED - 1]);
  };
  const whole = { turns: testCase.turns, outcome: testCase.outcome as Outcome };
  const shrinker = new Shrinker(session, behaviour, whole, SHRINKING_RUNS.turns);
  // A conversation may fail for what one of its messages would have done alone.
  if (!homeOf(whole) && exploration.brief.probe && behaviour.check?.invariant) await shrinker.dropTurns();
  const { example } = shrinker;
  const home = homeOf(example);
  if (home) return void home.cases.push(testCase.id);
  const finding = { behaviour: behaviour.id, likeness: likenessOf(example), cases: [testCase.id], example };
  exploration.findings.push(finding);
  await reviewOnce(session, finding);
}

const nameOf = ({ behaviour, cases }: Finding): string => `the failure of ${behaviour} in ${cases[0]}`;

function reviewOnce(session: Session, finding: Finding): Promise<void> {
  return session.step(`review ${nameOf(finding)}`, async () => {
    finding.review = await review(session, behaviourOf(session.exploration, finding.behaviour), finding.example);
  });
}

async function refine(session: Session, finding: Finding): Promise<void> {
  const behaviour = behaviourOf(session.exploration, finding.behaviour);
  await session.step(`shrink ${nameOf(finding)}`, async () => {
    finding.example = await shrink(session, behaviour, finding.example);
  });
  await session.step(`repeat ${nameOf(finding)}`, async () => {
    const outcomes = await session.repeat({ turns: finding.example.turns, behaviours: [behaviour] });
    const decided = [finding.example.outcome, ...outcomes].filter(({ checks }) => checks[behaviour.id]);
    finding.repeats = { runs: decided.length, failed: decided.filter((each) => fails(each, behaviour.id)).length };
  });
}

/** An invariant holds for any input. Another check may fail only because a cut took away its reason to apply. */
async function shrink(session: Session, behaviour: Behaviour, example: Example): Promise<Example> {
  const invariant = behaviour.check?.invariant;
  const shrinker = new Shrinker(session, behaviour, example, SHRINKING_RUNS[invariant ? "invariant" : "other"]);
  if (!invariant) await shrinker.dropTurns();
  await shrinker.dropText("sentence");
  if (invariant) await shrinker.dropText("word");
  const fair = invariant || shrinker.example === example || (await review(session, behaviour, shrinker.example)).upheld;
  return fair ? shrinker.example : example;
}
