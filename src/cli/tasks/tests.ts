// A suite's tests as plain data, for a test runner in another process.
import { runWithFailures } from "../../authoring/run-with-failures.ts";
import { type CaseTest, listTests, type TestOutcome, TestOutcomes } from "../../authoring/test-outcomes.ts";
import { hashOf } from "../../core/util/hash.ts";
import { sanitize, sanitizeLine } from "../../reports/sanitize.ts";
import type { SuiteContext, SuiteSource } from "../../suites/run-suite.ts";
import type { SuiteOptions } from "../../suites/suite-options.ts";

export interface ListedTest {
  /** Ties a test to its outcome. The title cannot, since it may be shortened or masked. */
  key: string;
  title: string;
}

export type FinishedTest = TestOutcome & Pick<ListedTest, "key">;

const keyOf = ({ id, candidate }: CaseTest): string => hashOf([id, candidate]);

/** A suite that does not load has no tests, and its run says why. */
const tryListing = (source: SuiteSource): Promise<CaseTest[]> => listTests(source).catch(() => []);

export async function testsOf(source: SuiteSource): Promise<ListedTest[]> {
  return (await tryListing(source)).map((test) => ({
    key: keyOf(test),
    title: sanitizeLine(test.id) + (test.candidate === undefined ? "" : `[${sanitizeLine(test.candidate)}]`),
  }));
}

export async function runWithTests(source: SuiteSource, options: SuiteOptions, context: SuiteContext) {
  const outcomes = new TestOutcomes();
  const finished = await runWithFailures(source, options, {
    ...context,
    onPlan(plan) {
      outcomes.context.onPlan(plan);
      return context.onPlan?.(plan);
    },
    onResult(result, earlier) {
      outcomes.context.onResult(result);
      context.onResult?.(result, earlier);
    },
  });
  const tests = (await tryListing(source)).map((test): FinishedTest => {
    const { status, message } = outcomes.of(test, finished.run.record);
    return { key: keyOf(test), status, message: sanitize(message) };
  });
  return { ...finished, tests };
}
