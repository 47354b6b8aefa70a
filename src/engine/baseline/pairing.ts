import type { CandidateScores, CaseScores } from "../../core/model/baseline.ts";
import { deepEqual } from "../../core/util/collections.ts";
import type { Paired } from "../../stats/paired.ts";
import { type CheckHashes, UNKNOWN_HASH } from "../plan/check-hash.ts";
import { changedRowJudges } from "../plan/row-hash.ts";
import { judgesWithNewModel } from "../verdict/judge-models.ts";
import type { CheckChanges } from "./regression-baseline.ts";
import { ownValue } from "./score-sheet.ts";

/** Scores are compared, and stored in a baseline, to nine decimals, so that a rounding error is never a change. */
const PRECISION = 1e9;

export function roundScore(score: number): number {
  return Math.round(score * PRECISION) / PRECISION;
}

/** The same cases on two sides: the four arrays have one entry for each case, in the same order. */
export interface Pairs extends Paired {
  ids: string[];
  before: number[];
  after: number[];
  differences: number[];
}

/** The pairs of two candidates, with the ids of the cases that could not be paired, by the reason why. */
export interface Pairing extends Pairs {
  /** The candidate that gave the `before` scores. */
  baseline: string;
  added: string[];
  removed: string[];
  edited: string[];
  errored: string[];
  /** The evaluators that were left out of at least one pair. */
  changedEvaluators: Set<string>;
}

export interface PairingRules {
  /** Absent for two candidates of one run, which had the same rows and checks. */
  changes?: CheckChanges;
  /** The later side ran only some of its cases, so those that it lacks were not removed. */
  partial?: boolean;
}

/** If there was only one candidate, any later one is compared with it, because a new model gives it a new name. */
export function matchingCandidate(candidate: string, earlier: CandidateScores[]): CandidateScores | undefined {
  return earlier.length === 1 ? earlier[0] : earlier.find((side) => side.candidate === candidate);
}

/** How the checks of two runs differ, for the purpose of comparing their scores. */
export function checkChanges(before: CheckHashes, after: CheckHashes): CheckChanges {
  const spansFirstRelease = before.hashVersion === undefined || after.hashVersion === undefined;
  const isUnverified = (name: string): boolean =>
    spansFirstRelease &&
    [before, after].every(({ evaluatorHashes = {} }) => Object.hasOwn(evaluatorHashes, name)) &&
    [before, after].some(({ formerHashes }) => formerHashes?.[name] === UNKNOWN_HASH);
  const different = checksWithDifferentHashes(before, after);
  const changed = different.filter((name) => !isUnverified(name));
  const evaluators = new Set([...changed, ...checksWithNewJudgeModel(before, after)]);
  return { evaluators, spansFirstRelease, unverified: different.filter((name) => !evaluators.has(name)) };
}

/** The evaluators that are not known to be the same in two runs. */
export function changedEvaluators(before: CheckHashes, after: CheckHashes): Set<string> {
  return new Set([...checksWithDifferentHashes(before, after), ...checksWithNewJudgeModel(before, after)]);
}

function checksWithDifferentHashes(before: CheckHashes, after: CheckHashes): string[] {
  const [earlier = {}, later = {}] = [before.evaluatorHashes, after.evaluatorHashes];
  // If the first release wrote one side, its hashes are those that the other side lists as former.
  const isSame = (name: string): boolean =>
    Object.hasOwn(earlier, name) &&
    Object.hasOwn(later, name) &&
    (earlier[name] === later[name] ||
      earlier[name] === after.formerHashes?.[name] ||
      later[name] === before.formerHashes?.[name]);
  return Object.keys({ ...earlier, ...later }).filter((name) => !isSame(name));
}

/** The evaluators whose judge has the same name in both runs, but answered as another model. */
export function checksWithNewJudgeModel(before: CheckHashes, after: CheckHashes): string[] {
  return judgesWithNewModel(before.judgedBy, after.judgedBy).flatMap(([, { checks }]) => checks);
}

/**
 * The checks to leave out when a baseline's case is compared with the row that has this hash: the suite's evaluators
 * and the row's own judges that changed. It returns `undefined` if the case was edited, or if no check is left.
 */
