// A comparison leaves out what the two sides do not share, so deleting or rewriting whatever broke would pass it.
import type { Case } from "../../core/model/case.ts";
import { listSome, plural } from "../../core/util/text.ts";
import type { Plan } from "../plan/plan.ts";
import { checkHashesOf } from "../plan/provenance.ts";
import { rowHash } from "../plan/row-hash.ts";
import type { Baseline } from "./baseline.ts";
import { changedEvaluators, checksLeftOut, counterpartOf } from "./pairing.ts";
import { type CaseScores, entryOf, type Side } from "./score-sheet.ts";

/** One case in this many may be removed or edited without a new baseline. */
const TOLERATED_ONE_IN = 20;

const NO_EVALUATORS: ReadonlySet<string> = new Set();

/** Something that the baseline measured, and that the evaluation no longer measures in the same way. */
export interface Loss {
  /** Absent when it concerns every candidate. */
  candidate?: string;
  message: string;
}

/** What a baseline has and the evaluation lacks. */
interface Gap {
  evaluators: string[];
  candidates: string[];
  /** By the name of today's candidate. */
  cases: Map<string, CaseTally>;
}

/**
 * The losses since `baseline` that nobody has accepted. `readNewer` gives the working tree's baseline, where the
 * first comes from a git ref: whatever that one no longer holds was accepted as gone.
 */
export async function findLosses(
  plan: Plan,
  baseline: Baseline,
  readNewer: () => Promise<Baseline | undefined>,
): Promise<Loss[]> {
  const gap = await findGap(plan, baseline);
  const losses = lossesIn(gap);
  const newer = losses.length > 0 ? await readNewer() : undefined;
  return newer ? lossesIn(gap, await findGap(plan, newer)) : losses;
}

/** Reads every row, also those that a narrowed run leaves out, since no shard would otherwise see a case as gone. */
async function findGap(plan: Plan, { provenance, candidates: sides }: Baseline): Promise<Gap> {
  const { evaluation, gated, gates, recorded } = plan;
  const tags = gates.regressions.flatMap(({ tag }) => tag ?? []);
  const cases = new Map<string, CaseTally>();
  for (const { name } of gated) {
    const side = counterpartOf(name, sides);
    if (side) cases.set(name, new CaseTally(side.cases, tags, recorded));
  }
  const names = new Set([...gated, ...evaluation.candidates].map(({ name }) => name));
  for await (const batch of evaluation.dataset.cases()) {
    for (const testCase of batch) {
      if (recorded && evaluation.candidates.length === 0) names.add(testCase.model ?? "default");
      const pending = hashOfRow(plan, testCase);
      const row = pending instanceof Promise ? await pending : pending;
      for (const { entrant } of plan.jobsOf(testCase)) cases.get(entrant.name)?.add(testCase, row);
    }
  }
  const changed = changedEvaluators(provenance, checkHashesOf(plan));
  return {
    evaluators: Object.keys(provenance.evaluatorHashes ?? {}).filter((name) => changed.has(name)),
    candidates: sides.length > 1 ? sides.map(({ candidate }) => candidate).filter((name) => !names.has(name)) : [],
    cases,
  };
}

/** `undefined` for a row whose checks cannot be set up here. This run leaves it out, and one that runs it fails. */
function hashOfRow({ checklist, recorded }: Plan, testCase: Case): string | Promise<string | undefined> {
  const steps = checklist.stepsFor(testCase);
  if (!(steps instanceof Promise)) return rowHash(testCase, steps, recorded);
  return steps.then(
    (prepared) => rowHash(testCase, prepared, recorded),
    () => undefined,
  );
}

/** Finds which of one candidate's cases in a baseline the dataset still has unchanged. */
class CaseTally {
  private readonly unchanged = new Set<CaseScores>();
  /** The `must_pass` cases that no longer are. */
  private readonly unmarked = new Set<CaseScores>();
  /** Today's recorded trials of the cases that had several. */
  private readonly trials = new Map<CaseScores, number>();
  /** By the tag of a regression gate: the cases that have it today. */
  private readonly tagged: Map<string, Set<CaseScores>>;

