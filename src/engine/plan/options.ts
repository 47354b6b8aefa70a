import type { Case } from "../../core/model/case.ts";
import type { CaseResult, ResultKey } from "../../core/model/result.ts";
import type { Narrowing, Overrides, RunRecord } from "../../core/model/run.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Baseline } from "../baseline/baseline.ts";
import type { Evaluation } from "../evaluation.ts";
import type { CheckHashes } from "./provenance.ts";

export type { Overrides };

export type CaseFilter = (testCase: Case) => boolean;

export type FindResult = (key: ResultKey) => CaseResult | undefined | Promise<CaseResult | undefined>;

export interface PlanOptions extends Overrides {
  narrowed?: Narrowing;
  /** The cases that `narrowed.failed` stands for. */
  needsRetry?: CaseFilter;
  /** Whether a result that `needsRetry` goes by was scored on another row, or with other checks, than these. */
  wasScoredOtherwise?(key: Omit<ResultKey, "trial">, rowHash: string, checks: CheckHashes): boolean;
  /** Sees every row once while the run is planned, and whether the filters keep it. */
  onRow?(testCase: Case, selected: boolean): void;
  /** An earlier run whose transcripts stand in for the subject. */
  rescore?: { record: RunRecord; find: FindResult };
  /** Gives a regression gate its baseline, or throws `baseline_missing`. By default, the file beside the Definition. */
  readBaseline?(evaluation: Evaluation): Baseline | Promise<Baseline>;
  /** For a run that is to become the baseline: its regression gates are set aside, so it cannot pass. */
  withoutBaseline?: boolean;
  /** Takes the cases in a random order, and stops once they settle the verdict. */
  earlyStop?: boolean;
  concurrency?: number;
  /** Takes every model call. By default, the run makes one from proofmark.yaml and the environment. */
  gateway?: Gateway;
  /** Where judge replies are cached; nowhere when absent. */
  cacheDir?: string;
  /** Asks the judges afresh and caches nothing, but still drops cached verdicts that turn out to be stale. */
  bypassCache?: boolean;
  budgetEur?: number;
  signal?: AbortSignal;
}
