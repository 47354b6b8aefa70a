// "proofmark" cannot import Vitest, which may not be installed. Inside a test file, Vitest's functions are on a global.
import type * as Vitest from "vitest";
import { ProofmarkError } from "../../core/errors.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import type { Suite } from "./config.ts";
import { isEvalFile } from "./protocol.ts";
import { wasRunByHand } from "./suite.ts";

/** By the collector of each test file, which is new each time that the file runs. */
const suitesOfFile = new WeakMap<object, Suite[]>();

/** Vitest's functions, if it is running this file. */
export function runningVitest(): typeof Vitest | undefined {
  return (globalThis as { __vitest_index__?: typeof Vitest }).__vitest_index__;
}

/**
 * The `defineEval` of "proofmark" registers no tests with Vitest. A file that uses it and never calls `runEval` has
 * evaluated nothing, and must not look as if it had passed.
 */
export function failVitestUnlessRun(suite: Suite): Suite {
  const vitest = runningVitest();
  if (!vitest) return suite;
  const test = vitest.TestRunner.getCurrentTest();
  const file = test?.file ?? vitest.TestRunner.getCurrentSuite().file;
  if (!file) return suite;
  const suites = getOrCreate(suitesOfFile, file, (): Suite[] => []);
  suites.push(suite);
  const requireRun = (): void => {
    if (suites.some(wasRunByHand)) return;
    const hint = 'Import defineEval from "proofmark/vitest", or pass the suite to runEval.';
    throw new ProofmarkError("suite_not_run", `The suite ${suite.name} was defined and never run`, { hint });
  };
  if (test) vitest.onTestFinished(requireRun);
  else vitest.afterAll(requireRun);
  // Vitest calls no hook in a file without a test.
  if (!test && suites.length === 1 && isEvalFile(file.filepath)) vitest.test("loads", () => {});
  return suite;
}
