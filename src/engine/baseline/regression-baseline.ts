import type { Baseline } from "../../core/model/baseline.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { JudgedBy } from "../../core/model/run.ts";

/** What a run's regression gates compare with. */
export interface RegressionBaseline {
  /** Absent if the baseline is a candidate of the same run. */
  accepted?: AcceptedBaseline;
  /** Whether this check, in this case, is paired with the baseline. */
  isPaired(result: Pick<CaseResult, "id" | "candidate" | "rowHash">, check: string): boolean;
}

/** For a run that has no regression gate, or that is made to become the baseline. */
export const NO_BASELINE: RegressionBaseline = { isPaired: () => true };

/** An earlier run that was accepted as the baseline, and how the evaluation has changed since. */
export interface AcceptedBaseline {
  baseline: Baseline;
  changes: CheckChanges;
  /** While there are any, no regression gate is met. */
  losses: CoverageLoss[];
  /** The judges of the newest baseline. If `baseline` was read from a git ref, that is the one in the working tree. */
  judgedBy?: JudgedBy;
}

/** How the checks of two runs differ. */
export interface CheckChanges {
  /** The evaluators that only one run has, or whose rubric, judge, code or parameters changed. */
  evaluators: ReadonlySet<string>;
  /** The first release wrote one of the runs, so a function whose old hash cannot be computed is still paired. */
  spansFirstRelease: boolean;
  /** The evaluators with such a function. They may have changed, so no gate is met while there are any. */
  unverified: string[];
}

/** Something that the baseline measured, and that the evaluation no longer measures in the same way. */
export interface CoverageLoss {
  /** Absent if the loss concerns every candidate. */
  candidate?: string;
  message: string;
  /** Nothing is known to be lost, but a function may have changed without a sign. */
  isUnverified?: true;
}
