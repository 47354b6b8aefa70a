import { readFileSync, statSync } from "node:fs";
import { isCode } from "../authoring/typescript/protocol.ts";
import { kindOfError, ProofmarkError, type StoredError } from "../core/errors.ts";
import { EXIT_CODES, worstOf } from "../core/model/run.ts";
import { entryPath } from "../core/package.ts";
import { finishesWithoutUserCode } from "../core/user-code/modules.ts";
import { interruption } from "../core/util/interruption.ts";
import { plain } from "../reports/plain.ts";
import { Progress } from "../reports/progress.ts";
import { paint } from "../reports/terminal.ts";
import type { Inspection } from "../suites/inspect-suite.ts";
import type { SuiteSource } from "../suites/run-suite.ts";
import { discover } from "./discover.ts";
import { performTask } from "./tasks/perform.ts";
import type { Emit, Task, TaskEvent } from "./tasks/task.ts";

/** Keeps the list within the system's limit on an argument. */
const MAX_FILES_PER_CHILD = 100;

/**
 * Does a task for every suite under the paths, one after another. A user's module could spin or exit, so Definitions
 * that load one run in a child process.
 */
export async function forEachSuite(paths: string[], task: Task, emit: Emit): Promise<void> {
  const files = discover(paths);
  for (let done = 0; done < files.length; ) {
    const file = files[done] as string;
    if (isCode(file)) {
      await (await import("./eval-file.ts")).performInEvalFile(task, file, emit);
      done++;
    } else if (!namesModule(file) && (await finishesHere(task, file, emit))) {
      done++;
    } else {
      // Starting a process is most of a small run, so the like Definitions that follow share this one.
      const later = files.slice(done + 1, done + MAX_FILES_PER_CHILD);
      const end = later.findIndex((each) => isCode(each) || !namesModule(each));
      done += await performInModuleChild(task, [file, ...(end < 0 ? later : later.slice(0, end))], emit);
    }
  }
}

async function readSource(file: string): Promise<SuiteSource> {
  return (await import("../authoring/definition.ts")).definitionSource(file);
}

/** False for a Definition that comes upon a module which its own text does not name. */
function finishesHere(task: Task, file: string, emit: Emit): Promise<boolean> {
  const signal = task.kind === "validate" || task.kind === "estimate" ? undefined : interruption();
  return finishesWithoutUserCode(async () => performTask(task, await readSource(file), emit, signal));
}

/** Gives the number of files that now have a result. The child may end before it gets to the others. */
async function performInModuleChild(task: Task, files: string[], emit: Emit): Promise<number> {
  const { performInChild } = await import("./child.ts");
  const { declared } = await performInChild(task, files, emit, {
    args: [...process.execArgv, entryPath("definitions"), JSON.stringify(files)],
    nameSuite: async (file) => (await readSource(file)).name,
    explain: ({ how }, file) =>
      new ProofmarkError("module_crashed", `A module that ${file} loads ended the process ${how}`),
  });
  return Math.max(declared, 1);
}

function namesModule(file: string): boolean {
  try {
    return statSync(file).isFile() && /\bmodule["']?: *["']?[\w./-]+\.[cm]?[jt]sx?\b/.test(readFileSync(file, "utf8"));
  } catch {
    // Loading the Definition says what is wrong with the file.
    return false;
  }
}

/** Draws the progress of each suite, and hands on the event that ends it. */
export function withProgress(onEnd: Emit): Emit {
  let progress: Progress | undefined;
  return (event) => {
    if (event.type === "result") return progress?.add(event, event.earlier);
    progress?.stop();
    if (event.type === "started") progress = new Progress(event.suite, event.total);
    else onEnd(event);
  };
}

/** Does a task for the suites under a path, showing only its progress. Gives the event that ended each suite. */
export async function endingsOf(path: string, task: Task): Promise<TaskEvent[]> {
  const endings: TaskEvent[] = [];
  await forEachSuite(
    [path],
    task,
    withProgress((event) => endings.push(event)),
  );
  return endings;
}

/** Shows each valid suite with `show`, and each invalid one's error. Gives the exit code. */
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

export function printProblem(file: string, { code, message }: StoredError): void {
  const place = message.startsWith(file) ? "" : `${file}: `;
  console.error(paint.red("✗"), plain(`${place}${message} [${code}]`));
}
