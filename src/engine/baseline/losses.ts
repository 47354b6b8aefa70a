// A comparison leaves out what the two sides do not share, so a change could pass the gate by deleting or rewriting
// whatever it broke. This file finds what the evaluation has lost since its baseline.

import type { Baseline, CandidateScores, CaseScores } from "../../core/model/baseline.ts";
import type { Case } from "../../core/model/case.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { checkHashesOf } from "../plan/check-hash.ts";
import type { Plan } from "../plan/plan.ts";
import { hasUnknownPart, rowHash } from "../plan/row-hash.ts";
import { checkChanges, checksLeftOut, matchingCandidate } from "./pairing.ts";
import type { CoverageLoss } from "./regression-baseline.ts";
import { ownValue } from "./score-sheet.ts";

/** One case in this many may be removed or edited without a new baseline. */
const TOLERATED_ONE_IN = 20;

const NO_EVALUATORS: ReadonlySet<string> = new Set();

/** What a baseline has and the evaluation lacks. */
interface MissingParts {
  evaluators: string[];
  candidates: string[];
  /** The keys are the names of today's candidates. */
  cases: Map<string, CaseCoverage>;
  /** The evaluators and cases that are paired, although their functions may have changed. */
  unverified: Set<string>;
}

/**
 * The losses since `baseline` that nobody has accepted. If `baseline` comes from a git ref, `readNewer` gives the one
 * in the working tree. Whatever that one no longer holds was accepted as gone.
 */
export async function findLosses(
  plan: Plan,
  baseline: Baseline,
  readNewer: () => Promise<Baseline | undefined>,
): Promise<CoverageLoss[]> {
  const missing = await findMissingParts(plan, baseline);
  const losses = lossesIn(missing);
  const newer = losses.length > 0 ? await readNewer() : undefined;
  return newer ? lossesIn(missing, await findMissingParts(plan, newer)) : losses;
}

/**
 * Finds what a baseline has and the evaluation lacks. It reads even the rows that a narrowed run leaves out, because
 * otherwise no shard would notice that a case is gone.
 */
async function findMissingParts(plan: Plan, { run, provenance, candidates: sides }: Baseline): Promise<MissingParts> {
  const { evaluation, gated, gates, recorded, checklist } = plan;
  const { evaluators: changed, spansFirstRelease, ...changes } = checkChanges(provenance, checkHashesOf(plan));
  const usesEditedCode = spansFirstRelease
    ? await (await import("./edited-code.ts")).editedCodeFinder(evaluation, run)
    : undefined;
  const unverified = new Set(changes.unverified);
  for (const { name, check } of checklist.suite) {
    if (check && !changed.has(name) && usesEditedCode?.(check)) unverified.add(name);
  }
  const tags = gates.regressions.flatMap(({ tag }) => tag ?? []);
  const cases = new Map<string, CaseCoverage>();
  for (const { name } of gated) {
    const side = matchingCandidate(name, sides);
    if (side) cases.set(name, new CaseCoverage(side.cases, tags, recorded, spansFirstRelease));
  }
  const names = new Set([...gated, ...evaluation.candidates].map(({ name }) => name));
  for await (const batch of evaluation.dataset.cases()) {
    for (const testCase of batch) {
      if (recorded && evaluation.candidates.length === 0) names.add(testCase.model ?? "default");
      const pending = checklist.checksFor(testCase);
      // A row whose checks cannot be set up is no loss: any run that includes the row fails on it.
      const checks = pending instanceof Promise ? await pending.catch(() => undefined) : pending;
      const row = checks && rowHash(testCase, checks, recorded);
      const isUnverified =
        usesEditedCode &&
        row !== undefined &&
        (hasUnknownPart(row) || checks?.some(({ check, fromRow }) => fromRow && usesEditedCode(check, testCase)));
      for (const { candidate } of plan.caseRunsOf(testCase)) {
        const isPaired = cases.get(candidate.name)?.add(testCase, row);
        if (isPaired && isUnverified) unverified.add(`case ${testCase.id}`);
      }
    }
  }
  return {
    evaluators: Object.keys(provenance.evaluatorHashes ?? {}).filter((name) => changed.has(name)),
    candidates: sides.length > 1 ? sides.map(({ candidate }) => candidate).filter((name) => !names.has(name)) : [],
    cases,
    unverified,
  };
}