export function checksLeftOut(
  before: CaseScores,
  row: string,
  { evaluators, spansFirstRelease }: Omit<CheckChanges, "unverified">,
): ReadonlySet<string> | undefined {
  let leftOut = evaluators;
  if (before.row !== row) {
    const judges = changedRowJudges(before.row, row, spansFirstRelease);
    if (!judges) return undefined;
    leftOut = new Set(judges).union(evaluators);
  }
  if (leftOut.size === 0) return leftOut;
  // If a hard check stopped the case, its other checks never ran, so nothing can be compared without that check.
  if (before.stoppedBy?.some((name) => leftOut.has(name))) return undefined;
  return Object.keys(before.checks).some((name) => !leftOut.has(name)) ? leftOut : undefined;
}

/** Pairs case scores by id. */
export function pairCases(
  before: CandidateScores,
  after: CandidateScores,
  { changes, partial }: PairingRules = {},
): Pairing {
  const pairing: Pairing = {
    ...noPairs(),
    baseline: before.candidate,
    added: [],
    removed: partial ? [] : [...before.cases.keys()].filter((id) => !after.cases.has(id) && !after.errored?.has(id)),
    edited: [],
    errored: [...new Set([...(before.errored ?? []), ...(after.errored ?? [])])],
    changedEvaluators: new Set(changes?.evaluators),
  };
  for (const [id, now] of after.cases) {
    const then = before.cases.get(id);
    if (!then) {
      if (!before.errored?.has(id)) pairing.added.push(id);
      continue;
    }
    const leftOut = changes && checksLeftOut(then, now.row, changes);
    if (changes && !leftOut) {
      pairing.edited.push(id);
      continue;
    }
    if (leftOut !== changes?.evaluators) for (const name of leftOut ?? []) pairing.changedEvaluators.add(name);
    addPair(
      pairing,
      id,
      leftOut ? comparableScores(then, now, leftOut) : [then.score, now.score],
      then.trials !== now.trials,
    );
  }
  return pairing;
}

/** The values of each check that both sides ran, over the cases of a pairing. */
export function pairChecks(
  before: CandidateScores,
  after: CandidateScores,
  { ids, changedEvaluators }: Pairing,
): Map<string, Pairs> {
  const checks = new Map<string, Pairs>();
  for (const id of ids) {
    const [then, now] = [before.cases.get(id), after.cases.get(id)] as [CaseScores, CaseScores];
    for (const [name, value] of Object.entries(now.checks)) {
      const earlier = ownValue(then.checks, name);
      if (earlier === undefined || changedEvaluators.has(name)) continue;
      const pairs = checks.get(name) ?? noPairs();
      checks.set(name, pairs);
      addPair(pairs, id, [earlier, value], then.trials !== now.trials);
    }
  }
  return checks;
}

function noPairs(): Pairs {
  return { ids: [], before: [], after: [], differences: [], unevenTrials: false };
}

function addPair(pairs: Pairs, id: string, [before, after]: readonly [number, number], uneven: boolean): void {
  const difference = after - before;
  pairs.ids.push(id);
  pairs.before.push(before);
  pairs.after.push(after);
  pairs.differences.push(Math.abs(difference) < 1 / PRECISION ? 0 : difference);
  pairs.unevenTrials ||= uneven;
}

/** Both scores over the checks that still mean the same, at today's weights. */
function comparableScores(then: CaseScores, now: CaseScores, leftOut: ReadonlySet<string>): [number, number] {
  // A hard check that still fails may have been made soft. The higher score is then no gain, and must not offset a
  // drop.
  if (then.stoppedBy?.some((name) => ownValue(now.checks, name) === 0)) return [then.score, 0];
  if (leftOut.size === 0 && deepEqual(then.weights, now.weights)) return [then.score, now.score];
  const kept = Object.keys({ ...then.checks, ...now.checks }).filter((name) => !leftOut.has(name));
  const sums = { before: 0, after: 0, weights: 0 };
  for (const name of kept) {
    const weight = ownValue((Object.hasOwn(now.checks, name) ? now : then).weights, name) ?? 1;
    sums.before += weight * (ownValue(then.checks, name) ?? 0);
    sums.after += weight * (ownValue(now.checks, name) ?? 0);
    sums.weights += weight;
  }
  return [sums.before / sums.weights, sums.after / sums.weights];
}
