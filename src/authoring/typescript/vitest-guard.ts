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
const finalChecks = new WeakMap<Vitest.RunnerTaskResult, (() => Error | undefined)[]>();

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
  const findError = (): ProofmarkError | undefined => {
    if (wasRunByHand(suite) || (task.type !== "test" && hasFilteredTest(task.file))) return undefined;
    const hint = 'Import defineEval from "proofmark/vitest", or pass the suite to runEval.';
    return new ProofmarkError("suite_not_run", `The suite ${suite.name} was defined and never run`, { hint });
  };
  const requireRun = (): void => {
    const error = findError();
    if (error) throw error;
  };
  if (task.type === "test") {
    task.context.onTestFinished(requireRun);
  } else if (task.file.result) {
    checkBeforePassing(task.file.result, findError);
  } else {
    vitest.afterAll(requireRun);
    // Vitest calls no hook in a file without a test.
    if (!filesWithTest.has(task.file) && isEvalFile(task.file.filepath)) vitest.test("loads", () => {});
    filesWithTest.add(task.file);
  }
  return suite;
}

/** Inside a hook, Vitest takes no further hooks. The last thing that it does with a file is to set its state. */
function checkBeforePassing(result: Vitest.RunnerTaskResult, findError: () => Error | undefined): void {
  const earlier = finalChecks.get(result);
  finalChecks.set(result, [...(earlier ?? []), findError]);
  if (earlier) return;
  let { state } = result;
  const set = (next: typeof state): void => {
    const errors = next === "pass" ? (finalChecks.get(result) ?? []).flatMap((check) => check() ?? []) : [];
    if (errors.length > 0) result.errors = errors.map(({ name, message }) => ({ name, message }));
    state = errors.length > 0 ? "fail" : next;
  };
  Object.defineProperty(result, "state", { enumerable: true, get: () => state, set });
}

/**
 * Whether `-t` left out a test, which may be the one that runs a suite. A `skip` or an `only` in the file is no such
 * excuse, since it would keep the suite from running for good.
 */
function hasFilteredTest(task: Vitest.RunnerTask): boolean {
  if (!globals.__vitest_worker__?.config.testNamePattern) return false;
  return task.type === "test" ? task.mode === "skip" : task.tasks.some(hasFilteredTest);
}
