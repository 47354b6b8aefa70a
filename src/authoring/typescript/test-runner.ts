import type { ProofmarkError } from "../../core/errors.ts";
import { currentCaseContext } from "../../core/user-code/case-context.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";

type Work = () => Promise<void>;

/** What a suite needs of `bun test` or Vitest. No test or hook has a time limit, since agents and gateways have their own. */
export interface TestRunner {
  /** Groups tests. The runner awaits `body` before it runs any test. */
  describe(name: string, body: Work): void;
  /** Registers a test that never runs at the same time as its neighbours. */
  test(name: string, body: Work): void;
  /** Registers work that follows the tests so far, and that runs even if a filter leaves them all out. */
  afterTests(name: string, body: Work): void;
  /** Whether that work is listed as a test of its own, named "verdict". */
  listsVerdictAsTest: boolean;
  /** Wraps a suite's run, so that it starts only once and learns of uncaught errors. */
  shareRun<T>(name: string, work: (signal: AbortSignal) => Promise<T>): SharedRun<T>;
}

/** The first call of either method starts the run, and every call waits for that same run. */
export interface SharedRun<T> {
  fromTest(): Promise<T>;
  fromHook(): Promise<T>;
}

type Expect = (...args: never[]) => unknown;
const hardened = new WeakSet<object>();

/** `expect.soft` would fail the runner's test and leave the case passed, so inside a check it throws as `expect` does. */
export function hardenSoftExpect(expect: Expect & { soft?: Expect }): void {
  const { soft } = expect;
  if (!soft || hardened.has(expect)) return;
  hardened.add(expect);
  expect.soft = (...args) => (currentCaseContext() ? expect : soft)(...args);
}

/** The command line, when it has started a test runner to work on an eval file for it. */
export interface CommandLine {
  workingFolder: string;
  /** Registers the command's task for a suite, in place of the suite's tests. */
  register(source: SuiteSource, runner: TestRunner): void;
  noteLoaded(): void;
  failFile(error: ProofmarkError): Promise<void>;
}
