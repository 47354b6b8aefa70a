import { kindOfError, type StoredError, storeError } from "../core/errors.ts";
import { type Classification, worstOf } from "../core/model/run.ts";
import { atLeast, type Interval } from "../core/model/score.ts";
import { compareText } from "../core/util/text.ts";
import { type Confusion, confusion } from "../stats/agreement.ts";
import { meanInterval } from "../stats/intervals.ts";
import type { Label } from "./labels.ts";

/** One row as its labeller and the judge saw it. */
export interface Judgement {
  id: string;
  label: Label;
  judge: Label & { comment: string };
  input: string;
  output: string;
}

/** A row that the judge could not decide. It counts in no figure. */
export interface UnjudgedRow extends StoredError {
  id: string;
  labelPassed: boolean;
}

/** How the evaluator turns a score out of 10 into a verdict. */
export interface JudgePassMark {
  minScore: number;
  negated: boolean;
}

/** How well one judge model agrees with the labels. */
export interface Agreement extends Confusion {
  classification: Classification;
  judged: number;
  errored: number;
  agreementInterval?: Interval;
  /** The pass mark with the highest kappa on these rows. */
  best?: { minScore: number; kappa: number };
  /** Worst first. */
  disagreements: Judgement[];
  /** The first row with each error code. */
  errors: Omit<UnjudgedRow, "labelPassed">[];
}

const MAX_DISAGREEMENTS = 20;

export function measureAgreement(
  judgements: Judgement[],
  unjudged: UnjudgedRow[],
  { mark, minKappa }: { mark?: JudgePassMark; minKappa?: number },
): Agreement {
  const pairs = judgements.map(({ label, judge }) => [label.passed, judge.passed] as const);
  const figures = confusion(pairs);
  const agreed = figures.truePositives + figures.trueNegatives;
  // As in a run, errors set the gate aside, unless it would be missed even if the judge got every such row right.
  const atBest = confusion([...pairs, ...unjudged.map(({ labelPassed }) => [labelPassed, labelPassed] as const)]).kappa;
  const missed = minKappa !== undefined && !atLeast(atBest ?? -1, minKappa);
  const errors = [...Map.groupBy(unjudged, ({ code }) => code).values()].map(([first]) => first as UnjudgedRow);
  return {
    classification: worstOf([
      missed ? "regression" : "pass",
      ...errors.map(({ code }) => kindOfError(code).classification),
    ]),
    judged: pairs.length,
    errored: unjudged.length,
    ...figures,
    agreementInterval:
      pairs.length > 0 ? meanInterval({ count: pairs.length, sum: agreed, sumOfSquares: agreed }) : undefined,
    best: mark && bestMark(judgements, mark),
    disagreements: judgements
      .filter(({ label, judge }) => label.passed !== judge.passed)
      .sort(worstFirst)
      .slice(0, MAX_DISAGREEMENTS),
    errors: errors.map((row) => ({ id: row.id, ...storeError(row) })),
  };
}

/** Finds the pass mark with the highest kappa. If several tie, it takes the one nearest to the present mark. */
function bestMark(judgements: Judgement[], { minScore: present, negated }: JudgePassMark): Agreement["best"] {
  if (new Set(judgements.map(({ label }) => label.passed)).size < 2) return undefined;
  const passes = (value: number, minScore: number): boolean =>
    atLeast(negated ? 1 - value : value, minScore / 10) !== negated;
  return Array.from({ length: 10 }, (_, index) => index + 1)
    .map((minScore) => {
      const { kappa = 0 } = confusion(
        judgements.map(({ label, judge }) => [label.passed, passes(judge.value, minScore)]),
      );
      return { minScore, kappa };
    })
    .sort((a, b) => b.kappa - a.kappa || Math.abs(a.minScore - present) - Math.abs(b.minScore - present))[0];
}

/** Sorts by the distance between the two scores. At equal distance a wrong pass is worse, since it would ship a fault. */
function worstFirst(a: Judgement, b: Judgement): number {
  const gap = ({ label, judge }: Judgement): number => Math.round(1000 * Math.abs(label.value - judge.value));
  return gap(b) - gap(a) || Number(b.judge.passed) - Number(a.judge.passed) || compareText(a.id, b.id);
}
