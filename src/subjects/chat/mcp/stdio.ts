import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { messageOf } from "../../../core/errors.ts";
import { ProcessGroup } from "../../../core/util/process-group.ts";
import { stderrNoteOf } from "../../../core/util/run-command.ts";

export interface ServerCommand {
  cmd: string[];
  cwd: string;
  env: Record<string, string>;
}

/** All that a server gets of our environment, which also holds the keys of model providers. */
const INHERITED = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "LANG", "LC_ALL", "TZ"];
/** How long a server may take to end by itself once its input is closed. */
const GRACE_MS = 1000;
/** Far more than is quoted, so that a secret in the quoted part is whole, and can be masked. */
const STDERR_KEPT = 64 * 1024;

/**
 * Talks to a server over its standard input and output. The SDK's own transport ends only the process that it started,
 * which for `npx` or `uvx` is not the server, and leaves even that running if we are killed.
 */
export class ProcessTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  /** Why the server stopped answering, once it has. */
  fault?: string;
  private group?: ProcessGroup<ChildProcessWithoutNullStreams>;
  private ended?: Promise<void>;
  private readonly output = new ReadBuffer();
  private log = "";

  constructor(private readonly command: ServerCommand) {}

  get stderrNote(): string {
    return stderrNoteOf(this.log.trim());
  }

  async start(): Promise<void> {
    const { cmd, cwd, env } = this.command;
    const [program = "", ...args] = cmd;
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.includes(name)));
    const group = new ProcessGroup((mark) =>
      spawn(program, args, { cwd, env: { ...inherited, ...env, ...mark }, detached: true }),
    );
    this.group = group;
    const { child } = group;
    await new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
    // A write fails once the server has ended, and its end is reported below.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-STDERR_KEPT);
    });
    this.ended = new Promise<void>((resolve) => {
      child.on("close", () => resolve());
      child.on("exit", (code, signal) => {
        this.fault ??= signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
        group.kill();
        // A daemon that left the process group can hold the pipes open for ever.
        setTimeout(resolve, GRACE_MS).unref();
      });
    }).then(() => {
      child.stdout.destroy();
      child.stderr.destroy();
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.group?.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    if (!this.ended) return;
    this.group?.child.stdin.end();
    const timer = setTimeout(() => this.group?.kill(), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private receive(chunk: Buffer): void {
    try {
      this.output.append(chunk);
    } catch (error) {
      this.fault ??= `it wrote too much (${messageOf(error)})`;
      this.group?.kill();
    }
    for (;;) {
      try {
        const message = this.output.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // The line is JSON but no message, as a logger's lines are.
      }
    }
  }
}
