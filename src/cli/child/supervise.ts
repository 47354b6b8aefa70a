// The command line's end of the channel to a child process. The other end is in channel.ts.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { getCompileCacheDir } from "node:module";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError } from "../../core/errors.ts";
import { THREAD_BLOCKED, THREAD_BLOCKED_LINE } from "../../core/user-code/thread-watchdog.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import { ProcessGroup } from "../../core/util/process-group.ts";
import { registerSecret } from "../../core/util/redact.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import { registerKeys } from "../../gateway/routes.ts";
import { sanitize } from "../../reports/sanitize.ts";
import { DEFAULT_OUT } from "../../storage/folder/folder.ts";
import type { Emit, Task } from "../tasks/task.ts";
import { type ChildMessage, type ChildTask, TASK_VARIABLE } from "./protocol.ts";

/** After a signal or the gate's deadline, a child gets this long to store its results and run its hooks. */
const GRACE_MS = 5000;
/** A child that has stopped sending messages has a blocked thread, and gets only this long. */
const MAX_SILENCE_MS = 1000;
const POLL_MS = 100;
/** How long to wait for the last output after the child has ended. A daemon that it started may hold the pipes open. */
const PIPE_WAIT_MS = 200;
const STDERR_TAIL_CHARACTERS = 20_000;

export interface ChildCommand {
  /** The executable. By default, it is the one that runs this process. */
  command?: string;
  args: string[];
  env?: Record<string, string>;
  /** Hides a test runner's own output: its first line on standard output, and all of standard error. */
  isTestRunner?: boolean;
}

/** What a child has said about its work so far. */
interface ChildState {
  /** The number of suites that it declared. */
  declared: number;
  /** The names of the suites that it declared and did not finish. */
  unfinished: string[];
  /** Set once its eval file has finished loading. */
  loaded?: true;
  error?: ProofmarkError;
}

export interface ChildExit extends ChildState {
  exitCode: number | null;
  /** For a message: "with exit code 1", or "by SIGKILL". */
  how: string;
  /** The end of its standard error. */
  stderr: string;
}

/** Starts a child for a task on some files, and passes on its events and logs until it has ended. */
export async function supervise(task: Task, files: string[], emit: Emit, program: ChildCommand): Promise<ChildExit> {
  const { command = process.execPath, args, env, isTestRunner } = program;
  const signal = interruptSignal();
  const cache = compileCacheVariables();
  const childTask = JSON.stringify(toChildTask(task, Object.keys(cache)));
  const group = new ProcessGroup((mark) =>
    spawn(command, args, {
      env: { ...process.env, ...env, ...cache, ...mark, [TASK_VARIABLE]: childTask },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
      detached: true,
    }),
  );
  const { child } = group;
  const exited = once(child, "exit");
  // This is done while the child starts, and nothing that the child says is passed on until then.
  const keysRegistered = registerGatewayKeys(files);

  const state: ChildState = { declared: 0, unfinished: [] };
  child.on("message", (message) => {
    // Some libraries send messages of their own to a parent process.
    const json =
      typeof message === "object" && message !== null && "proofmark" in message ? message.proofmark : undefined;
    if (typeof json !== "string") return;
    void keysRegistered.then(() => receive(parseExactly(json) as ChildMessage, state, emit));
  });

  let stderr = "";
  let wasBlocked = false;
  const closed = Promise.all([
    once(child, "disconnect"),
    readLines(child.stdout, keysRegistered, (line, index) => {
      if (!isTestRunner || index > 0) log(line);
    }),
    readLines(child.stderr, keysRegistered, (line) => {
      stderr = `${stderr}${line}\n`.slice(-STDERR_TAIL_CHARACTERS);
      if (line === THREAD_BLOCKED_LINE) wasBlocked = true;
      else if (!isTestRunner) log(line);
    }),
  ]).catch(() => {});

  const stopWatching = endWhenStopped(task, group, signal);
  const [exitCode, signalName] = await exited.finally(() => {
    stopWatching();
    // This ends whatever the child has started and left running.
    group.kill();
  });
  await keysRegistered;
  await Promise.race([closed, sleep(PIPE_WAIT_MS)]);
  const how = signalName ? `by ${signalName}` : `with exit code ${exitCode}`;
  return { ...state, error: wasBlocked ? THREAD_BLOCKED : state.error, exitCode, how, stderr };
}

