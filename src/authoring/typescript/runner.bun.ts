import { afterAll, describe, expect, onTestFinished, test } from "bun:test";
import { ProofmarkError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/model/run.ts";
import { blamePendingWork } from "../../engine/execute/late-errors.ts";
import { registerCaseTests } from "./case-tests.ts";
import type { EvalConfig, Suite } from "./config.ts";
import { isEvalFile } from "./file-names.ts";
import { definedLate, FileWatch } from "./file-watch.ts";
import type { Host } from "./host.ts";
import { createSuite, localCallers, sourceOf, wasRunByHand } from "./suite.ts";
import { type CommandLine, hardenSoftExpect, type SharedRun, type TestRunner } from "./test-runner.ts";
import { failVitestUnlessRun } from "./vitest-guard.ts";

const NO_TIMEOUT = 0;

/** The file that `bun test` is working on. The runner would pass it even if none of its suites had run. */
class TestFile implements TestRunner {
  readonly listsVerdictAsTest = false;
  readonly watch = new FileWatch(Bun.main);
  /** Suites inside a `describe`, which `skip`, `only` or `-t` can keep from running. */
  private readonly notRun = new Set<{ name: string }>();

  constructor(private readonly commandLine?: CommandLine) {
    // The bodies of `describe` run once the file's own code has run.
    describe("", () => {
      this.watch.noteLoaded();
      commandLine?.noteLoaded();
    });
    // The runner calls no hook in a file without a test.
    describe("", () =>
      describe("", () => {
        if (!this.watch.hasSuite) test("loads", () => {});
      }));
    afterAll(() => this.finish(), NO_TIMEOUT);
  }

  describe(name: string, body: () => Promise<void>): void {
    describe(name, body);
  }

  test(name: string, body: () => Promise<void>): void {
    test.serial(name, body, NO_TIMEOUT);
  }

  afterTests(_name: string, body: () => Promise<void>): void {
    afterAll(body, NO_TIMEOUT);
  }

  shareRun<T>(name: string, work: (signal: AbortSignal) => Promise<T>): SharedRun<T> {
    const suite = { name };
    if (this.watch.isLoaded) this.notRun.add(suite);
    const stop = new AbortController();
    let running: Promise<T> | undefined;
    let hasEnded = false;
    const run = (): Promise<T> => {
      this.notRun.delete(suite);
      running ??= work(stop.signal).finally(() => {
        hasEnded = true;
      });
      return running;
    };
    // The runner hides uncaught errors from `process.on`. The only sign of one is that it ends the test early.
    const stopIfCutShort = (): void => {
      if (hasEnded || stop.signal.aborted) return;
      const error = new ProofmarkError("uncaught_error", "Work that nothing awaited threw an error during the run");
      blamePendingWork(error);
      stop.abort(error);
    };
    return {
      fromHook: run,
      fromTest() {
        if (!running) onTestFinished(stopIfCutShort);
        return run();
      },
    };
  }

  private async finish(): Promise<void> {
    const error = await this.watch.findError();
    finishedFiles.add(this.watch.path);
    // The command line sees for itself which suites did not run.
    if (this.commandLine) return error && this.commandLine.failFile(error);
    const [skipped] = this.notRun;
    const failure = error ?? (skipped && new ProofmarkError("suite_not_run", `The suite ${skipped.name} did not run`));
    // A throw would keep the runner from calling the file's other hooks.
    if (failure) reportError(failure);
  }
}

let current: TestFile | undefined;
const finishedFiles = new Set<string>();

/** Gives each suite its tests when `bun test` is loading a file. In a plain script it does nothing. */
export function bunTestHost(commandLine?: CommandLine): Host {
  const currentFile = (): TestFile => {
    hardenSoftExpect(expect);
    if (!current && !commandLine) forbidExit();
    if (current?.watch.path !== Bun.main) current = new TestFile(commandLine);
    return current;
  };
  // An eval file is watched from the start, because it may never get as far as `defineEval`.
  if ((commandLine || isEvalFile(Bun.main)) && isCollectingTests()) currentFile();
  return {
    forbidsRunEval: () => commandLine !== undefined && isCollectingTests(),
    define(config) {
      if (!isCollectingTests()) return defineWithoutTests(config);
      const file = currentFile();
      // Under the runner, `Bun.main` is the test file, also when the call is in a module that it imports.
      const suite = createSuite(config, Bun.main, commandLine?.workingFolder);
      file.watch.hasSuite = true;
      (commandLine?.register ?? registerCaseTests)(sourceOf(suite), file);
      return suite;
    },
  };
}

/** Under the runner it is too late to give this suite tests, so the file fails unless it passes it to `runEval`. */
function defineWithoutTests(config: EvalConfig): Suite {
  const finished = localCallers().findLast(({ file }) => finishedFiles.has(file));
  if (finished) throw definedLate(finished.file);
  const suite = createSuite(config);
  if (current?.watch.path === Bun.main) current.watch.noteLateSuite(suite);
  else failTestUnlessRun(suite);
  return failVitestUnlessRun(suite);
}

function failTestUnlessRun(suite: Suite): void {
  try {
    onTestFinished(() => {
      if (!wasRunByHand(suite)) throw definedLate(Bun.main);
    });
  } catch {
    // No test is running.
  }
}

/** The runner takes new tests only while it loads a file. Outside the runner, it takes none. */
function isCollectingTests(): boolean {
  try {
    describe("", () => {});
    return true;
  } catch {
    return false;
  }
}

/**
 * The runner itself ends without an `exit` event, so one means that a user's code called exit, and the exit code must
 * not stay 0.
 */
function forbidExit(): void {
  process.on("exit", () => {
    process.exitCode = EXIT_CODES.harness_error;
  });
}
