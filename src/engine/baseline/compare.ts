import { ProofmarkError } from "../../core/errors.ts";
import type { Baseline, CandidateScores } from "../../core/model/baseline.ts";
import { type Comparison, caseList, type Difference, isSignificant } from "../../core/model/comparison.ts";
import { stripRoundingError } from "../../core/model/score.ts";
import { listSome } from "../../core/util/text.ts";
import { differenceInterval, spreadOf } from "../../stats/difference.ts";
import { momentsOf } from "../../stats/intervals.ts";
import { holm, twoSidedPValue } from "../../stats/paired.ts";
import {
  checkChanges,
  matchingCandidate,
  type Pairing,
  type Pairs,
  pairCases,
  pairChecks,
  roundScore,
} from "./pairing.ts";
import { type RunResults, scoreSheets } from "./score-sheet.ts";

export interface CandidateComparison extends Comparison {
  candidate: string;
  /** Each check that both sides ran, its p-value corrected for the other checks. */
  checks: (Difference & { name: string; adjustedPValue: number })[];
}

export interface RunComparison {
  before: string;
  after: string;
  comparisons: CandidateComparison[];
  /** The candidates of each side that were compared with none of the other. */
  unmatched: { before: string[]; after: string[] };
}

/** A run or a baseline, as a comparison reads it. */
interface ScoredRun extends Baseline {
  /** It holds only some of the suite's cases. */
  partial?: boolean;
}

async function toScoredRun(side: RunResults | Baseline): Promise<ScoredRun> {
  if (!("record" in side)) return side;
  const { id: run, suite, provenance, narrowed, earlyStop, reasons } = side.record;
  const candidates = await scoreSheets(side.results);
  if (candidates.length === 0) {
    throw new ProofmarkError("nothing_to_compare", `Run ${run} has no results`, {
      hint: reasons[0]?.message,
      remedy: reasons[0]?.remedy,
    });
  }
  return { run, suite, provenance, candidates, partial: Boolean(narrowed ?? earlyStop) };
}

/** Compares each candidate of the second run with the matching candidate of the first. */
export async function compareRuns(first: RunResults | Baseline, second: RunResults | Baseline): Promise<RunComparison> {
  const [before, after] = [await toScoredRun(first), await toScoredRun(second)];
  const [earlier, later] = [before.candidates, after.candidates];
  const changes = before.run === after.run ? undefined : checkChanges(before.provenance, after.provenance);
  const matches = later.flatMap((now) => {
    const then = matchingCandidate(now.candidate, earlier);
    const pairing = then && pairCases(then, now, { changes, partial: after.partial });
    return then && pairing?.ids.length ? [{ then, now, pairing }] : [];
  });
  if (matches.length === 0) throw nothingShared(earlier, later, changes?.evaluators);
  const matched = new Set(matches.flatMap(({ then, now }) => [then, now]));
  const unmatched = (sides: CandidateScores[]): string[] =>
    sides.flatMap((side) => (matched.has(side) ? [] : [side.candidate]));
  const comparisons = comparisonsOf(
    matches.map(({ pairing }) => pairing),
    Infinity,
  );
  return {
    before: before.run,
    after: after.run,
    comparisons: matches.map(({ then, now, pairing }, index) => ({
      candidate: now.candidate,
      ...(comparisons[index] as Comparison),
      checks: withAdjustedPValues(
        [...pairChecks(then, now, pairing)].map(([name, pairs]) => ({ name, ...differenceOf(pairs) })),
      ),
    })),
    unmatched: { before: unmatched(earlier), after: unmatched(later) },
  };
}

/**
 * Compares pairings whose p-values are corrected together. Each needs at least one pair. Lists keep at most `limit`
 * ids.
 */
export function comparisonsOf(pairings: Pairing[], limit: number): Comparison[] {
  const describe = (pairing: Pairing): Omit<Comparison, "adjustedPValue"> => {
    const { ids, differences } = pairing;
    const moved = (sign: number): string[] =>
      ids.filter((_, index) => Math.sign(differences[index] as number) === sign);
    return {
      baseline: pairing.baseline,
      ...differenceOf(pairing),
      broke: caseList(moved(-1), limit),
      fixed: caseList(moved(1), limit),
      leftOut: {
        added: caseList(pairing.added, limit),
        removed: caseList(pairing.removed, limit),
        edited: caseList(pairing.edited, limit),
        errored: caseList(pairing.errored, limit),
        evaluators: [...pairing.changedEvaluators].sort(),
      },
    };
  };
  return withAdjustedPValues(pairings.map(describe));
}

/** The candidate whose lead over every other is real, if there is one. There is none if any case errored. */
export function winnerOf(sides: CandidateScores[]): string | undefined {
  if (sides.length < 2 || sides.some(({ errored }) => errored?.size)) return undefined;
  const scoreOf = ({ cases }: CandidateScores): number => meanOf([...cases.values()].map(({ score }) => score));
  const [best, ...others] = sides.map((side) => ({ side, score: scoreOf(side) })).sort((a, b) => b.score - a.score);
  const pairings = others.map(({ side }) => pairCases(side, best?.side as CandidateScores));
  if (pairings.some(({ ids }) => ids.length === 0)) return undefined;
  const leads = withAdjustedPValues(pairings.map(differenceOf));
  return leads.every((lead) => lead.difference > 0 && isSignificant(lead)) ? best?.side.candidate : undefined;
}

function differenceOf(pairs: Pairs): Difference {
  const spread = spreadOf(pairs.differences);
  const [low, high] = differenceInterval(spread);
  return {
    paired: spread.pairs,
    before: meanOf(pairs.before),
    after: meanOf(pairs.after),
    difference: roundScore(spread.mean),
    interval: [roundScore(low), roundScore(high)],
    pValue: stripRoundingError(twoSidedPValue(pairs)),
  };
}

function withAdjustedPValues<Test extends { pValue: number }>(tests: Test[]): (Test & { adjustedPValue: number })[] {
  const adjusted = holm(tests.map(({ pValue }) => pValue));
  return tests.map((test, index) => ({ ...test, adjustedPValue: stripRoundingError(adjusted[index] as number) }));
}

function meanOf(values: number[]): number {
  return roundScore(momentsOf(values).sum / values.length);
}

function nothingShared(
  earlier: CandidateScores[],
  later: CandidateScores[],
  changed?: ReadonlySet<string>,
): ProofmarkError {
  const names = (sides: CandidateScores[]): string => listSome(sides.map(({ candidate }) => candidate));
  if (!later.some(({ candidate }) => matchingCandidate(candidate, earlier))) {
    return new ProofmarkError(
      "nothing_to_compare",
      `The runs share no candidate: one has ${names(earlier)}, the other ${names(later)}`,
      { hint: "Name the two to compare, as RUN:CANDIDATE." },
    );
  }
  const why = changed?.size ? `; these evaluators differ: ${listSome([...changed])}` : "";
  return new ProofmarkError("nothing_to_compare", `No case was scored in the same way on both sides${why}`, {
    hint: "Compare runs of one dataset.",
    remedy: { action: "rescore" },
  });
}
