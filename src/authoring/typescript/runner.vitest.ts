import { describe, expect, type RunnerTestCase, test, TestRunner as Vitest } from "vitest";
import { ProofmarkError } from "../../core/errors.ts";
import { guardProcess } from "./process-guard.ts";
import { hardenSoftExpect, type TestRunner } from "./test-runner.ts";

const ONE_AT_A_TIME = { timeout: 0, concurrent: false };

export const vitestRunner: TestRunner = {
  listsAlwaysAsTest: true,
  describe: (name, body) => void describe(name, { concurrent: false }, body),
  test: (name, body) => test(name, ONE_AT_A_TIME, () => body()),
  // A hook would not do, since Vitest calls none in a file whose tests are all filtered out.
  always: (name, body) =>
    keepFromFilters(Vitest.getCurrentSuite().task(name, { ...ONE_AT_A_TIME, handler: () => body() })),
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

/** The file that Vitest is loading. It is `undefined` once a test has started, when no more can be added. */
export function fileBeingCollected(): string | undefined {
  const file = Vitest.getCurrentTest() ? undefined : Vitest.getCurrentSuite().file;
  return file?.result ? undefined : file?.filepath;
}

/** Vitest applies `-t`, `only`, tags and line numbers by setting a test's mode to `skip`. This test ignores that. */
function keepFromFilters(task: RunnerTestCase): void {
  const failIfGroupIsSkipped = (): void => {
    for (let group = task.suite; group; group = group.suite) {
      if (group.mode !== "skip" && group.mode !== "todo") continue;
      const { name, message } = new ProofmarkError("suite_not_run", `The test ${task.name} did not run`);
      task.file.result = { state: "fail", errors: [{ name, message }] };
    }
  };
  Object.defineProperty(task, "mode", { enumerable: true, get: () => "run", set: failIfGroupIsSkipped });
}
