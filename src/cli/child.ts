import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError, storeError } from "../core/errors.ts";
import { isUnfinished } from "../core/model/run.ts";
import { THREAD_BLOCKED } from "../core/user-code/thread-watchdog.ts";
import { interruption } from "../core/util/interruption.ts";
import { parseExactly } from "../core/util/long-integers.ts";
import { ProcessGroup } from "../core/util/process-group.ts";
import { registerSecret } from "../core/util/redact.ts";
import { readEnvironment } from "../gateway/environment.ts";
import { registerKeys } from "../gateway/routes.ts";
import { plain } from "../reports/plain.ts";
import { DEFAULT_OUT, listRunFolders, type RunFolder, readRun, writeRecord } from "../storage/folder/folder.ts";
import { type ChildMessage, type ChildTask, TASK_VARIABLE } from "./child/protocol.ts";
import { failTask } from "./tasks/perform.ts";
import type { Emit, Task } from "./tasks/task.ts";

/** After a signal or the gate's deadline, a child gets this long to store its results and run its hooks. */
const GRACE_MS = 5000;
/** It gets no more than this if it has stopped sending messages, since its thread is then blocked. */
const MAX_SILENCE_MS = 1000;
const POLL_MS = 100;
/** A daemon that the child started may hold the pipes open for ever. */
const PIPE_WAIT_MS = 200;
const STDERR_TAIL_CHARACTERS = 20_000;

export interface ChildProgram {
  /** The executable. By default, it is the one that runs this process. */
  command?: string;
  args: string[];
  env?: Record<string, string>;
  /** The name under which a failure is reported when it belongs to none of the child's suites. */
  nameSuite(file: string): Promise<string>;
  /** A test runner's banner and report are not shown. */
  isTestRunner?: boolean;
  /** The error for a child that failed without being stopped, and without saying why. */
  explain(ending: Ending, file: string): ProofmarkError;
}

export interface Ending {
  exitCode: number | null;
  /** "with exit code 1", or "by SIGKILL". */
  how: string;
  declared: number;
  /** The eval file had finished loading. */
  loaded?: true;
  /** The suites that were declared and not finished. */
  unfinished: string[];
  /** The end of standard error. */
  stderr: string;
  error?: ProofmarkError;
}

/**
 * Does a task in a child process, so that whatever a user's code does there, each suite gets a result here. The child
 * works on one file, or on several that declare one suite each.
 */
export async function performInChild(task: Task, files: string[], emit: Emit, program: ChildProgram): Promise<Ending> {
  const startedAt = Date.now();
  const ending = await supervise(task, files, emit, program);
  const { exitCode, declared, unfinished } = ending;
  if (exitCode === 0 && declared > 0 && unfinished.length === 0 && !ending.error) return ending;
  const file = files.slice(0, Math.max(declared, 1)).at(-1) as string;
  const blocked = ending.stderr.includes(THREAD_BLOCKED.message) ? THREAD_BLOCKED : undefined;
  const error = stopReason(task) ?? blocked ?? ending.error ?? program.explain(ending, file);
  for (const name of unfinished.length > 0 ? unfinished : [await program.nameSuite(file)]) {
    const source = { name, file: relative(".", file) };
    const begun = unfinished.length > 0 && findBegunRun(task, source, startedAt);
    if (begun) await reportBegunRun(begun, error, emit);
    else await failTask(task, source, error, emit);
  }
  return ending;
}

function stopReason(task: Task): ProofmarkError | undefined {
  const deadline = (task.kind === "run" ? task.options.deadline : undefined) ?? Infinity;
  if (interruption().aborted) return interruption().reason;
  return Date.now() > deadline ? new ProofmarkError("gate_timeout", "The gate ran out of time") : undefined;
}

/** What the child prints comes through this process, which has made no gateway to learn the keys from. */
async function learnKeys(files: string[]): Promise<void> {
  const { loadConfig } = await import("../core/config/load-config.ts");
  for (const folder of new Set(files.map((file) => dirname(file)))) {
    const config = await loadConfig(folder).catch(() => undefined);
    registerKeys(config?.gateways ?? {}, readEnvironment(config?.files.directory));
  }
}

