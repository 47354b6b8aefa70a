import type { Case } from "../../core/model/case.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { RegressionBaseline } from "../baseline/regression-baseline.ts";
import type { Evaluation } from "../evaluation.ts";
import type { Gates } from "../verdict/gates.ts";
import type { PlannedCandidate } from "./candidates.ts";
import type { CheckUsage } from "./check-usage.ts";
import type { Checklist } from "./checklist.ts";
import type { PlanOptions } from "./options.ts";

/** The unit of work: one trial of one case, for one candidate. It gives one CaseResult. */
export interface CaseRun {
  testCase: Case;
  candidate: PlannedCandidate;
  /** Counts from 1. */
  trial: number;
}

/** What decides the verdict on an Evaluation's results. It has no gateway, so it cannot be executed. */
export type VerdictPlan = Omit<Plan, "gateway">;

/** An Evaluation that is ready to run: its subjects and checks are set up, and every row has been validated. */
export interface Plan {
  evaluation: Evaluation;
  options: PlanOptions;
  gateway: Gateway;
  /** Ends the processes that serve its agents and checks. Without it, they end when they have been idle for a while. */
  closeWorkers(): Promise<unknown>;
  /** Gives the checks of each case. */
  checklist: Checklist;
  /** What the checks of all the cases need, taken together. */
  checkUsage: CheckUsage;
  gates: Gates;
  /** What the regression gates compare with. */
  regressionBaseline: RegressionBaseline;
  /** Every candidate that runs: the gated ones, and the baseline candidate if they are compared with it. */
  candidates: PlannedCandidate[];
  /** The candidates that must meet the gates. That is all of them, unless the run was narrowed to some. */
  gated: PlannedCandidate[];
  /** True if the answers are read from the dataset's rows, and no subject is called. */
  recorded: boolean;
  /** How often a live subject answers each case. */
  trials: number;
  /** True if some case has several trials, whether live or recorded. */
  hasSeveralTrials: boolean;
  judgeModel?: string;
  concurrency: number;
  /** Sentences for the run's record, on where its answers come from. */
  notes: string[];
  /** Reads the cases that run, in batches. Each call starts from the first. */
  cases(): AsyncIterable<Case[]>;
  /** The work that a case gives: one CaseRun for each candidate and trial. */
  caseRunsOf(testCase: Case): CaseRun[];
}
