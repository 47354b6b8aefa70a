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
  private readonly open: Map<string, Trials> | undefined;
  private readonly totals = { count: 0, sum: 0, sumOfSquares: 0, cases: 0, worst: 0, best: 0 };

  constructor(repeats: boolean) {
    this.open = repeats ? new Map() : undefined;
  }

  /** `null` is a trial that errored. */
  add(id: string, value: number | null): void {
    const trials = this.open?.get(id) ?? { sum: 0, scored: 0, errored: 0 };
    if (value === null) trials.errored++;
    else {
      trials.sum += value;
      trials.scored++;
    }
    if (this.open) this.open.set(id, trials);
    else this.close(trials);
  }

  /** Call it after the last `add`. `undefined` when no trial has a value. */
  finish(): (Measure & { value: number; cases: number }) | undefined {
    for (const trials of this.open?.values() ?? []) this.close(trials);
    this.open?.clear();
    const { count, sum, cases, worst, best } = this.totals;
    if (count === 0) return undefined;
    const error = standardError(this.totals);
    return {
      value: sum / count,
      cases,
      interval: meanInterval(this.totals),
      range: [worst / cases, best / cases],
      // It is rounded, because its last digits depend on the order of the cases.
      details: { standardError: error && Number(error.toPrecision(8)) },
    };
  }

  private close({ sum, scored, errored }: Trials): void {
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
