// "proofmark/vitest". It exports all that "proofmark" does, with a `defineEval` that registers tests.
import { registerCaseTests } from "./authoring/typescript/case-tests.ts";
import type { DefineEval, EvalConfig, Suite } from "./authoring/typescript/config.ts";
import { defineEval as defineWithoutTests } from "./authoring/typescript/define-eval.ts";
import { setHost } from "./authoring/typescript/host.ts";
import { vitestRunner } from "./authoring/typescript/runner.vitest.ts";
import { createSuite, sourceOf } from "./authoring/typescript/suite.ts";
import { fileBeingCollected } from "./authoring/typescript/vitest-guard.ts";
import { parentCommandLine } from "./cli/eval-file/under-test-runner.ts";

export * from "./index.ts";

const commandLine = fileBeingCollected() === undefined ? undefined : parentCommandLine();
if (commandLine) setHost({ forbidsRunEval: () => fileBeingCollected() !== undefined });

/**
 * Defines a suite, and gives Vitest a test for each of its cases and one for its verdict. `proofmark run` runs such a
 * file too, through Vitest. Outside Vitest, this only returns the suite.
 *
 * @example
 * import { contains, defineEval } from "proofmark/vitest";
 *
 * defineEval({
 *   name: "refunds",
 *   agent: (question) => answer(question),
 *   cases: [{ input: "Can I return it?", evaluators: [contains("30 days")] }],
 * });
 */
export const defineEval = function defineEval(config: EvalConfig): Suite {
  const path = fileBeingCollected();
  if (!path) return defineWithoutTests(config);
  const suite = createSuite(config, path, commandLine?.workingFolder);
  (commandLine?.register ?? registerCaseTests)(sourceOf(suite), vitestRunner);
  return suite;
} as DefineEval;
