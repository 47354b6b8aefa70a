// Each kind of task is imported when it is needed, so that a command loads only its own code, and the command line
// does not load the engine while a child process does the work.
import { type ProofmarkError, storeError } from "../../core/errors.ts";
import type { SuiteName, SuiteSource } from "../../suites/run-suite.ts";
import type { Emit, Task } from "./task.ts";

/** Does a task for one suite, in this process. */
export async function performTask(task: Task, source: SuiteSource, emit: Emit, signal?: AbortSignal): Promise<void> {
  if (task.suite !== undefined && task.suite !== source.name) return;
  const emitStarted = (total: number): void => emit({ type: "started", suite: source.name, total });
  switch (task.kind) {
    case "run": {
      const { runWithFailures } = await import("../../authoring/run-with-failures.ts");
      const { totalResults } = await import("../../engine/index.ts");
      const run = task.withTests ? (await import("./tests.ts")).runWithTests : runWithFailures;
      const finished = await run(source, task.options, {
        signal,
        onPlan: (plan) => emitStarted(totalResults(plan.candidates)),
        onResult: ({ status }, earlier) => emit({ type: "result", status, earlier }),
      });
      return emit({ type: "finished", ...finished });
    }
    case "list-tests":
      return emit({ type: "listed", suite: source.name, tests: await (await import("./tests.ts")).testsOf(source) });
    case "validate":
    case "estimate": {
      const { inspectSuite } = await import("../../suites/inspect-suite.ts");
      const inspection = await inspectSuite(source, task.options, task.kind === "estimate");
      return emit({ type: "inspected", inspection });
    }
    case "calibrate": {
      const { calibrateSuite } = await import("../../suites/calibrate-suite.ts");
      const calibrated = await calibrateSuite(source, task.request, {
        signal,
        onPlan: emitStarted,
        onResult: ({ status }) => emit({ type: "result", status, earlier: false }),
      });
      return emit({ type: "calibrated", ...calibrated });
    }
    case "explore": {
      const { exploreSuite } = await import("../../explore/task.ts");
      const showProgress = (line: string): void => emit({ type: "progress", line });
      return exploreSuite(task.settings, source, signal ?? new AbortController().signal, showProgress);
    }
    case "merge-shards": {
      const { mergeWithSuite } = await import("../../suites/shards/merge-with-suite.ts");
      return emit({ type: "merged", ...(await mergeWithSuite(task.folders, source, signal)) });
    }
  }
}

/** Ends a task with an error, for a suite that could not be worked on, such as one whose process crashed. */
export async function failTask(task: Task, suite: SuiteName, error: ProofmarkError, emit: Emit): Promise<void> {
  switch (task.kind) {
    case "run": {
      const { storeFailedRun } = await import("../../suites/run-suite.ts");
      return emit({ type: "finished", run: storeFailedRun(suite, error, task.options), failures: [] });
    }
    case "validate":
    case "estimate": {
      const inspection = { suite: suite.name, file: suite.file, error: storeError(error), candidates: [], results: 0 };
      return emit({ type: "inspected", inspection });
    }
    case "list-tests":
      return emit({ type: "listed", suite: suite.name, tests: [] });
    case "calibrate":
      return emit({ type: "calibrated", error: storeError(error) });
    case "explore":
      return (await import("../../explore/task.ts")).stopExploration(task.settings.folder, error);
    case "merge-shards":
      return emit({ type: "merged", error: storeError(error) });
  }
}
