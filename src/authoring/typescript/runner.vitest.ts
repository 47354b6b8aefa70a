import { afterAll, describe, expect, type RunnerTask, type RunnerTestFile, test } from "vitest";
import { ProofmarkError } from "../../core/errors.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { registerCaseTests } from "./case-tests.ts";
import type { EvalConfig, Suite } from "./config.ts";
import { defineEval } from "./define-eval.ts";
import { definedLate, FileWatch } from "./file-watch.ts";
import { guardProcess } from "./process-guard.ts";
import { createSuite, sourceOf } from "./suite.ts";
import { type CommandLine, hardenSoftExpect, type SharedRun, type TestRunner } from "./test-runner.ts";
import { currentVitestTask, fileBeingCollected } from "./vitest-guard.ts";

const NO_TIMEOUT = 0;
const ONE_AT_A_TIME = { timeout: NO_TIMEOUT, concurrent: false };

/** A file in which Vitest has been given a suite. */
class VitestFile implements TestRunner {
  readonly listsVerdictAsTest = true;
  readonly watch: FileWatch;
  /** Vitest ignores a group that is added just as it finishes collecting. This counts those that it has not opened. */
  private unopenedGroups = 0;
  private readonly verdictTests: { suite: string; task: RunnerTask }[] = [];

  constructor(
    private readonly file: RunnerTestFile,
    private readonly commandLine?: CommandLine,
  ) {
    this.watch = new FileWatch(file.filepath);
    this.watch.hasSuite = true;
    hardenSoftExpect(expect);
    afterAll(() => this.finish(), NO_TIMEOUT);
  }

  describe(name: string, body: () => Promise<void>): void {
    describe(name, { concurrent: false }, body);
  }

  test(name: string, body: () => Promise<void>): void {
    test(name, ONE_AT_A_TIME, () => body());
  }

  /** A hook would not do, since Vitest calls none in a file whose tests are all filtered out. */
  afterTests(name: string, body: () => Promise<void>): void {
    this.unopenedGroups++;
    const group = describe(name, { concurrent: false }, () => {
      this.unopenedGroups--;
      // The bodies of `describe` run once the file's own code has run.
      if (!this.watch.isLoaded) this.watch.noteLoaded();
      const task = group.task("verdict", { ...ONE_AT_A_TIME, handler: () => body() });
      this.verdictTests.push({ suite: name, task });
      keepFromFilters(task, name);
      if (task.suite) keepFromFilters(task.suite, name);
    });
  }

  shareRun<T>(_name: string, work: (signal: AbortSignal) => Promise<T>): SharedRun<T> {
    let running: Promise<T> | undefined;
    const guardedWork = async (): Promise<T> => {
      using _guard = guardProcess();
      return await work(new AbortController().signal);
    };
    const run = (): Promise<T> => (running ??= guardedWork());
    return { fromTest: run, fromHook: run };
  }

  private async finish(): Promise<void> {
    const error = (await this.watch.findError()) ?? this.findSuiteLeftOut();
    if (!error) return;
    // A throw would keep Vitest from calling the file's other hooks.
    if (this.commandLine) await this.commandLine.failFile(error);
    else failFile(this.file, error);
  }

  private findSuiteLeftOut(): ProofmarkError | undefined {
    if (this.unopenedGroups > 0) return definedLate(this.watch.path);
    // Vitest marks a test as `pending` when a hook has called its `skip()`.
    const skipped = this.verdictTests.find(({ task }) => task.result && "pending" in task.result);
    return skipped && notRun(skipped.suite);
  }
}

const files = new WeakMap<RunnerTestFile, VitestFile>();

/** Gives a suite its tests while Vitest is loading a file. Later, the file fails unless it passes the suite to `runEval`. */
export function defineUnderVitest(config: EvalConfig, commandLine?: CommandLine): Suite {
  const task = currentVitestTask();
  if (!task) return defineEval(config);
  const { file } = task;
  if (fileBeingCollected() !== undefined) {
    const suite = createSuite(config, file.filepath, commandLine?.workingFolder);
    const runner = getOrCreate(files, file, () => new VitestFile(file, commandLine));
    (commandLine?.register ?? registerCaseTests)(sourceOf(suite), runner);
    return suite;
  }
  const watch = files.get(file)?.watch;
  if (!watch && task.type !== "test") throw failFile(file, definedLate(file.filepath));
  const suite = watch ? createSuite(config) : defineEval(config);
  watch?.noteLateSuite(suite);
  return suite;
}

function notRun(suite: string): ProofmarkError {
  return new ProofmarkError("suite_not_run", `The suite ${suite} did not run`);
}

function failFile(file: RunnerTestFile, error: ProofmarkError): ProofmarkError {
  const errors = [{ name: error.name, message: error.message }];
  file.result = Object.assign(file.result ?? {}, { state: "fail" as const, errors });
  return error;
}

/**
 * Vitest applies `-t`, `only`, tags and line numbers by setting a task's mode to `skip`. This task ignores that. It
 * still cannot run inside a `describe` that is skipped, and then the file fails.
 */
function keepFromFilters(task: RunnerTask, suiteName: string): void {
  const failIfGroupIsSkipped = (): void => {
    for (let group = task.suite; group; group = group.suite) {
      if (group.mode !== "skip" && group.mode !== "todo") continue;
      failFile(task.file, notRun(suiteName));
    }
  };
  Object.defineProperty(task, "mode", { enumerable: true, get: () => "run", set: failIfGroupIsSkipped });
}
