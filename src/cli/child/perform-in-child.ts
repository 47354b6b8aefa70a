import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { type ProofmarkError, storeError } from "../../core/errors.ts";
import { isUnfinished } from "../../core/model/run.ts";
import { DEFAULT_OUT, listRunFolders, type RunFolder, readRun, writeRecord } from "../../storage/folder/folder.ts";
import { maskEnvironment } from "../../subjects/resolve/secrets.ts";
import type { SuiteName } from "../../suites/run-suite.ts";
import { failTask } from "../tasks/perform.ts";
import type { Emit, Task } from "../tasks/task.ts";
import { type ChildCommand, type ChildExit, stopReason, supervise } from "./supervise.ts";

export interface ChildProgram extends ChildCommand {
  /** The suite name under which to report a failure that belongs to none of the child's suites. */
  nameSuite(file: string): Promise<string>;
  /** The error for a child that failed without being stopped, and without saying why. */
  explain(exit: ChildExit, file: string): ProofmarkError;
}

/**
 * Does a task in a child process, so that whatever a user's code does there, each suite gets a result here. The child
 * works on one eval file, or on several Definitions in turn.
 */
export async function performInChild(
  task: Task,
  files: string[],
  emit: Emit,
  program: ChildProgram,
): Promise<ChildExit> {
  // If the child fails, we report what its code said.
  maskEnvironment();
  const startedAt = Date.now();
  const exit = await supervise(task, files, emit, program);
  const { exitCode, declared, unfinished } = exit;
  if (exitCode === 0 && declared > 0 && unfinished.length === 0 && !exit.error) return exit;

  // This is the file that the child was working on when it ended.
  const file = files.slice(0, Math.max(declared, 1)).at(-1) as string;
  const error = stopReason(task) ?? exit.error ?? program.explain(exit, file);
  for (const name of unfinished.length > 0 ? unfinished : [await program.nameSuite(file)]) {
    const suite = { name, file: relative(".", file) };
    const begun = unfinished.length > 0 && findBegunRun(task, suite, startedAt);
    if (begun) await failBegunRun(begun, error, emit);
    else await failTask(task, suite, error, emit);
  }
  return exit;
}

/** The folder that the child had begun or resumed for a suite when it ended. */
function findBegunRun(task: Task, suite: SuiteName, since: number): RunFolder | undefined {
  if (task.kind !== "run") return undefined;
  return listRunFolders(task.options.out ?? DEFAULT_OUT)
    .filter((folder) => statSync(join(folder, "run.json")).mtimeMs >= since)
    .map(readRun)
    .find(({ record }) => isUnfinished(record) && record.suite === suite.name && record.file === suite.file);
}

/** On disk the run stays unfinished, so that it can be resumed, and gains the cause as a further reason. */
async function failBegunRun({ record, folder }: RunFolder, error: ProofmarkError, emit: Emit): Promise<void> {
  const { failedRun } = await import("../../engine/index.ts");
  writeRecord(folder, { ...record, reasons: [...record.reasons, storeError(error)] });
  emit({ type: "finished", run: { folder, record: failedRun(record.suite, error, record) }, failures: [] });
}
