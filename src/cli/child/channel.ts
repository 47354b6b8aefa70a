// The child's end of the channel to the command line. The other end is `supervise`.
import { guardThread } from "../../core/user-code/thread-watchdog.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { knownSecrets } from "../../core/util/redact.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { noteSpending } from "../../suites/spending.ts";
import { performTask } from "../tasks/perform.ts";
import type { Task, TaskEvent } from "../tasks/task.ts";
import { type ChildMessage, type ChildTask, TASK_VARIABLE } from "./protocol.ts";

/** Events are sent in batches, this often. The parent also takes each batch as a sign of life. */
const HEARTBEAT_MS = 100;

const unsent: TaskEvent[] = [];
let secretsSent = 0;
let childTask: ChildTask | undefined;

/** The task that the command line started this process for, if it did. The first call opens the channel. */
export function requestedTask(): ChildTask | undefined {
  childTask ??= takeTask();
  return childTask;
}

function takeTask(): ChildTask | undefined {
  const json = process.env[TASK_VARIABLE];
  if (!json || !process.send) return undefined;
  const task: ChildTask = JSON.parse(json);
  // A command that the user's code starts must not take itself for our child.
  for (const name of [TASK_VARIABLE, ...task.startVariables]) delete process.env[name];
  writeOutputAtOnce();
  // The parent has gone, so nobody would read the results.
  process.on("disconnect", () => process.exit(1));
  setInterval(flush, HEARTBEAT_MS).unref();
  return task;
}

/** Node.js queues what a full pipe cannot take, and would lose that when a user's code exits or spins. */
function writeOutputAtOnce(): void {
  type Pipe = NodeJS.WriteStream & { _handle?: { setBlocking?(blocking: boolean): void } };
  const pipes: Pipe[] = process.versions.bun ? [] : [process.stdout, process.stderr];
  for (const pipe of pipes) pipe._handle?.setBlocking?.(true);
}

/** Does nothing in a process that the command line did not start. */
export async function tellParent(message: ChildMessage): Promise<void> {
  if (requestedTask()) await send(message);
}

function send(message: ChildMessage): Promise<unknown> {
  const secrets = knownSecrets().length > secretsSent ? knownSecrets() : undefined;
  secretsSent = knownSecrets().length;
  return new Promise((sent) =>
    process.send?.({ proofmark: toJson({ ...message, secrets }) }, undefined, undefined, sent),
  );
}

function flush(): Promise<unknown> {
  return send({ events: unsent.splice(0) });
}

/** Does the task for one suite that was declared to the parent, and sends its events there. */
export async function performForParent(task: Task, source: SuiteSource, signal: AbortSignal): Promise<void> {
  using _guard = guardThread();
  const emit = (event: TaskEvent): void => {
    unsent.push(event);
    // The parent must know the suite's secrets before the subject can log one.
    if (event.type === "started") void flush();
    if (event.type === "finished" && task.kind === "run") noteSpending(task.options, event.run.record);
  };
  await performTask(task, source, emit, signal);
  await send({ events: unsent.splice(0), done: source.name });
}
