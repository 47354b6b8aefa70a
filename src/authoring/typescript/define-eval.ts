import { relative } from "node:path";
import { scopeOfFile } from "../../core/config/load-config.ts";
import type { Location } from "../../core/errors.ts";
import { LOADED_FILES } from "../../core/source/local-files.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { toEvaluation } from "../definition.ts";
import { registerCaseTests } from "./case-tests.ts";
import type { EvalConfig } from "./config.ts";
import { registerTask, requestedTask } from "./hosted.ts";
import { noteDefined } from "./runner.ts";
import { toDefinition } from "./to-definition.ts";

/** Declares a suite in an eval file, which `bun test ./x.eval.ts` or `proofmark run` then runs. */
export function defineEval(config: EvalConfig): void {
  // Under the test runner this is the eval file, also when the call is in a module that it imports.
  const path = Bun.main;
  const at: Location = { file: relative(requestedTask()?.startedIn ?? ".", path), line: lineIn(path) };
  const source: SuiteSource = {
    name: String(config?.name ?? at.file),
    file: at.file,
    async load() {
      const scope = await scopeOfFile(path);
      const evaluation = toEvaluation(toDefinition(config, at), scope, { at });
      // The document's hash leaves out its functions: the agent, the checks and the metrics.
      const code = LOADED_FILES.withImports(path).map((file) => LOADED_FILES.text(file));
      return { ...evaluation, hash: hashOf([evaluation.hash, code]) };
    },
  };
  noteDefined();
  const task = requestedTask();
  if (task) registerTask(task, source);
  else registerCaseTests(source);
}

function lineIn(path: string): number | undefined {
  const stack = new Error().stack ?? "";
  const start = stack.indexOf(`${path}:`);
  return start < 0 ? undefined : Number.parseInt(stack.slice(start + path.length + 1), 10);
}
