import { describe, expect, type RunnerTask, test } from "vitest";
import { ProofmarkError } from "../../core/errors.ts";
import { guardProcess } from "./process-guard.ts";
import { hardenSoftExpect, type TestRunner } from "./test-runner.ts";

const ONE_AT_A_TIME = { timeout: 0, concurrent: false };

export const vitestRunner: TestRunner = {
  listsVerdictAsTest: true,
  describe: (name, body) => void describe(name, { concurrent: false }, body),
  test: (name, body) => test(name, ONE_AT_A_TIME, () => body()),
  // A hook would not do, since Vitest calls none in a file whose tests are all filtered out.
  afterTests(name, body) {
    const group = describe(name, { concurrent: false }, () => {
      const task = group.task("verdict", { ...ONE_AT_A_TIME, handler: () => body() });
      keepFromFilters(task, name);
      if (task.suite) keepFromFilters(task.suite, name);
    });
  },
  shareRun(_name, work) {
    hardenSoftExpect(expect);
    let running: ReturnType<typeof work> | undefined;
    const guardedWork = async () => {
      using _guard = guardProcess();
      return await work(new AbortController().signal);
    };
    const run = () => (running ??= guardedWork());
    return { fromTest: run, fromHook: run };
  },
};

/**
 * Vitest applies `-t`, `only`, tags and line numbers by setting a task's mode to `skip`. This task ignores that. It
 * still cannot run inside a `describe` that is skipped, and then the file fails.
 */
function keepFromFilters(task: RunnerTask, suiteName: string): void {
  const failIfGroupIsSkipped = (): void => {
    for (let group = task.suite; group; group = group.suite) {
      if (group.mode !== "skip" && group.mode !== "todo") continue;
      const { name, message } = new ProofmarkError("suite_not_run", `The suite ${suiteName} did not run`);
      task.file.result = { state: "fail", errors: [{ name, message }] };
    }
  };
  Object.defineProperty(task, "mode", { enumerable: true, get: () => "run", set: failIfGroupIsSkipped });
}
