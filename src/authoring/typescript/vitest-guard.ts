// "proofmark" cannot import Vitest, which may not be installed. While Vitest runs a file, it keeps its functions and
// its state in two globals.
import type * as Vitest from "vitest";
import { ProofmarkError } from "../../core/errors.ts";
import type { Suite } from "./config.ts";
import { isEvalFile } from "./file-names.ts";
import { wasRunByHand } from "./suite.ts";

interface WorkerState {
  current?: Vitest.RunnerTask;
  config: { testNamePattern?: RegExp };
}

const globals = globalThis as { __vitest_index__?: typeof Vitest; __vitest_worker__?: WorkerState };

const filesWithTest = new WeakSet<Vitest.RunnerTestFile>();

/** The file, group or test that Vitest is working on, if it is running. */
export function currentVitestTask(): Vitest.RunnerTask | undefined {
  return globals.__vitest_worker__?.current;
}

/** The path of the test file that Vitest is loading. Once that has started to run, no more tests can be added. */
export function fileBeingCollected(): string | undefined {
  const file = currentVitestTask()?.file;
  return file?.result ? undefined : file?.filepath;
}

/**
 * The `defineEval` of "proofmark" registers no tests with Vitest. A suite that is never passed to `runEval` has
 * evaluated nothing, and its file must not look as if it had passed.
 */
export function failVitestUnlessRun(suite: Suite): Suite {
  const [vitest, task] = [globals.__vitest_index__, currentVitestTask()];
  if (!vitest || !task) return suite;
  const requireRun = (): void => {
    if (wasRunByHand(suite) || (task.type !== "test" && hasFilteredTest(task.file))) return;
    const hint = 'Import defineEval from "proofmark/vitest", or pass the suite to runEval.';
    throw new ProofmarkError("suite_not_run", `The suite ${suite.name} was defined and never run`, { hint });
  };
  if (task.type === "test") task.context.onTestFinished(requireRun);
  if (fileBeingCollected() === undefined) return suite;
  vitest.afterAll(requireRun);
  // Vitest calls no hook in a file without a test.
  if (!filesWithTest.has(task.file) && isEvalFile(task.file.filepath)) vitest.test("loads", () => {});
  filesWithTest.add(task.file);
  return suite;
}

/**
 * Whether `-t` left out a test, which may be the one that runs a suite. A `skip` or an `only` in the file is no such
 * excuse, since it would keep the suite from running for good.
 */
function hasFilteredTest(task: Vitest.RunnerTask): boolean {
  if (!globals.__vitest_worker__?.config.testNamePattern) return false;
  return task.type === "test" ? task.mode === "skip" : task.tasks.some(hasFilteredTest);
}
