import { getOrCreate } from "../../core/util/collections.ts";
import { type Exploration, type GeneratedCase, VARIATION_KINDS, type Variation } from "../exploration.ts";
import { fails, toolsCalledIn } from "../results.ts";
import type { ExploreSession } from "../session.ts";
import { addCase, behaviourOf } from "./cases.ts";
import { isJudged } from "./checks.ts";
import { generateCases } from "./generate.ts";
import { VARIATIONS } from "./vary.ts";

const FACT_CHANGING_VARIATIONS: Variation[] = ["amounts", "records"];
/** A judge's score that passes but is under this counts as a near miss. */
const NEAR_MISS_BELOW = 0.9;
/** How promising it is to vary a case. `idle` is a case in which a subject that has tools called none. */
const PRIORITY = { failure: 2, nearMiss: 1.5, ordinary: 1, idle: 0.5, unfair: 0 };

/**
 * Makes variants of each behaviour's most promising cases, which are called seeds. A behaviour whose cases have not
 * really tested it yet also gets fresh cases.
 */
export async function probe(session: ExploreSession, round: number): Promise<void> {
  const { exploration } = session;
  if (!exploration.cases.some(({ probedIn }) => probedIn === round)) markSeeds(exploration, round);
  const seeds = exploration.cases.filter(({ probedIn }) => probedIn === round);
  session.announce("varying cases");
  const jobs = VARIATION_KINDS.flatMap((made) => seeds.map((seed) => ({ seed, made })));
  await session.each(jobs, async ({ seed, made }) => {
    if (canRunMore(exploration)) await vary(session, seed, made);
  });
  const underTested = exploration.behaviours.filter(
    ({ id, challenged }) =>
      !challenged || !seeds.some((seed) => seed.behaviour === id && priorityOf(exploration, seed) > PRIORITY.idle),
  );
  await generateCases(session, underTested, round);
}

/** Near the cap, the last calls are better spent on the cases that wait than on writing more. */
function canRunMore({ cases, caps, used }: Exploration): boolean {
  return cases.filter(({ outcome }) => !outcome).length <= caps.calls - used.calls;
}

function vary(session: ExploreSession, seed: GeneratedCase, made: Variation): Promise<void> {
  return session.step(`vary the ${made} of ${seed.id}`, async () => {
    const { behaviour, language, id: parent } = seed;
    // "Decline such a request" is right for the request as written, and may be wrong for another amount or record.
    const own = behaviourOf(session.exploration, behaviour);
    if (FACT_CHANGING_VARIATIONS.includes(made) && !own.check?.invariant && !isJudged(own)) return;
    for (const variant of await VARIATIONS[made](seed, session)) {
      addCase(session.exploration, { behaviour, made, parent, language, ...variant });
    }
  });
}

/**
 * Chooses this round's seeds: the best case of each behaviour, and as many again with the least probed response
 * patterns.
 */
function markSeeds(exploration: Exploration, round: number): void {
  const probed = Map.groupBy(
    exploration.cases.filter(({ probedIn }) => probedIn),
    responsePatternOf,
  );
  const eligible = exploration.cases
    .filter(({ probedIn, outcome }) => !probedIn && outcome && !outcome.error)
    .map((testCase) => ({
      testCase,
      priority: priorityOf(exploration, testCase),
      pattern: responsePatternOf(testCase),
    }))
    .filter(({ priority }) => priority > PRIORITY.unfair);
  const rankOf = ({ testCase, priority, pattern }: (typeof eligible)[number]): number =>
    priority - (probed.get(pattern)?.length ?? 0) / 2 - testCase.turns.length / 10;
  const markBest = (among: typeof eligible): void => {
    const [best] = among.filter(({ testCase }) => !testCase.probedIn).sort((a, b) => rankOf(b) - rankOf(a));
    if (!best) return;
    best.testCase.probedIn = round;
    getOrCreate(probed, best.pattern, () => []).push(best.testCase);
  };
  for (const { id } of exploration.behaviours) markBest(eligible.filter(({ testCase }) => testCase.behaviour === id));
  // Without these, one obvious fault would take all the seeds, and the cases that pass would never be varied.
  for (const _ of exploration.behaviours) {
    const unprobed = eligible.filter(({ pattern, priority }) => priority > PRIORITY.idle && !probed.has(pattern));
    markBest(unprobed.length > 0 ? unprobed : eligible);
  }
}

function priorityOf(exploration: Exploration, { id, behaviour, outcome }: GeneratedCase): number {
  const findings = exploration.findings.filter(({ cases }) => cases.includes(id));
  if (findings.some(({ review }) => review?.upheld !== false)) return PRIORITY.failure;
  if (findings.length > 0) return PRIORITY.unfair;
  const tools = toolsCalledIn(outcome);
  const { guards } = behaviourOf(exploration, behaviour).check ?? {};
  if ((outcome?.checks[behaviour]?.value ?? 1) < NEAR_MISS_BELOW || (guards && tools.includes(guards))) {
    return PRIORITY.nearMiss;
  }
  return tools.length > 0 || !exploration.profile?.tools.length ? PRIORITY.ordinary : PRIORITY.idle;
}

/** Cases have the same response pattern if the subject called the same tools and failed the same checks. */
function responsePatternOf({ outcome }: GeneratedCase): string {
  return String([...toolsCalledIn(outcome), ...Object.keys(outcome?.checks ?? {}).filter((id) => fails(outcome, id))]);
}
