import { deepEqual } from "../../core/util/collections.ts";
import type { Paired } from "../../stats/paired.ts";
import { movedJudges } from "../plan/judge-models.ts";
import type { CheckHashes } from "../plan/provenance.ts";
import { changedOwnJudges } from "../plan/row-hash.ts";
import { type CaseScores, entryOf, type Side } from "./score-sheet.ts";

/** Scores are compared, and stored in a baseline, to this many decimals, so that rounding is never a change. */
const DECIMALS = 1e9;

export function rounded(score: number): number {
  return Math.round(score * DECIMALS) / DECIMALS;
}

/** The same cases on two sides: `ids`, `before`, `after` and `differences` run in step. */
export interface Pairs extends Paired {
  ids: string[];
  before: number[];
  after: number[];
  differences: number[];
}

export interface Pairing extends Pairs {
  baseline: string;
  added: string[];
  removed: string[];
  edited: string[];
  errored: string[];
  /** Left out of some pair, or of all. */
  changedEvaluators: Set<string>;
}

export interface PairingRules {
  /** The evaluators to leave out. Absent for two candidates of one run, which met the same rows and checks. */
  changed?: ReadonlySet<string>;
  /** The later side ran only some of its cases, so those that it lacks were not removed. */
  partial?: boolean;
}

/** A lone earlier candidate stands for any later one, since changing the model also changes its name. */
export function counterpartOf(candidate: string, earlier: Side[]): Side | undefined {
  return earlier.length === 1 ? earlier[0] : earlier.find((side) => side.candidate === candidate);
}

/** The evaluators that two runs don't share, or share with another rubric, judge, code or parameters. */
export function changedEvaluators(before: CheckHashes, after: CheckHashes): Set<string> {
  const [earlier = {}, later = {}] = [before.evaluatorHashes, after.evaluatorHashes];
  // A side that the first release wrote holds the hashes that the other side calls former.
  const isSame = (name: string): boolean =>
    Object.hasOwn(earlier, name) &&
    Object.hasOwn(later, name) &&
    (earlier[name] === later[name] ||
      earlier[name] === after.formerHashes?.[name] ||
      later[name] === before.formerHashes?.[name]);
  const moved = movedJudges(before.judgedBy, after.judgedBy).flatMap(([, { checks }]) => checks);
  return new Set([...Object.keys({ ...earlier, ...later }).filter((name) => !isSame(name)), ...moved]);
}

/**
 * The checks to leave out when a baseline's case meets the row with this hash: the evaluators that `changed`, and the
 * row's own judges that did. `undefined` when the case was edited, or no check is left.
 */
export function checksLeftOut(
  before: CaseScores,
  row: string,
  changed: ReadonlySet<string>,
): ReadonlySet<string> | undefined {
  let leftOut = changed;
  if (before.row !== row) {
    const judges = changedOwnJudges(before.row, row);
    if (!judges) return undefined;
    leftOut = new Set(judges).union(changed);
  }
  if (leftOut.size === 0) return leftOut;
  // A hard check that stopped the case left the other checks without values.
  if (before.stoppedBy?.some((name) => leftOut.has(name))) return undefined;
  return Object.keys(before.checks).some((name) => !leftOut.has(name)) ? leftOut : undefined;
}

/** Pairs case scores by id. */
export function pairCases(before: Side, after: Side, { changed, partial }: PairingRules = {}): Pairing {
  const pairing: Pairing = {
    ...noPairs(),
    baseline: before.candidate,
    added: [],
    removed: partial ? [] : [...before.cases.keys()].filter((id) => !after.cases.has(id) && !after.errored?.has(id)),
    edited: [],
    errored: [...new Set([...(before.errored ?? []), ...(after.errored ?? [])])],
    changedEvaluators: new Set(changed),
  };
  for (const [id, now] of after.cases) {
    const then = before.cases.get(id);
    if (!then) {
      if (!before.errored?.has(id)) pairing.added.push(id);
      continue;
    }
    const leftOut = changed && checksLeftOut(then, now.row, changed);
    if (changed && !leftOut) {
      pairing.edited.push(id);
      continue;
    }
    if (leftOut !== changed) for (const name of leftOut ?? []) pairing.changedEvaluators.add(name);
    addPair(
      pairing,
      id,
      leftOut ? likeForLike(then, now, leftOut) : [then.score, now.score],
      then.trials !== now.trials,
    );
  }
  return pairing;
}

/** The values of each check that both sides ran, over the cases of a pairing. */
export function pairChecks(before: Side, after: Side, { ids, changedEvaluators }: Pairing): Map<string, Pairs> {
  const checks = new Map<string, Pairs>();
  for (const id of ids) {
    const [then, now] = [before.cases.get(id), after.cases.get(id)] as [CaseScores, CaseScores];
    for (const [name, value] of Object.entries(now.checks)) {
      const earlier = entryOf(then.checks, name);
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
  pairs.differences.push(Math.abs(difference) < 1 / DECIMALS ? 0 : difference);
  pairs.unevenTrials ||= uneven;
}

/** Both scores over the checks that still mean the same, at today's weights. */
function likeForLike(then: CaseScores, now: CaseScores, leftOut: ReadonlySet<string>): [number, number] {
  // Making a failed check soft lets the others count, which is no gain and must offset no drop.
  if (then.stoppedBy?.some((name) => entryOf(now.checks, name) === 0)) return [then.score, 0];
  if (leftOut.size === 0 && deepEqual(then.weights, now.weights)) return [then.score, now.score];
  const kept = Object.keys({ ...then.checks, ...now.checks }).filter((name) => !leftOut.has(name));
  const sums = { before: 0, after: 0, weights: 0 };
  for (const name of kept) {
    const weight = entryOf((Object.hasOwn(now.checks, name) ? now : then).weights, name) ?? 1;
    sums.before += weight * (entryOf(then.checks, name) ?? 0);
    sums.after += weight * (entryOf(now.checks, name) ?? 0);
    sums.weights += weight;
  }
  return [sums.before / sums.weights, sums.after / sums.weights];
}
