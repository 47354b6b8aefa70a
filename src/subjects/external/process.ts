import type { Subprocess } from "bun";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { ProcessGroup } from "../../core/util/process-group.ts";
import { redact } from "../../core/util/redact.ts";
import { quote } from "../../core/util/text.ts";

export interface Command {
  /** The program and its arguments. No shell is involved. */
  cmd: string[];
  cwd?: string;
  /** Over this process's own environment. */
  env?: Record<string, string>;
  /** Standard input is closed after it. */
  stdin?: string;
  timeoutMs: number;
  /** Ends the command, and its reason is thrown. */
  signal: AbortSignal;
}

export interface Output {
  /** The last line of standard output that is not blank; the lines before it are logs. */
  lastLine: string;
  /** A sentence that shows the end of standard error, or `""`: for the message about a bad reply. */
  stderrNote: string;
}

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const STDERR_TAIL_CHARACTERS = 1000;

/** Runs a command to its end. Nothing that it started outlives it. Throws unless it exits with 0. */
export async function runCommand(command: Command): Promise<Output> {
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
  const exitCode = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  group.kill();

  const [out, err] = await Promise.all([stdout(), stderr()]);
  signal.throwIfAborted();
  const tail = redact(err).slice(-STDERR_TAIL_CHARACTERS).toWellFormed();
  const stderrNote = tail === "" ? "" : ` Its standard error ends: ${JSON.stringify(tail)}.`;
  if (exitCode !== 0) fault ??= child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${exitCode}`;
  if (fault) throw new ProofmarkError("process_failed", `The command ${quote(cmd[0] ?? "")} ${fault}.${stderrNote}`);
  return { lastLine: out.slice(out.lastIndexOf("\n") + 1), stderrNote };
}

function start({ cmd, cwd, env, stdin }: Command): Subprocess<"ignore" | Blob, "pipe", "pipe"> {
  try {
    const input = stdin ? new Blob([stdin]) : "ignore";
    const options = { cwd, env: { ...process.env, ...env }, detached: true };
    return Bun.spawn(cmd, { ...options, stdin: input, stdout: "pipe", stderr: "pipe" });
  } catch (error) {
    throw new ProofmarkError("spawn_failed", `The command ${quote(cmd[0] ?? "")} did not start: ${messageOf(error)}`);
  }
}

/** Reads a pipe as it fills. The function that it returns gives the text, once the command has ended. */
function collect(pipe: ReadableStream<Uint8Array>, overflow: () => void): () => Promise<string> {
  const reader = pipe.getReader();
  const chunks: Uint8Array[] = [];
  const drained = (async () => {
    let bytes = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      bytes += read.value.length;
      if (bytes > MAX_OUTPUT_BYTES) return overflow();
      chunks.push(read.value);
    }
  })();
  return async () => {
    // A daemon that left the process group can hold the pipe open for ever.
    const patience = setTimeout(() => reader.cancel(), 1000);
    await drained;
    clearTimeout(patience);
    return Buffer.concat(chunks).toString().trim();
  };
}
