import { readFileSync, statSync } from "node:fs";
import { isCode } from "../../authoring/typescript/file-names.ts";
import { kindOfError, ProofmarkError, type StoredError } from "../../core/errors.ts";
import { EXIT_CODES, worstOf } from "../../core/model/run.ts";
import { entryPath } from "../../core/package.ts";
import { finishesWithoutUserCode } from "../../core/user-code/modules.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { Progress } from "../../reports/progress.ts";
import { explainForCli } from "../../reports/remedies.ts";
import { sanitize } from "../../reports/sanitize.ts";
import { paint } from "../../reports/terminal.ts";
import type { Inspection } from "../../suites/inspect-suite.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { discover } from "../discover.ts";
import { performTask } from "./perform.ts";
import type { Emit, Task, TaskEvent } from "./task.ts";

/** The files are passed as one argument, and the system limits its length. */
const MAX_FILES_PER_CHILD = 100;

/**
 * Does a task for every suite under the paths, one after another. A user's module could spin or exit, so Definitions
 * that load one run in a child process.
 */
export async function forEachSuite(paths: string[], task: Task, emit: Emit): Promise<void> {
  const files = discover(paths);
  let done = 0;
  for (let file = files[0]; file !== undefined; file = files[done]) {
    if (isCode(file)) {
      await (await import("../eval-file.ts")).performInEvalFile(task, file, emit);
      done++;
    } else if (!namesModule(file) && (await performInThisProcess(task, file, emit))) {
      done++;
    } else {
      // Starting a process is most of a small run, so the next Definitions that name a module share this one.
      const later = files.slice(done + 1, done + MAX_FILES_PER_CHILD);
      const end = later.findIndex((each) => isCode(each) || !namesModule(each));
      done += await performInDefinitionsChild(task, [file, ...(end < 0 ? later : later.slice(0, end))], emit);
    }
  }
}

async function readSource(file: string): Promise<SuiteSource> {
  return (await import("../../authoring/definition.ts")).definitionSource(file);
}

/** Returns false, with nothing done, if the suite loads a module after all, such as one that proofmark.yaml names. */
function performInThisProcess(task: Task, file: string, emit: Emit): Promise<boolean> {
  const signal = task.kind === "validate" || task.kind === "estimate" ? undefined : interruptSignal();
  return finishesWithoutUserCode(async () => performTask(task, await readSource(file), emit, signal));
}

/** Returns the number of files that now have a result. The child may end before it gets to the others. */
async function performInDefinitionsChild(task: Task, files: string[], emit: Emit): Promise<number> {
  const { performInChild } = await import("../child/perform-in-child.ts");
  const { declared: suitesStarted } = await performInChild(task, files, emit, {
    args: [...process.execArgv, entryPath("definitions"), JSON.stringify(files)],
    nameSuite: async (file) => (await readSource(file)).name,
    explain: ({ how }, file) =>
      new ProofmarkError("module_crashed", `A module that ${file} loads ended the process ${how}`),
  });
  return Math.max(suitesStarted, 1);
}

/** A quick guess from the text, which saves planning the suite twice. */
function namesModule(file: string): boolean {
  try {
    return statSync(file).isFile() && /\bmodule["']?: *["']?[\w./-]+\.[cm]?[jt]sx?\b/.test(readFileSync(file, "utf8"));
  } catch {
    // Loading the Definition says what is wrong with the file.
    return false;
  }
}

/** Draws the progress of each suite, and passes the event that ends it to `onEnd`. */
export function withProgress(onEnd: Emit): Emit {
  let progress: Progress | undefined;
  return (event) => {
    if (event.type === "result") return progress?.add(event, event.earlier);
    progress?.stop();
    if (event.type === "started") progress = new Progress(event.suite, event.total);
    else onEnd(event);
  };
}

/** Does a task for the suites under a path, showing only its progress. Returns the event that ended each suite. */
export async function collectResults(path: string, task: Task): Promise<TaskEvent[]> {
  const results: TaskEvent[] = [];
  await forEachSuite(
    [path],
    task,
    withProgress((event) => results.push(event)),
  );
  return results;
}

/** Shows each valid suite with `show`, and each invalid one's error. Returns the exit code. */
export async function inspectSuites(
  paths: string[],
  task: Task,
  show: (inspection: Inspection) => void,
): Promise<number> {
  const inspections: Inspection[] = [];
  await forEachSuite(paths, task, (event) => {
    if (event.type !== "inspected") return;
    const { file = "", error } = event.inspection;
    inspections.push(event.inspection);
    if (error) printProblem(file, error);
    else show(event.inspection);
  });
  return EXIT_CODES[worstOf(inspections.map(({ error }) => (error ? kindOfError(error.code).classification : "pass")))];
}

export function printProblem(file: string, error: StoredError): void {
  const message = explainForCli(error);
  const place = message.startsWith(file) ? "" : `${file}: `;
  console.error(paint.red("✗"), sanitize(`${place}${message} [${error.code}]`));
}
