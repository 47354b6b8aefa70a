import { afterAll, test } from "bun:test";
import { performForParent, requestedTask, tellParent } from "../../cli/child/channel.ts";
import type { Task } from "../../cli/tasks/task.ts";
import { interruption } from "../../core/util/interruption.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { NO_TIMEOUT, suiteRunner } from "./runner.ts";

export { requestedTask };

// The command line hides the runner's own report, on standard error, and the user's logs should not go with it.
if (requestedTask()) console.error = console.warn = console.log;

/** The work happens inside a test, so that the file's hooks surround it just as under `bun test`. */
export function registerTask(task: Task, source: SuiteSource): void {
  void tellParent({ declared: source.name });
  const { runInTest } = suiteRunner(source.name, (signal) =>
    performForParent(task, source, AbortSignal.any([signal, interruption()])),
  );
  let work: Promise<void> | undefined;
  test.serial(source.name, () => (work = runInTest()), NO_TIMEOUT);
  // An uncaught error ends a test early, and the run should still store its results.
  afterAll(() => work, NO_TIMEOUT);
}