/** Finds which of one candidate's cases in a baseline the dataset still has unchanged. */
class CaseCoverage {
  private readonly unchanged = new Set<CaseScores>();
  /** The cases that were `must_pass` and no longer are. */
  private readonly noLongerMustPass = new Set<CaseScores>();
  /** For each case that had several trials, how many are recorded today. */
  private readonly trials = new Map<CaseScores, number>();
  /** For each tag that a regression gate names, the cases that have it today. */
  private readonly tagged: Map<string, Set<CaseScores>>;

  constructor(
    readonly cases: CandidateScores["cases"],
    readonly gatedTags: string[],
    private readonly recorded: boolean,
    private readonly spansFirstRelease: boolean,
  ) {
    this.tagged = new Map(gatedTags.map((tag) => [tag, new Set()]));
  }

  /** Returns whether the baseline has the case, with these checks. */
  add({ id, tags, mustPass }: Case, row: string | undefined): boolean {
    const before = this.cases.get(id);
    if (!before) return false;
    if (this.recorded && before.trials) this.trials.set(before, (this.trials.get(before) ?? 0) + 1);
    for (const tag of tags) this.tagged.get(tag)?.add(before);
    if (before.mustPass && !mustPass) this.noLongerMustPass.add(before);
    if (row !== undefined && !keepsItsChecks(before, row, this.spansFirstRelease)) return false;
    this.unchanged.add(before);
    return true;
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
    return before?.mustPass === true && (this.isLost(id) || this.noLongerMustPass.has(before));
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

function keepsItsChecks(before: CaseScores, row: string, spansFirstRelease: boolean): boolean {
  if (before.row === row) return true;
  const leftOut = checksLeftOut(before, row, { evaluators: NO_EVALUATORS, spansFirstRelease });
  return leftOut !== undefined && [...leftOut].every((name) => ownValue(before.checks, name) === undefined);
}

/**
 * Describes the parts that both baselines have and the evaluation lacks. A part that only the older baseline has is no
 * loss, because accepting the newer one accepted that it is gone.
 */
function lossesIn(missing: MissingParts, newer: MissingParts = missing): CoverageLoss[] {
  const losses: CoverageLoss[] = [];
  for (const [kind, noun, fate] of [
    ["evaluators", "evaluator", "removed, renamed or changed"],
    ["candidates", "candidate", "removed or renamed"],
  ] as const) {
    const names = missing[kind].filter((name) => newer[kind].includes(name));
    if (names.length === 0) continue;
    losses.push({
      message: `Since the baseline, ${plural(names.length, noun)} ${names.length === 1 ? "was" : "were"} ${fate}: ${listSome(names)}.`,
    });
  }
  const unverified = [...missing.unverified.intersection(newer.unverified)];
  if (unverified.length > 0) {
    const message = `The baseline is from an earlier release, and cannot show that these are unchanged: ${listSome(unverified)}.`;
    losses.push({ message, isUnverified: true });
  }
  for (const [candidate, coverage] of missing.cases) {
    const newerCoverage = newer.cases.get(candidate) ?? coverage;
    const describe = (ids: string[], tag?: string): string | undefined => {
      const lost = ids.filter((id) => coverage.isLost(id, tag) && newerCoverage.isLost(id, tag));
      if (lost.length * TOLERATED_ONE_IN <= ids.length) return undefined;
      const counted = `${plural(ids.length, "case")}${tag === undefined ? "" : ` tagged ${tag}`}`;
      return `Of the baseline's ${counted}, ${lost.length} ${lost.length === 1 ? "is" : "are"} gone or changed: ${listSome(lost)}.`;
    };
    const whole = describe([...coverage.cases.keys()]);
    const messages = whole ? [whole] : coverage.gatedTags.flatMap((tag) => describe(coverage.idsWith(tag), tag) ?? []);
    const lostMustPass = [...coverage.cases.keys()].filter(
      (id) => coverage.hasLostMustPass(id) && newerCoverage.hasLostMustPass(id),
    );
    if (lostMustPass.length > 0) {
      messages.push(
        `Of the baseline's must_pass cases, ${lostMustPass.length} ${lostMustPass.length === 1 ? "is" : "are"} gone, changed or no longer must_pass: ${listSome(lostMustPass)}.`,
      );
    }
    losses.push(...[...new Set(messages)].map((message) => ({ candidate, message })));
  }
  return losses;
}
