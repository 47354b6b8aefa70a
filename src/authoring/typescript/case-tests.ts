import type { CaseResult } from "../../core/model/result.ts";
import { guardThread } from "../../core/user-code/thread-watchdog.ts";
import { printRun, resultsFolderLine } from "../../reports/print.ts";
import { sanitize, sanitizeLine } from "../../reports/sanitize.ts";
import { resultLine } from "../../reports/sentences.ts";
import type { StoredRun } from "../../storage/folder/folder.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { runWithFailures } from "../run-with-failures.ts";
import { type CaseTest, listTests, reasonsOf, TestOutcomes } from "../test-outcomes.ts";
import type { TestRunner } from "./test-runner.ts";

interface FinishedRun {
  run: StoredRun;
  /** The failures that the printed report shows. */
  failures: CaseResult[];
  outcomes: TestOutcomes;
}

/**
 * Registers one test for each candidate and case. The first of them runs the whole suite, concurrently, after the
 * file's hooks. Each then reports its own case, since only the verdict can say whether a threshold allows a failure.
 */
export function registerCaseTests(source: SuiteSource, runner: TestRunner): void {
  const name = sanitizeLine(source.name);
  const shared = runner.shareRun(source.name, (signal) => runWholeSuite(source, signal));
  let hasFailedTest = false;
  const addTest = (title: string, findFailure: (finished: FinishedRun) => string | undefined): void =>
    runner.test(sanitizeLine(title), async () => {
      const failure = findFailure(await shared.fromTest());
      hasFailedTest ||= failure !== undefined;
      if (failure !== undefined) throw errorWithoutStack(failure);
    });
  runner.describe(name, async () => {
    // The cases may not be known yet, for example because a hook writes the dataset. One test then stands for them all.
    const tests = await listTests(source).catch(() => []);
    if (tests.length === 0)
      addTest("runs", ({ run: { record } }) => (record.verdict === "fail" ? reasonsOf(record) : undefined));
    for (const test of tests) {
      const title = test.candidate === undefined ? test.id : `${test.candidate} > ${test.id}`;
      addTest(title, (finished) => failureOf(test, finished));
    }
  });
  let isPrinted = false;
  runner.afterTests(name, async () => {
    const { run, failures } = await shared.fromHook();
    if (!isPrinted) printRun(run.record, failures, resultsFolderLine(run), {});
    isPrinted = true;
    const isReported = hasFailedTest && !runner.listsVerdictAsTest;
    if (run.record.verdict === "fail" && !isReported) throw errorWithoutStack(reasonsOf(run.record));
  });
}

/** Signals are left to the runner. A handler of ours could not run while an agent spins, so Ctrl-C would do nothing. */
async function runWholeSuite(source: SuiteSource, signal: AbortSignal): Promise<FinishedRun> {
  using _guard = guardThread(resultLine({ suite: source.name, classification: "harness_error" }));
  const outcomes = new TestOutcomes();
  return { ...(await runWithFailures(source, {}, { signal, ...outcomes.context })), outcomes };
}

/** Why a case's test fails, if it does. A failure that a met threshold allows is only printed. */
function failureOf(test: CaseTest, { run, outcomes }: FinishedRun): string | undefined {
  const { status, message } = outcomes.of(test, run.record);
  if (status === "allowed") {
    console.warn(
      sanitize(`${test.id} failed, within a threshold that was met:\n${message}`).replaceAll("\n", "\n  │ "),
    );
  }
  return status === "failed" || status === "errored" ? message : undefined;
}

/** With a stack, the runner would show our source, which says nothing about the case. */
function errorWithoutStack(message: string): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const error = new Error(sanitize(message));
  Error.stackTraceLimit = limit;
  return error;
}
