// How options reach the engine:
//
//   flags of `proofmark run`, or options of `runEval`
//     -> SuiteOptions   plain data with the flags' own names. A Task carries it unchanged to a child process.
//     -> PlanOptions    made by `toPlanOptions`, once `findEarlierRuns` has read the runs that the options name.
import { join } from "node:path";
import type { Overrides } from "../core/model/run.ts";

export const CACHE_DIR = join(".proofmark", "cache");

/** A run's id or folder, or `true` for the suite's latest run. */
export type RunReference = string | true;

/** How to run a suite. Those without a comment are explained with their flags, in docs/running.md. */
export interface SuiteOptions extends Overrides {
  out?: string;
  candidate?: string[];
  case?: string[];
  tag?: string[];
  failed?: RunReference;
  resume?: RunReference;
  rescore?: RunReference;
  concurrency?: number;
  cache?: boolean;
  budget?: number;
  /** The euros that each run of the command has spent so far, by its id. It is kept only under a budget. */
  spentByRun?: Record<string, number>;
  baselineRef?: string;
  earlyStop?: boolean;
  /** When `--timeout` runs out, in milliseconds since the epoch. */
  deadline?: number;
  /** For a run that is to become the baseline, and so is compared with none. */
  withoutBaseline?: boolean;
  /** The id of the command, which all of its runs share. It is stored as `provenance.batch`. */
  commandId?: string;
  /** The report files that the command writes. A resume does not count them as changes to the project. */
  reports?: string[];
  /** The files that the runs of a resumed command wrote, as in `Workspace.outputs`. They do not count either. */
  earlierOutputs?: string[];
}
