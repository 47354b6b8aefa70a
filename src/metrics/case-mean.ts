import { meanInterval, standardError } from "../stats/intervals.ts";
import type { Measure } from "./define.ts";

interface Trials {
  sum: number;
  scored: number;
  errored: number;
}

/**
 * A mean of values in 0..1 over cases, each case's trials averaged first. With one trial for each case, it keeps only
 * sums.
 */
export class CaseMean {
  /** Absent if every case has one trial. */
  private readonly trialsByCase: Map<string, Trials> | undefined;
  /**
   * `count`, `sum` and `sumOfSquares` cover the cases that have a value. `cases` counts all of them, and `worst` and
   * `best` are the sums over all if each errored trial gave 0 or 1.
   */
  private readonly totals = { count: 0, sum: 0, sumOfSquares: 0, cases: 0, worst: 0, best: 0 };

  constructor(hasSeveralTrials: boolean) {
    this.trialsByCase = hasSeveralTrials ? new Map() : undefined;
  }

  /** `null` is a trial that errored. */
  add(id: string, value: number | null): void {
    const trials = this.trialsByCase?.get(id) ?? { sum: 0, scored: 0, errored: 0 };
    if (value === null) trials.errored++;
    else {
      trials.sum += value;
      trials.scored++;
    }
    if (this.trialsByCase) this.trialsByCase.set(id, trials);
    else this.addCase(trials);
  }

  /** Call it after the last `add`. `undefined` when no trial has a value. */
  finish(): (Measure & { value: number; cases: number }) | undefined {
    for (const trials of this.trialsByCase?.values() ?? []) this.addCase(trials);
    this.trialsByCase?.clear();
    const { count, sum, cases, worst, best } = this.totals;
    if (count === 0) return undefined;
    const errorOfMean = standardError(this.totals);
    return {
      value: sum / count,
      cases,
      interval: meanInterval(this.totals),
      range: [worst / cases, best / cases],
      // It is rounded, because its last digits depend on the order of the cases.
      details: { standardError: errorOfMean && Number(errorOfMean.toPrecision(8)) },
    };
  }

  private addCase({ sum, scored, errored }: Trials): void {
    const { totals } = this;
    totals.cases++;
    totals.worst += sum / (scored + errored);
    totals.best += (sum + errored) / (scored + errored);
    if (scored === 0) return;
    totals.count++;
    totals.sum += sum / scored;
    totals.sumOfSquares += (sum / scored) ** 2;
  }
}
