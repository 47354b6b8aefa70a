import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { clearTimeout, setTimeout } from "node:timers";
import { ProcessGroup } from "../util/process-group.ts";
import { redact } from "../util/redact.ts";
import { type CommandOptions, describeExit, notStarted } from "../util/run-command.ts";
import { quote } from "../util/text.ts";
import { readLines } from "./lines.ts";
import type { WorkerLink } from "./worker.ts";

const LAST_LINES = 20;
const MAX_LINE_CHARACTERS = 200;

export interface WorkerCommand extends Pick<CommandOptions, "cmd" | "cwd" | "env"> {
  /** What messages call it. By default, that is its program. */
  name?: string;
}

/** Starts a worker as a process group, which cannot outlive us. What it logs goes to our standard error. */
export function launchProcess(command: WorkerCommand): WorkerLink {
  const group = new ProcessGroup((mark) => start({ ...command, env: { ...command.env, ...mark } }));
  const { child } = group;
  const lastLines: string[] = [];
  const log = (line: string): void => {
    const masked = redact(line);
    process.stderr.write(`${masked}\n`);
    if (masked !== "" && lastLines.push(masked.slice(0, MAX_LINE_CHARACTERS)) > LAST_LINES) lastLines.shift();
  };
  readLines(child.stderr, { onLine: log, onOverflow() {} });
  const pipes = [child.stdout, child.stderr];
  const drained = Promise.allSettled(pipes.map((pipe) => once(pipe, "close")));

  const waitForEnd = async (): Promise<string> => {
    await once(child, "exit").catch((error) => Promise.reject(notStarted(command, error)));
    group.kill();
    // A daemon that left the process group can hold the pipes open for ever.
    const timer = setTimeout(() => pipes.map((pipe) => pipe.destroy()), 1000);
    await drained;
    clearTimeout(timer);
    const output = lastLines.length > 0 ? ` Its output ends:\n${lastLines.join("\n").toWellFormed()}\n` : "";
    return `${describeExit(child)}.${output}`;
  };
  let wasHeld = true;
  return {
    name: command.name ?? `The worker ${quote(command.cmd[0] ?? "")}`,
    input: child.stdin,
    output: child.stdout,
    ended: waitForEnd(),
    log,
    setHeld(isHeld) {
      // Bun counts these calls, so each must be a change. Its standard input has neither method, and holds nothing.
      if (isHeld === wasHeld) return;
      wasHeld = isHeld;
      for (const handle of [child, child.stdin, ...pipes] as Partial<Socket>[]) handle[isHeld ? "ref" : "unref"]?.();
    },
    kill: () => group.kill(),
  };
}

function start(command: WorkerCommand): ChildProcessWithoutNullStreams {
  const [program = "", ...args] = command.cmd;
  try {
    return spawn(program, args, { cwd: command.cwd, env: { ...process.env, ...command.env }, detached: true });
  } catch (error) {
    throw notStarted(command, error);
  }
}
