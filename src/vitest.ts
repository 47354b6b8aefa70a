// "proofmark/vitest". It exports all that "proofmark" does, with a `defineEval` that registers tests.
import type { DefineEval, EvalConfig } from "./authoring/typescript/config.ts";
import { setHost } from "./authoring/typescript/host.ts";
import { defineUnderVitest } from "./authoring/typescript/runner.vitest.ts";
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
export const defineEval = ((config: EvalConfig) => defineUnderVitest(config, commandLine)) as DefineEval;
