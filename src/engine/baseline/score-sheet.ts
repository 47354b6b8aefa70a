import type { CandidateScores, CaseScores } from "../../core/model/baseline.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { compareText } from "../../core/util/text.ts";
import { UNFINISHED_SCORE } from "../execute/score-case.ts";

/** A run and its results, or only those of one candidate. */
export interface RunResults {
  record: RunRecord;
  results: Iterable<CaseResult> | AsyncIterable<CaseResult>;
}

const NO_CHECKS = Object.freeze({});

/** Gathers one candidate's results, in any order, into the scores of each case. It keeps no transcript. */
export class ScoreSheet implements CandidateScores {
  readonly cases = new Map<string, CaseScores>();
  readonly errored = new Set<string>();

  /** Without `details` it keeps only each case's score, which is enough to compare the candidates of one run. */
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

/** Users name their checks, so a name may be one that every object inherits, such as "constructor". */
export function ownValue(table: Record<string, number> | undefined, name: string): number | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

function scoresOf({ scores, rowHash, tags, mustPass }: CaseResult, score: number): CaseScores {
  const line: CaseScores = { score, checks: {}, row: rowHash };
  if (tags) line.tags = tags;
  if (mustPass) line.mustPass = true;
  for (const { name: label, evaluator: name = label, value, weight = 1, failHard, passed } of scores) {
    if (name === UNFINISHED_SCORE) continue;
    // One evaluator may give several scores, as a case's assertions do. They count as one check with the sum of their
    // weights.
    const earlier = ownValue(line.checks, name);
    const earlierWeight = earlier === undefined ? 0 : (ownValue(line.weights, name) ?? 1);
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
      names.map((name) => [name, mean(ownValue(earlier.checks, name), ownValue(trial.checks, name))]),
    ),
    weights: (earlier.weights ?? trial.weights) && { ...earlier.weights, ...trial.weights },
    stoppedBy: stoppedBy.length > 0 ? stoppedBy : undefined,
    trials,
    tags: (earlier.tags ?? trial.tags) && [...new Set([...(earlier.tags ?? []), ...(trial.tags ?? [])])].sort(),
    mustPass: earlier.mustPass ?? trial.mustPass,
    // Recorded trials can have different row hashes, and the order in which they arrive must not matter.
    row: [earlier.row, trial.row].sort()[0] as string,
  };
}
