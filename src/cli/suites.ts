import { readFileSync, statSync } from "node:fs";
import { type Emit, performTask, type SuiteEvent, type Task } from "../authoring/task.ts";
import { isCode } from "../authoring/typescript/protocol.ts";
import { kindOfError, ProofmarkError, type StoredError } from "../core/errors.ts";
import { interruption } from "../core/interruption.ts";
import { EXIT_CODES, worstOf } from "../core/run.ts";
import { finishesWithoutUserCode } from "../core/user-code.ts";
import { plain } from "../reports/plain.ts";
import { Progress } from "../reports/progress.ts";
import { paint } from "../reports/terminal.ts";
import type { Inspection } from "../runs/inspect-suite.ts";
import type { SuiteSource } from "../runs/run-suite.ts";
import { discover } from "./discover.ts";

/** Does a task for every suite under the paths, one after another. */
export async function forEachSuite(paths: string[], task: Task, emit: Emit): Promise<void> {
  for (const file of discover(paths)) {
    if (isCode(file)) await (await import("./eval-file.ts")).performInEvalFile(task, file, emit);
    else await performInDefinition(task, file, emit);
  }
}

/**
 * A user's module could spin or exit, so a Definition that loads one runs in a child process. Where its own text does
 * not show that, it starts here, and starts again there if it comes upon a module.
 */
async function performInDefinition(task: Task, file: string, emit: Emit): Promise<void> {
  const read = async (): Promise<SuiteSource> => (await import("../authoring/definition.ts")).definitionSource(file);
  const signal = task.action === "run" ? interruption() : undefined;
  const performHere = async (): Promise<void> => performTask(task, await read(), emit, { signal });
  if (!namesModule(file) && (await finishesWithoutUserCode(performHere))) return;
  const { performInChild } = await import("./child.ts");
  await performInChild(task, file, emit, {
    args: [...process.execArgv, Bun.main, file],
    nameSuite: async () => (await read()).name,
    explain: ({ how }) => new ProofmarkError("module_crashed", `A module that ${file} loads ended the process ${how}`),
  });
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
export async function endingsOf(path: string, task: Task): Promise<SuiteEvent[]> {
  const endings: SuiteEvent[] = [];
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
