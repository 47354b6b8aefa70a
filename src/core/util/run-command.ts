import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { messageOf, ProofmarkError } from "../errors.ts";
import { ProcessGroup } from "./process-group.ts";
import { redact } from "./redact.ts";
import { systemCodeOf } from "./system-error.ts";
import { quote } from "./text.ts";

export interface CommandOptions {
  /** The program and its arguments. No shell is involved. */
  cmd: string[];
  cwd?: string;
  /** Added to this process's own environment. */
  env?: Record<string, string>;
  /** Written to standard input, which is then closed. */
  stdin?: string;
  timeoutMs: number;
  /** Ends the command, and its reason is thrown. */
  signal: AbortSignal;
}

export interface CommandOutput {
  /** The last line of standard output that is not blank; the lines before it are logs. */
  lastLine: string;
  /** A sentence that quotes the end of standard error, or `""`. Callers add it to their message about a bad reply. */
  stderrNote: string;
}

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const STDERR_TAIL_CHARACTERS = 1000;
/** The runtimes word these differently, and mostly name only the code. */
export const START_FAILURES: Record<string, string> = {
  ENOENT: "the program or its working folder was not found",
  EACCES: "it is not an executable file",
};

/** Runs a command to its end. Nothing that it started outlives it. Throws unless it exits with 0. */
export async function runCommand(command: CommandOptions): Promise<CommandOutput> {
  const { cmd, signal, timeoutMs } = command;
  signal.throwIfAborted();
  const group = new ProcessGroup((mark) => start({ ...command, env: { ...command.env, ...mark } }));
  const { child } = group;
  let fault: string | undefined;
  const stop = (why: string): void => {
    fault ??= why;
    group.kill();
  };
  const abort = (): void => stop("was stopped");
  const timer = setTimeout(() => stop(`timed out after ${timeoutMs / 1000} s`), timeoutMs);
  signal.addEventListener("abort", abort);

  const overflow = (): void => stop(`wrote more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`);
  const [stdout, stderr] = [collect(child.stdout, overflow), collect(child.stderr, overflow)];
  const startError = await new Promise<Error | undefined>((resolve) => {
    child.on("error", resolve).on("exit", () => resolve(undefined));
  });
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  group.kill();
  if (startError) throw notStarted(command, startError);

  const [out, err] = await Promise.all([stdout(), stderr()]);
  signal.throwIfAborted();
  const stderrNote = stderrNoteOf(err);
  if (child.exitCode !== 0) fault ??= describeExit(child);
  if (fault) throw new ProofmarkError("process_failed", `The command ${quote(cmd[0] ?? "")} ${fault}.${stderrNote}`);
  return { lastLine: out.slice(out.lastIndexOf("\n") + 1), stderrNote };
}

export function describeExit({ exitCode, signalCode }: ChildProcess): string {
  return signalCode ? `was ended by ${signalCode}` : `exited with code ${exitCode}`;
}

/** A sentence that quotes the end of a process's standard error, or `""`. */
export function stderrNoteOf(stderr: string): string {
  const tail = redact(stderr).slice(-STDERR_TAIL_CHARACTERS).toWellFormed();
  return tail === "" ? "" : ` Its standard error ends: ${JSON.stringify(tail)}.`;
}

function start(command: CommandOptions): ChildProcess {
  const {
    cmd: [program = "", ...args],
    cwd,
    env,
    stdin,
  } = command;
  const file = stdin ? openAsFile(stdin) : undefined;
  try {
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, ...env },
      stdio: [file ?? (stdin ? "pipe" : "ignore"), "pipe", "pipe"],
      detached: true,
    });
    // A command need not read its input.
    child.stdin?.on("error", () => {}).end(stdin);
    return child;
  } catch (error) {
    throw notStarted(command, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/**
 * A descriptor for reading `text` from a file that has no name, or `undefined` if no temporary file can be made. The
 * pipes that `spawn` makes are really sockets, and a command that opens `/dev/stdin` cannot read from a socket.
 */
function openAsFile(text: string): number | undefined {
  const path = join(tmpdir(), `proofmark-${randomUUID()}`);
  try {
    writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    return openSync(path, "r");
  } catch {
    return undefined;
  } finally {
    try {
      unlinkSync(path);
    } catch {
      // It was never made.
    }
  }
}

export function notStarted({ cmd }: Pick<CommandOptions, "cmd">, error: unknown): ProofmarkError {
  const reason = START_FAILURES[systemCodeOf(error)] ?? messageOf(error);
  return new ProofmarkError("spawn_failed", `The command ${quote(cmd[0] ?? "")} did not start: ${reason}`);
}

/** Reads a pipe as it fills. The function that it returns gives the text, once the command has ended. */
function collect(pipe: Readable | null, overflow: () => void): () => Promise<string> {
  if (!pipe) return async () => "";
  const chunks: Buffer[] = [];
  let bytes = 0;
  pipe.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) overflow();
    else chunks.push(chunk);
  });
  const closed = new Promise((resolve) => pipe.on("close", resolve).on("error", resolve));
  return async () => {
    // A daemon that left the process group can hold the pipe open for ever.
    const timer = setTimeout(() => pipe.destroy(), 1000);
    await closed;
    clearTimeout(timer);
    return Buffer.concat(chunks).toString().trim();
  };
}