/** Why the command is stopping, if it is: a signal, or the gate's deadline. */
export function stopReason(task: Task): ProofmarkError | undefined {
  if (interruptSignal().aborted) return interruptSignal().reason;
  const isLate = task.kind === "run" && Date.now() > (task.options.deadline ?? Infinity);
  return isLate ? new ProofmarkError("gate_timeout", "The gate ran out of time") : undefined;
}

/** Passes a signal on to the child, and kills the child if it does not stop in time. Returns a function that cancels this. */
function endWhenStopped(task: Task, group: ProcessGroup<ChildProcess>, signal: AbortSignal): () => void {
  const passOn = (): void => void group.child.kill("SIGTERM");
  if (signal.aborted) passOn();
  signal.addEventListener("abort", passOn);
  let lastMessageAt = Date.now();
  group.child.on("message", () => {
    lastMessageAt = Date.now();
  });
  let stoppedAt: number | undefined;
  const timer = setInterval(() => {
    if (!stopReason(task)) return;
    stoppedAt ??= Date.now();
    const killAt = Math.min(stoppedAt + GRACE_MS, Math.max(stoppedAt, lastMessageAt) + MAX_SILENCE_MS);
    if (Date.now() > killAt) group.kill();
  }, POLL_MS);
  return () => {
    clearInterval(timer);
    signal.removeEventListener("abort", passOn);
  };
}

/** A user's module may change the working folder while it loads, so the child is told where the runs go. */
/** A child loads the same code as this process, and uses the compile cache only if its environment says so. */
function compileCacheVariables(): Record<string, string> {
  const folder = getCompileCacheDir();
  return folder && !process.env.NODE_COMPILE_CACHE ? { NODE_COMPILE_CACHE: dirname(folder) } : {};
}

function toChildTask(task: Task, startVariables: string[]): ChildTask {
  const started = { startedIn: process.cwd(), startVariables };
  if (!("options" in task)) return { ...task, ...started };
  return { ...task, ...started, options: { ...task.options, out: resolve(task.options.out ?? DEFAULT_OUT) } };
}

/** This process prints the child's logs, so it must know the keys to mask, although it makes no gateway itself. */
async function registerGatewayKeys(files: string[]): Promise<void> {
  const { loadConfig } = await import("../../core/config/load-config.ts");
  for (const folder of new Set(files.map((file) => dirname(file)))) {
    const config = await loadConfig(folder).catch(() => undefined);
    registerKeys(config?.gateways ?? {}, readEnvironment(config?.files.directory));
  }
}

function receive(message: ChildMessage, state: ChildState, emit: Emit): void {
  for (const secret of message.secrets ?? []) registerSecret(secret);
  if (message.error) state.error = ProofmarkError.restore(message.error);
  if (message.loaded) state.loaded = true;
  if (message.declared !== undefined) {
    state.declared++;
    state.unfinished.push(message.declared);
  }
  for (const event of message.events ?? []) emit(event);
  if (message.done !== undefined) state.unfinished.splice(state.unfinished.indexOf(message.done), 1);
}

/** Reads whole lines, so that no secret is split in two before it is masked. */
async function readLines(
  pipe: Readable | null,
  ready: Promise<void>,
  onLine: (line: string, index: number) => void,
): Promise<void> {
  if (!pipe) return;
  let index = 0;
  for await (const line of createInterface(pipe)) {
    await ready;
    onLine(line, index++);
  }
}

/** A user's logs go to standard error, which leaves standard output to the results. */
function log(line: string): void {
  process.stderr.write(`${sanitize(line)}\n`);
}