  constructor(
    readonly cases: Side["cases"],
    readonly gatedTags: string[],
    private readonly recorded: boolean,
  ) {
    this.tagged = new Map(gatedTags.map((tag) => [tag, new Set()]));
  }

  add({ id, tags, mustPass }: Case, row: string | undefined): void {
    const before = this.cases.get(id);
    if (!before) return;
    if (this.recorded && before.trials) this.trials.set(before, (this.trials.get(before) ?? 0) + 1);
    for (const tag of tags) this.tagged.get(tag)?.add(before);
    if (before.mustPass && !mustPass) this.unmarked.add(before);
    if (row === undefined || keepsItsChecks(before, row)) this.unchanged.add(before);
  }

  /** Whether the baseline has this case, and it was removed, edited, or has lost a check, a trial or the tag. */
  isLost(id: string, tag?: string): boolean {
    const before = this.cases.get(id);
    if (!before) return false;
    if (!this.unchanged.has(before) || (this.trials.get(before) ?? Infinity) < (before.trials ?? 1)) return true;
    return tag !== undefined && before.tags?.includes(tag) === true && !this.tagged.get(tag)?.has(before);
  }

  /** Whether the baseline has this as a `must_pass` case, and it is lost or no longer has to pass. */
  hasLostMustPass(id: string): boolean {
    const before = this.cases.get(id);
    return before?.mustPass === true && (this.isLost(id) || this.unmarked.has(before));
  }

  /** The baseline's cases that a gate with this tag counted. */
  idsWith(tag: string): string[] {
    // The first release stored no tags, so there a lost case may have had any.
    const hasTags = [...this.cases.values()].some(({ tags }) => tags);
    const had = (id: string, before: CaseScores): boolean | undefined =>
      hasTags ? before.tags?.includes(tag) : this.tagged.get(tag)?.has(before) || this.isLost(id);
    return [...this.cases].flatMap(([id, before]) => (had(id, before) ? [id] : []));
  }
}

function keepsItsChecks(before: CaseScores, row: string): boolean {
  if (before.row === row) return true;
  const leftOut = checksLeftOut(before, row, NO_EVALUATORS);
  return leftOut !== undefined && [...leftOut].every((name) => entryOf(before.checks, name) === undefined);
}

/** What `gap` holds that the newer baseline has too. */
function lossesIn(gap: Gap, newer: Gap = gap): Loss[] {
  const losses: Loss[] = [];
  for (const [kind, noun, fate] of [
    ["evaluators", "evaluator", "removed, renamed or changed"],
    ["candidates", "candidate", "removed or renamed"],
  ] as const) {
    const names = gap[kind].filter((name) => newer[kind].includes(name));
    if (names.length === 0) continue;
    losses.push({
      message: `Since the baseline, ${plural(names.length, noun)} ${names.length === 1 ? "was" : "were"} ${fate}: ${listSome(names)}.`,
    });
  }
  for (const [candidate, tally] of gap.cases) {
    const newerTally = newer.cases.get(candidate) ?? tally;
    const describe = (ids: string[], tag?: string): string | undefined => {
      const lost = ids.filter((id) => tally.isLost(id, tag) && newerTally.isLost(id, tag));
      if (lost.length * TOLERATED_ONE_IN <= ids.length) return undefined;
      const counted = `${plural(ids.length, "case")}${tag === undefined ? "" : ` tagged ${tag}`}`;
      return `Of the baseline's ${counted}, ${lost.length} ${lost.length === 1 ? "is" : "are"} gone or changed: ${listSome(lost)}.`;
    };
    const whole = describe([...tally.cases.keys()]);
    const messages = whole ? [whole] : tally.gatedTags.flatMap((tag) => describe(tally.idsWith(tag), tag) ?? []);
    const vital = [...tally.cases.keys()].filter((id) => tally.hasLostMustPass(id) && newerTally.hasLostMustPass(id));
    if (vital.length > 0) {
      messages.push(
        `Of the baseline's must_pass cases, ${vital.length} ${vital.length === 1 ? "is" : "are"} gone, changed or no longer must_pass: ${listSome(vital)}.`,
      );
    }
    losses.push(...[...new Set(messages)].map((message) => ({ candidate, message })));
  }
  return losses;
}
