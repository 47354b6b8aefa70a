import type {
  Behaviour,
  CheckedConversation,
  ConversationResult,
  Exploration,
  ExploreFinding,
  GeneratedCase,
} from "../exploration.ts";
import { behaviourOf } from "../generate/cases.ts";
import { fails, toolsCalledIn } from "../results.ts";
import type { ExploreSession } from "../session.ts";
import { review } from "./review.ts";
import { Shrinker } from "./shrink.ts";

/** Once review has dismissed this many failures with one signature, further ones are dismissed without a review. */
export const MAX_DISMISSED = 3;
/** The most runs of the subject that are spent on dropping turns, and on shrinking each kind of example. */
const SHRINKING_RUNS = { turns: 6, invariant: 16, other: 4 };

/** Groups every new failure into a finding, and has each new finding reviewed, shrunk and repeated. */
export async function triageFailures(session: ExploreSession): Promise<void> {
  const { exploration } = session;
  session.announce("examining failures");
  await session.each(exploration.behaviours, async (behaviour) => {
    for (const finding of findingsOf(exploration, behaviour)) await reviewOnce(session, finding);
    const shortestFirst = ungroupedFailures(exploration, behaviour).sort((a, b) => a.turns.length - b.turns.length);
    for (const testCase of shortestFirst) await groupFailure(session, behaviour, testCase);
  });
  // This comes last, because a finding is valid without it if a cap is reached.
  const upheld = exploration.findings.filter(({ review }) => review?.upheld);
  if (exploration.brief.probe) await session.each(upheld, (finding) => shrinkAndRepeat(session, finding));
}

export function findingsOf({ findings }: Exploration, { id }: Behaviour): ExploreFinding[] {
  return findings.filter(({ behaviour }) => behaviour === id);
}

export function ungroupedFailures(exploration: Exploration, behaviour: Behaviour): GeneratedCase[] {
  const grouped = new Set(findingsOf(exploration, behaviour).flatMap(({ cases }) => cases));
  return exploration.cases.filter(({ id, outcome }) => fails(outcome, behaviour.id) && !grouped.has(id));
}

/**
 * Adds a failing case to the finding that it belongs to. If there is none, it starts a new one and has that reviewed.
 */
async function groupFailure(session: ExploreSession, behaviour: Behaviour, testCase: GeneratedCase): Promise<void> {
  const { exploration } = session;
  const findings = findingsOf(exploration, behaviour);
  const whole = { turns: testCase.turns, outcome: testCase.outcome as ConversationResult };
  const shrinker = new Shrinker(session, behaviour, whole, SHRINKING_RUNS.turns);
  // One message of a conversation may cause the failure alone, and then it belongs with the single-message failures.
  if (!matchingFinding(findings, testCase, whole) && exploration.brief.probe && behaviour.check?.invariant) {
    await shrinker.dropTurns();
  }
  const { example } = shrinker;
  const match = matchingFinding(findings, testCase, example);
  if (match) return void match.cases.push(testCase.id);
  const finding = { behaviour: behaviour.id, likeness: signatureOf(testCase, example), cases: [testCase.id], example };
  exploration.findings.push(finding);
  await reviewOnce(session, finding);
}

/** A variant joins the finding of its parent if it called the same tools. Any other failure goes by its signature. */
function matchingFinding(
  findings: ExploreFinding[],
  testCase: GeneratedCase,
  example: CheckedConversation,
): ExploreFinding | undefined {
  const isNotDismissed = ({ review }: ExploreFinding): boolean => review?.upheld !== false;
  const ofParent = findings.find((each) => isNotDismissed(each) && each.cases.includes(testCase.parent ?? ""));
  if (ofParent && String(toolsCalledIn(ofParent.example.outcome)) === String(toolsCalledIn(example.outcome))) {
    return ofParent;
  }
  const alike = findings.filter(({ likeness }) => likeness === signatureOf(testCase, example));
  return alike.find(isNotDismissed) ?? alike[MAX_DISMISSED - 1];
}

/**
 * Failures are grouped by whether they were translated, whether they had several turns, and which tools they called.
 */
function signatureOf({ language }: GeneratedCase, { turns, outcome }: CheckedConversation): string {
  return String(
    [language && "translated", turns.length > 1 && "conversation", ...toolsCalledIn(outcome)].filter(Boolean),
  );
}

const nameOf = ({ behaviour, cases }: ExploreFinding): string => `the failure of ${behaviour} in ${cases[0]}`;

function reviewOnce(session: ExploreSession, finding: ExploreFinding): Promise<void> {
  return session.step(`review ${nameOf(finding)}`, async () => {
    finding.review = await review(session, behaviourOf(session.exploration, finding.behaviour), finding.example);
  });
}

async function shrinkAndRepeat(session: ExploreSession, finding: ExploreFinding): Promise<void> {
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

/**
 * An invariant holds for any input, so its example can be cut down to single words. Any other rule may no longer apply
 * to the shortened input, so that example is cut less and then reviewed again.
 */
async function shrink(
  session: ExploreSession,
  behaviour: Behaviour,
  example: CheckedConversation,
): Promise<CheckedConversation> {
  const invariant = behaviour.check?.invariant;
  const shrinker = new Shrinker(session, behaviour, example, SHRINKING_RUNS[invariant ? "invariant" : "other"]);
  if (!invariant) await shrinker.dropTurns();
  await shrinker.dropText("sentence");
  if (invariant) await shrinker.dropText("word");
  const fair = invariant || shrinker.example === example || (await review(session, behaviour, shrinker.example)).upheld;
  return fair ? shrinker.example : example;
}
