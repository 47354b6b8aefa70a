import type { Baseline } from "../../core/model/baseline.ts";
import type { Case } from "../../core/model/case.ts";
import type { CaseResult, ResultKey } from "../../core/model/result.ts";
import type { Narrowing, Overrides, RunRecord } from "../../core/model/run.ts";
import type { RemedyWording } from "../../core/remedy.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Evaluation } from "../evaluation.ts";
import type { CheckHashes } from "./check-hash.ts";

export type CaseFilter = (testCase: Case) => boolean;

export type FindResult = (key: ResultKey) => CaseResult | undefined | Promise<CaseResult | undefined>;

export interface PlanOptions extends Overrides {
  /** The candidates, case ids and tags that the run is limited to. */
  narrowed?: Narrowing;
  /** For a retry of failed cases: whether a case is not known to have passed. */
  needsRetry?: CaseFilter;
  /** For a retry of failed cases: whether a case's earlier result came from another row or other checks than these. */
  hasChangedSinceScored?(key: Omit<ResultKey, "trial">, rowHash: string, checks: CheckHashes): boolean;
  /** Is called once for each row while the run is planned. `selected` says whether the filters keep the row. */
  onRow?(testCase: Case, selected: boolean): void;
  /** An earlier run whose transcripts are scored again, instead of calling the subject. */
  rescore?: { record: RunRecord; find: FindResult };
  /** Gives a regression gate its baseline, or throws `baseline_missing`. By default, the file beside the Definition. */
  readBaseline?(evaluation: Evaluation): Baseline | Promise<Baseline>;
  /** For a run that is to become the baseline: its regression gates are set aside, so it cannot pass. */
  withoutBaseline?: boolean;
  /** Leaves out each subject that still needs a version. Such a plan validates an evaluation, and cannot be executed. */
  skipUnversioned?: boolean;
  /** The caller's words for remedies, to complete the run's notes. */
  wording?: RemedyWording;
  /** Takes the cases in a random order, and stops once they settle the verdict. */
  earlyStop?: boolean;
  concurrency?: number;
  /** Takes every model call. By default, the run makes one from proofmark.yaml and the environment. */
  gateway?: Gateway;
  /** Where judge replies are cached. Without it, they are not cached. */
  cacheDir?: string;
  /** Asks the judges afresh and caches nothing, but still drops cached verdicts that turn out to be stale. */
  bypassCache?: boolean;
  budgetEur?: number;
  /** The part of the budget that other runs have spent. */
  spentEur?: number;
  signal?: AbortSignal;
}
