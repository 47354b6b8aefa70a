import { caseList, type Stability } from "../../core/model/comparison.ts";
import type { CaseResult } from "../../core/model/result.ts";

/**
 * Tells the cases that fail now and then from those that always do. An errored trial counts as neither a pass nor a
 * failure.
 */
export class TrialOutcomes {
  private readonly passed = new Set<string>();
  private readonly failed = new Set<string>();

  add({ id, status }: CaseResult): void {
    if (status !== "errored") this[status].add(id);
  }

  finish(limit: number): Stability {
    return {
      flaky: caseList([...this.failed.intersection(this.passed)], limit),
      steadyFailures: caseList([...this.failed.difference(this.passed)], limit),
    };
  }
}
