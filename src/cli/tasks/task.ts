import type { CaseResult } from "../../core/model/result.ts";
import type { ExploreSettings } from "../../explore/task.ts";
import type { StoredRun } from "../../storage/folder/folder.ts";
import type { CalibrationRequest, CalibrationResult } from "../../suites/calibrate-suite.ts";
import type { Inspection } from "../../suites/inspect-suite.ts";
import type { MergedShards } from "../../suites/shards/merge-with-suite.ts";
import type { SuiteOptions } from "../../suites/suite-options.ts";
import type { FinishedTest, ListedTest } from "./tests.ts";

/**
 * What a command wants done with each suite. Tasks and their events are plain data, because a suite that holds a
 * user's code is worked on in a child process.
 */
export type Task = {
  /** If this is set, the other suites in the same file are skipped. */
  suite?: string;
} & (
  | { kind: "run"; options: SuiteOptions; withTests?: boolean }
  | { kind: "validate" | "estimate"; options: SuiteOptions }
  | { kind: "list-tests" }
  | { kind: "calibrate"; request: CalibrationRequest }
  | { kind: "explore"; settings: ExploreSettings }
  | { kind: "merge-shards"; folders: string[] }
);

export type TaskEvent =
  // These report progress. `total` is the number of results that the suite will have, and `earlier` marks a result
  // that a resumed run already had.
  | { type: "started"; suite: string; total: number }
  | { type: "result"; status: CaseResult["status"]; earlier: boolean }
  | { type: "progress"; line: string }
  // One of these ends the work on a suite. An exploration has none, because its result is in its folder.
  | { type: "finished"; run: StoredRun; failures: CaseResult[]; tests?: FinishedTest[] }
  | { type: "listed"; suite: string; tests: ListedTest[] }
  | { type: "inspected"; inspection: Inspection }
  | ({ type: "calibrated" } & CalibrationResult)
  | ({ type: "merged" } & MergedShards);

export type Emit = (event: TaskEvent) => void;
