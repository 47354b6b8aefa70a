import type { DefineEval, EvalConfig, Suite } from "./config.ts";
import { currentHost } from "./host.ts";
import { failNodeTestUnlessRun } from "./node-test-guard.ts";
import { createSuite } from "./suite.ts";
import { failVitestUnlessRun } from "./vitest-guard.ts";

/**
 * Defines a suite of cases and checks, and returns it. `proofmark run x.eval.ts` runs each suite that the file defines,
 * and so does `bun test`. In a script, pass the suite to {@link runEval}. For Vitest, import `defineEval` from
 * "proofmark/vitest".
 *
 * @example
 * export default defineEval({
 *   name: "weather",
 *   cases: [{ input: { city: "Bonn" }, expected: { temp: 12 } }],
 *   agent: async ({ city }) => ({ output: await forecast(city) }),
 *   evaluators: [({ output, expected }) => output.temp === expected.temp],
 * });
 */
export const defineEval = function defineEval(config: EvalConfig): Suite {
  const host = currentHost();
  if (host?.define) return host.define(config);
  return failNodeTestUnlessRun(failVitestUnlessRun(createSuite(config)));
} as DefineEval;