async function supervise(
  task: Task,
  files: string[],
  emit: Emit,
  { command = process.execPath, args, env, isTestRunner }: ChildProgram,
): Promise<Ending> {
  const signal = interruption();
  const group = new ProcessGroup((mark) =>
    spawn(command, args, {
      env: {
        ...process.env,
        ...env,
        ...mark,
        [TASK_VARIABLE]: JSON.stringify(toChildTask(task)),
      },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
      detached: true,
    }),
  );
  const { child } = group;
  const exited = once(child, "exit");
  const ending: Omit<Ending, "exitCode" | "how"> = { declared: 0, unfinished: [], stderr: "" };
  // This is done while the child starts, and nothing that the child says is passed on until then.
  const keysKnown = learnKeys(files);

  let heardAt = Date.now();
  child.on("message", (message) => {
    heardAt = Date.now();
    // Some libraries send messages of their own to a parent process.
    const { proofmark: text } = Object(message);
    if (text) void keysKnown.then(() => receive(parseExactly(text) as ChildMessage, ending, emit));
  });
  const closed = Promise.all([
    once(child, "disconnect"),
    readLines(child.stdout, keysKnown, (line, index) => (isTestRunner && index === 0) || log(line)),
    readLines(child.stderr, keysKnown, (line) => {
      ending.stderr = `${ending.stderr}${line}\n`.slice(-STDERR_TAIL_CHARACTERS);
      if (!isTestRunner && !line.startsWith(THREAD_BLOCKED.message)) log(line);
    }),
  ]).catch(() => {});

  const passOn = (): void => void child.kill("SIGTERM");
  if (signal.aborted) passOn();
  signal.addEventListener("abort", passOn);
  let stoppedAt: number | undefined;
  const timer = setInterval(() => {
    if (!stopReason(task)) return;
    stoppedAt ??= Date.now();
    if (Date.now() > Math.min(stoppedAt + GRACE_MS, Math.max(stoppedAt, heardAt) + MAX_SILENCE_MS)) group.kill();
  }, POLL_MS);

  const [exitCode, signalName] = await exited.finally(() => {
    clearInterval(timer);
    signal.removeEventListener("abort", passOn);
    group.kill();
  });
  await keysKnown;
  await Promise.race([closed, sleep(PIPE_WAIT_MS)]);
  return { ...ending, exitCode, how: signalName ? `by ${signalName}` : `with exit code ${exitCode}` };
}

/** A user's module may change the working folder while it loads, so the child is told where the runs go. */
function toChildTask(task: Task): ChildTask {
  const startedIn = process.cwd();
  if (!("options" in task)) return { ...task, startedIn };
  return { ...task, startedIn, options: { ...task.options, out: resolve(task.options.out ?? DEFAULT_OUT) } };
}

function receive(
  message: ChildMessage,
  ending: Pick<Ending, "declared" | "loaded" | "unfinished" | "error">,
  emit: Emit,
): void {
  for (const secret of message.secrets ?? []) registerSecret(secret);
  if (message.error) ending.error = ProofmarkError.restore(message.error);
  if (message.loaded) ending.loaded = true;
  if (message.declared !== undefined) {
    ending.declared++;
    ending.unfinished.push(message.declared);
  }
  for (const event of message.events ?? []) emit(event);
  if (message.done !== undefined) ending.unfinished.splice(ending.unfinished.indexOf(message.done), 1);
}

/** Whole lines, so that no secret is split in two before it is masked. */
async function readLines(
  pipe: Readable | null,
  ready: Promise<void>,
  onLine: (line: string, index: number) => unknown,
): Promise<void> {
  let index = 0;
  if (!pipe) return;
  for await (const line of createInterface(pipe)) {
    await ready;
    onLine(line, index++);
  }
}

/** A user's logs go to standard error, which leaves standard output to the results. */
function log(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

/** The folder that the child had begun or resumed for a suite when it ended. */
function findBegunRun(task: Task, suite: { name: string; file: string }, since: number): RunFolder | undefined {
  if (task.kind !== "run") return undefined;
  return listRunFolders(task.options.out ?? DEFAULT_OUT)
    .filter((folder) => statSync(join(folder, "run.json")).mtimeMs >= since)
    .map(readRun)
    .find(({ record }) => isUnfinished(record) && record.suite === suite.name && record.file === suite.file);
}

/** On disk the run stays unfinished, so that it can be resumed, and gains the cause as a further reason. */
async function reportBegunRun({ record, folder }: RunFolder, error: ProofmarkError, emit: Emit): Promise<void> {
  const { failedRun } = await import("../engine/run.ts");
  writeRecord(folder, { ...record, reasons: [...record.reasons, storeError(error)] });
  emit({ type: "finished", run: { folder, record: failedRun(record.suite, error, record) }, failures: [] });
}
