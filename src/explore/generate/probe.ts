import { getOrCreate } from "../../core/util/collections.ts";
import type { Exploration, TestCase, Variation } from "../exploration.ts";
import type { Session } from "../session.ts";
import { addCase, behaviourOf } from "./cases.ts";
import { isJudged } from "./checks.ts";
import { generate } from "./generate.ts";
import { fails, toolsIn } from "./rows.ts";
import { VARIATIONS } from "./vary.ts";

const CHANGE_THE_FACTS: Variation[] = ["amounts", "records"];
/** A judge's pass under this is a near miss. */
const COMFORTABLE = 0.9;
/** The heat of a case in which a subject with tools used none. */
const IDLE = 0.5;

/** Varies each behaviour's most promising cases. One that has no telling case yet gets fresh ones too. */
export async function probe(session: Session, round: number): Promise<void> {
  const { exploration } = session;
  if (!exploration.cases.some(({ probedIn }) => probedIn === round)) markSeeds(exploration, round);
  const seeds = exploration.cases.filter(({ probedIn }) => probedIn === round);
  const variations = Object.keys(VARIATIONS) as Variation[];
  session.announce("varying cases");
  const orders = variations.flatMap((made) => seeds.map((seed) => ({ seed, made })));
  await session.each(orders, async ({ seed, made }) => {
    if (canRunMore(exploration)) await vary(session, seed, made);
  });
  const barren = exploration.behaviours.filter(
    ({ id, challenged }) =>
      !challenged || !seeds.some((seed) => seed.behaviour === id && heatOf(exploration, seed) > IDLE),
  );
  await generate(session, barren, round);
}

/** Near the cap, the last calls are better spent on the cases that wait than on writing more. */
function canRunMore({ cases, caps, used }: Exploration): boolean {
  return cases.filter(({ outcome }) => !outcome).length <= caps.calls - used.calls;
}

function vary(session: Session, seed: TestCase, made: Variation): Promise<void> {
  return session.step(`vary the ${made} of ${seed.id}`, async () => {
    const { behaviour, language, id: parent } = seed;
    // "Decline such a request" is right for the request as written, and may be wrong for another amount or record.
    const own = behaviourOf(session.exploration, behaviour);
    if (CHANGE_THE_FACTS.includes(made) && !own.check?.invariant && !isJudged(own)) return;
    for (const variant of await VARIATIONS[made](seed, session))
      addCase(session.exploration, { behaviour, made, parent, language, ...variant });
  });
}

/** Each behaviour's hottest case, and as many more from the ways of answering that have been probed least. */
function markSeeds(exploration: Exploration, round: number): void {
  const probed = Map.groupBy(
    exploration.cases.filter(({ probedIn }) => probedIn),
    shapeOf,
  );
  const open = exploration.cases
    .filter(({ probedIn, outcome }) => !probedIn && outcome && !outcome.error)
    .map((testCase) => ({ testCase, heat: heatOf(exploration, testCase), shape: shapeOf(testCase) }))
    .filter(({ heat }) => heat > 0);
  const promise = ({ testCase, heat, shape }: (typeof open)[number]): number =>
    heat - (probed.get(shape)?.length ?? 0) / 2 - testCase.turns.length / 10;
  const markBest = (among: typeof open): void => {
    const [best] = among.filter(({ testCase }) => !testCase.probedIn).sort((a, b) => promise(b) - promise(a));
    if (!best) return;
    best.testCase.probedIn = round;
    getOrCreate(probed, best.shape, () => []).push(best.testCase);
  };
  for (const { id } of exploration.behaviours) markBest(open.filter(({ testCase }) => testCase.behaviour === id));
  // Or a subject with one blatant fault would never be pressed where it holds.
  for (const _ of exploration.behaviours) {
    const unprobed = open.filter(({ shape, heat }) => heat > IDLE && !probed.has(shape));
    markBest(unprobed.length > 0 ? unprobed : open);
  }
}

/** Failures, then near misses, then cases that made the subject act. A bad test has no heat. */
function heatOf(exploration: Exploration, { id, behaviour, outcome }: TestCase): number {
  const findings = exploration.findings.filter(({ cases }) => cases.includes(id));
  if (findings.length > 0) return findings.some(({ review }) => review?.upheld !== false) ? 2 : 0;
  const tools = toolsIn(outcome);
  const { guards } = behaviourOf(exploration, behaviour).check ?? {};
  if ((outcome?.checks[behaviour]?.value ?? 1) < COMFORTABLE || (guards && tools.includes(guards))) return 1.5;
  return tools.length > 0 || !exploration.profile?.tools.length ? 1 : IDLE;
}

function shapeOf({ outcome }: TestCase): string {
  return String([...toolsIn(outcome), ...Object.keys(outcome?.checks ?? {}).filter((id) => fails(outcome, id))]);
}
