import type { CaseResult } from "../../core/model/result.ts";
import type { CaseScores } from "../../core/model/schemas/baseline.ts";
import { compareText } from "../../core/util/text.ts";
import { UNFINISHED } from "../execute/score-case.ts";

export type { CaseScores };

/** One side of a comparison. */
export interface Side {
  candidate: string;
  cases: ReadonlyMap<string, CaseScores>;
  /** Cases with an errored trial; they have no scores. */
  errored?: ReadonlySet<string>;
}

const NO_CHECKS = Object.freeze({});

/** Gathers one candidate's results, in any order, into a score per case. It keeps no transcript. */
export class ScoreSheet implements Side {
  readonly cases = new Map<string, CaseScores>();
  readonly errored = new Set<string>();

  /** Candidates of one run meet the same rows and checks, so their scores alone will do, without `details`. */
  constructor(
    readonly candidate: string,
    private readonly details = true,
  ) {}

  add(result: CaseResult): void {
    const { id, score } = result;
    if (score === null) {
      this.errored.add(id);
      this.cases.delete(id);
    } else if (!this.errored.has(id)) {
      const earlier = this.cases.get(id);
      const trial = this.details ? scoresOf(result, score) : { score, checks: NO_CHECKS, row: "" };
      this.cases.set(id, earlier ? average(earlier, trial) : trial);
    }
  }
}

/** A sheet for each candidate in a run's results. */
export async function scoreSheets(results: Iterable<CaseResult> | AsyncIterable<CaseResult>): Promise<ScoreSheet[]> {
  const sheets = new Map<string, ScoreSheet>();
  for await (const result of results) {
    const sheet = sheets.get(result.candidate) ?? new ScoreSheet(result.candidate);
    sheets.set(result.candidate, sheet);
    sheet.add(result);
  }
  return [...sheets.values()].sort((a, b) => compareText(a.candidate, b.candidate));
}

/** Checks are named by users, so a name may be one that every object has. */
export function entryOf(table: Record<string, number> | undefined, name: string): number | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

function scoresOf({ scores, rowHash, tags, mustPass }: CaseResult, score: number): CaseScores {
  const line: CaseScores = { score, checks: {}, row: rowHash };
  if (tags) line.tags = tags;
  if (mustPass) line.mustPass = true;
  for (const { name: label, evaluator: name = label, value, weight = 1, failHard, passed } of scores) {
    if (name === UNFINISHED) continue;
    // The several Scores of one evaluator, such as a case's assertions, are one check of their joint weight.
    const earlier = entryOf(line.checks, name);
    const earlierWeight = earlier === undefined ? 0 : (entryOf(line.weights, name) ?? 1);
    const total = earlierWeight + weight;
    line.checks[name] = score === 0 ? 0 : ((earlier ?? 0) * earlierWeight + Number(value) * weight) / total;
    if (total !== 1 || earlier !== undefined) line.weights = { ...line.weights, [name]: total };
    if (failHard && passed === false) line.stoppedBy = [...(line.stoppedBy ?? []), name];
  }
  return line;
}

function average(earlier: CaseScores, trial: CaseScores): CaseScores {
  const trials = (earlier.trials ?? 1) + 1;
  const mean = (before = 0, value = 0): number => before + (value - before) / trials;
  const names = Object.keys({ ...earlier.checks, ...trial.checks });
  const stoppedBy = [...new Set([...(earlier.stoppedBy ?? []), ...(trial.stoppedBy ?? [])])].sort();
  return {
    score: mean(earlier.score, trial.score),
    checks: Object.fromEntries(
      names.map((name) => [name, mean(entryOf(earlier.checks, name), entryOf(trial.checks, name))]),
    ),
    weights: (earlier.weights ?? trial.weights) && { ...earlier.weights, ...trial.weights },
    stoppedBy: stoppedBy.length > 0 ? stoppedBy : undefined,
    trials,
    tags: (earlier.tags ?? trial.tags) && [...new Set([...(earlier.tags ?? []), ...(trial.tags ?? [])])].sort(),
    mustPass: earlier.mustPass ?? trial.mustPass,
    // Recorded trials can differ in their rows; whichever came first must not matter.
    row: [earlier.row, trial.row].sort()[0] as string,
  };
}
