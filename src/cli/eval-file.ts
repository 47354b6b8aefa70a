import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { nameOfFile } from "../authoring/suite-name.ts";
import { ProofmarkError } from "../core/errors.ts";
import { type ChildProgram, type Ending, performInChild } from "./child.ts";
import { failTask } from "./tasks/perform.ts";
import type { Emit, Task } from "./tasks/task.ts";

const REPORT_CHARACTERS = 1500;

/** Has Bun's test runner work on an eval file, so that its hooks and mocks act as they do under `bun test`. */
export async function performInEvalFile(task: Task, file: string, emit: Emit): Promise<void> {
  const suite = nameOfFile(file);
  if (!existsSync(file)) {
    const error = new ProofmarkError("file_not_found", `There is no file ${file}`, { hint: "Check the path." });
    return failTask(task, { name: suite, file }, error, emit);
  }
  await performInChild(task, [file], emit, {
    ...testRunnerCommand(file),
    nameSuite: async () => suite,
    isTestRunner: true,
    explain: (ending) => explain(file, ending),
  });
}

/**
 * Left alone, the runner would set NODE_ENV=test, load `.env.test` and move the clock to UTC, and an agent could
 * behave otherwise than in production. The file gets this process's environment instead, as a Definition's agent does.
 */
function testRunnerCommand(file: string): Pick<ChildProgram, "args" | "env"> {
  const { NODE_ENV = "", TZ = Intl.DateTimeFormat().resolvedOptions().timeZone } = process.env;
  const env = { NODE_ENV, TZ, BUN_BE_BUN: "1", NO_COLOR: "1" };
  const added = ["NODE_ENV", "BUN_BE_BUN", "NO_COLOR", "VITEST_POOL_ID", "VITEST_WORKER_ID"];
  const cleanUp = added.flatMap((name) => (name in process.env ? [] : `delete process.env.${name};`)).join("");
  return { env, args: ["test", "--no-env-file", "--preload", `data:text/javascript,${cleanUp}0`, resolve(file)] };
}

function explain(file: string, { exitCode, how, declared, unfinished, stderr }: Ending): ProofmarkError {
  if (declared === 0 && exitCode === 0) return new ProofmarkError("eval_file_empty", `${file} never calls defineEval`);
  const cause = causeIn(stderr);
  const noneRan = unfinished.length === declared;
  if (declared === 0 || (noneRan && stderr.includes("Unhandled error between tests"))) {
    return new ProofmarkError("eval_file_failed_to_load", `${file} failed to load:\n${cause}`, { hint: "" });
  }
  if (cause) return new ProofmarkError("eval_file_crashed", `${file} ended ${how}:\n${cause}`, { hint: "" });
  if (exitCode !== 0) return new ProofmarkError("eval_file_crashed", `${file} ended ${how}`);
  const hint = "Look for a call of exit, and for test.only or describe.skip.";
  return new ProofmarkError("eval_file_crashed", `${file} ended ${how} before this suite had finished`, { hint });
}

/** The errors and their places, out of the runner's report. */
function causeIn(report: string): string {
  const lines = report.split("\n").filter((line) => /^(\w*error|\w*Exception|\(fail\)|panic)|^\s+at \S/i.test(line));
  return lines.slice(0, 6).join("\n").slice(0, REPORT_CHARACTERS);
}
