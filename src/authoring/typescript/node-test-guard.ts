import { EXIT_CODES } from "../../core/model/run.ts";
import type { Suite } from "./config.ts";
import { wasRunByHand } from "./suite.ts";

const suites: Suite[] = [];

/** `node --test` is given no tests for a suite, so a file fails there unless it passes each one to `runEval`. */
export function failNodeTestUnlessRun(suite: Suite): Suite {
  if (!process.env.NODE_TEST_CONTEXT && !process.execArgv.includes("--test")) return suite;
  if (suites.push(suite) === 1) process.on("exit", reportSuitesNotRun);
  return suite;
}

function reportSuitesNotRun(): void {
  if (!isTestFile() || process.execArgv.some((flag) => /^--test-(name|skip)-pattern/.test(flag))) return;
  for (const { name } of suites.filter((suite) => !wasRunByHand(suite))) {
    process.stderr.write(`The suite ${name} was defined and never run. Pass it to runEval, or use proofmark run.\n`);
    process.exitCode ||= EXIT_CODES.harness_error;
  }
}

/** A plain script that a test starts inherits the runner's environment, and is left alone. */
function isTestFile(): boolean {
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] };
  return moduleLoadList.includes("NativeModule test") || /\.(eval|test|spec)\.\w+$/.test(process.argv[1] ?? "");
}
