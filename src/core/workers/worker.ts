// The engine's side of the protocol in docs/workers.md, for one worker.
import { randomUUID } from "node:crypto";
import type { Readable, Writable } from "node:stream";
import { clearTimeout, setTimeout } from "node:timers";
import { z } from "zod";
import { isRecord } from "../config/validate.ts";
import { ProofmarkError } from "../errors.ts";
import type { ToolRun } from "../replies/frameworks/run-log.ts";
import { abortable } from "../util/abortable.ts";
import { readJson } from "../util/json.ts";
import { toJson } from "../util/long-integers.ts";
import { steadyNow } from "../util/real-time.ts";
import { redact } from "../util/redact.ts";
import { excerpt, plural } from "../util/text.ts";
import { readLines } from "./lines.ts";

/** How long a worker has to say where a call that timed out stood. */
const CANCEL_WAIT_MS = 500;
/** How long a worker has to end by itself, once its input is closed. */
const EXIT_WAIT_MS = 2000;
const MAX_ERROR_CHARACTERS = 4000;

/** The connection to a worker, which is usually a process. */
export interface WorkerLink {
  /** What messages call it, at the start of a sentence. */
  name: string;
  input: Writable;
  output: Readable;
  /** Settles once the worker has ended and its output has been read. It says how, as in "exited with code 1." */
  ended: Promise<string>;
  /** Takes each line of the output that is not part of the protocol. */
  log?(line: string): void;
  /** Sets whether the link keeps our own process from ending. */
  setHeld(isHeld: boolean): void;
  kill(): void;
}

export interface WorkerCall {
  kind: "agent" | "check";
  export?: string;
  request: unknown;
}

/** How a call ended, if its worker lived to see it. `error` and `timedOut` hold a traceback, where there is one. */
export type WorkerReply =
  | { result: unknown; latencyMs: number; firstTokenMs?: number; toolRuns?: ToolRun[] }
  | { error: string }
  | { invalid: string }
  | { timedOut: string };

const readySchema = z.object({
  ready: z.boolean(),
  concurrency: z.int().min(1).default(1),
  exports: z.array(z.string()).optional(),
  error: z.string().default("It gave no reason"),
});

/** What a worker says of itself when it has started. */
export type Greeting = z.output<typeof readySchema>;

interface PendingCall {
  timer: NodeJS.Timeout;
  since: number;
  hasStarted?: true;
  isCancelled?: true;
  resolve(reply: WorkerReply): void;
  reject(error: unknown): void;
}

export class Worker {
  /** Rejects if the worker ends before it has said whether it is ready. */
  readonly greeting: Promise<Greeting>;
  /** False once it has ended, or may be stuck in a call that was given up. */
  isSound = true;
  private readonly calls = new Map<string, PendingCall>();
  private readonly greeted = Promise.withResolvers<Greeting>();
  private failure: unknown;

  constructor(
    private readonly link: WorkerLink,
    startTimeoutMs: number,
  ) {
    const tooSlow = (): void =>
      this.abandon(
        `did not say within ${startTimeoutMs / 1000} s that it is ready`,
        'Print {"ready": true}, and flush.',
      );
    const timer = setTimeout(tooSlow, startTimeoutMs).unref();
    this.greeting = this.greeted.promise.finally(() => clearTimeout(timer));
    link.input.on("error", () => {});
    readLines(link.output, {
      onLine: (line) => this.receive(line),
      onOverflow: (limit) => this.abandon(`wrote a line of more than ${limit}`, "Return less."),
    });
    link.ended.then(
      (how) => this.fail(this.crashError(how)),
      (error) => this.fail(error),
    );
  }

  /** Sends a request, once. Throws if the worker ends first, and the signal's reason if that fires. */
  async call(call: WorkerCall, timeoutMs: number, signal: AbortSignal): Promise<WorkerReply> {
    signal.throwIfAborted();
    if (this.failure) throw this.failure;
    // No line that a worker prints for another purpose will hold this id by chance.
    const id = randomUUID();
    const { promise, resolve, reject } = Promise.withResolvers<WorkerReply>();
    this.send({ id, ...call });
    const expire = (): void => {
      this.cancel(id, pending);
      pending.timer = setTimeout(() => resolve({ timedOut: "" }), CANCEL_WAIT_MS);
    };
    const pending: PendingCall = { timer: setTimeout(expire, timeoutMs), since: steadyNow(), resolve, reject };
    this.calls.set(id, pending);
    try {
      return await abortable(promise, signal);
    } finally {
      clearTimeout(pending.timer);
      if (this.calls.delete(id) && !pending.isCancelled) this.cancel(id, pending);
    }
  }

  setHeld(isHeld: boolean): void {
    this.link.setHeld(isHeld);
  }

  /** Closes its input, and kills it unless it then ends. One that may be stuck is killed at once. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.link.kill(), this.isSound ? EXIT_WAIT_MS : 0);
    this.isSound = false;
    this.link.setHeld(true);
    this.link.input.end();
    await this.link.ended.catch(() => {});
    clearTimeout(timer);
  }

  private send(message: object): void {
    this.link.input.write(`${toJson(message)}\n`);
  }

  private cancel(id: string, pending: PendingCall): void {
    this.isSound = false;
    pending.isCancelled = true;
    this.send({ id, cancel: true });
  }

  private receive(line: string): void {
    const message = line.startsWith("{") ? readJson(line, true)?.value : undefined;
    const id = isRecord(message) ? String(message.id) : "";
    const pending = this.calls.get(id);
    // A worker may well log the request that it was given.
    if (isRecord(message) && pending && !("request" in message || "cancel" in message)) {
      this.answer(id, pending, message);
    } else if (isRecord(message) && "ready" in message) {
      const greeting = readySchema.safeParse(message);
      this.greeted.resolve(
        greeting.data ?? { ready: false, concurrency: 1, error: `It began with ${excerpt(line, 200)}` },
      );
    } else if (line !== "") this.link.log?.(line);
  }

  private answer(id: string, pending: PendingCall, message: Record<string, unknown>): void {
    if (message.started === true && !("result" in message)) {
      this.noteStart(pending);
      return;
    }
    this.calls.delete(id);
    if (!pending.isCancelled) pending.resolve(readAnswer(message, steadyNow() - pending.since));
    else pending.resolve({ timedOut: typeof message.error === "string" ? shorten(message.error) : "" });
  }

  /** The calls that still wait for their turn are not to blame for that wait, so their time starts again too. */
  private noteStart(started: PendingCall): void {
    if (started.hasStarted) return;
    for (const { hasStarted, isCancelled, timer } of this.calls.values()) {
      if (!hasStarted && !isCancelled) timer.refresh();
    }
    started.hasStarted = true;
    started.since = steadyNow();
  }

  private crashError(how: string): ProofmarkError {
    const { size } = this.calls;
    const hint =
      size > 1 ? `It had ${plural(size, "call")} under way; a concurrency of 1 shows which is to blame.` : "";
    return new ProofmarkError("process_failed", `${this.link.name} ${how}`, { hint });
  }

  private abandon(why: string, hint: string): void {
    this.fail(new ProofmarkError("process_failed", `${this.link.name} ${why}`, { hint }));
    this.link.kill();
  }

  private fail(error: unknown): void {
    this.isSound = false;
    this.failure ??= error;
    this.greeted.reject(error);
    for (const { isCancelled, resolve, reject } of this.calls.values()) {
      if (isCancelled) resolve({ timedOut: "" });
      else reject(error);
    }
    this.calls.clear();
  }
}

function readAnswer(message: Record<string, unknown>, elapsedMs: number): WorkerReply {
  const { result, error, invalid, latency_ms: latency, first_token_ms: firstToken } = message;
  // A struct that is written whole, as in Go, has an empty `error` beside a good result.
  if (error != null && !(error === "" && result))
    return { error: shorten(typeof error === "string" ? error : toJson(error)) };
  if (invalid != null) return { invalid: shorten(String(invalid)) };
  if (!("result" in message)) return { invalid: `the line ${excerpt(toJson(message), 200)} has no "result"` };
  const toolRuns = Array.isArray(message.tool_runs) ? message.tool_runs : undefined;
  return { result, latencyMs: asMs(latency) ?? Math.round(elapsedMs), firstTokenMs: asMs(firstToken), toolRuns };
}

function asMs(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? Math.round(value) : undefined;
}

/** Masks a traceback, and keeps both ends of a long one: the cause stands at the top, and its place at the bottom. */
export function shorten(traceback: string): string {
  const masked = redact(traceback).trimEnd();
  const text = masked.includes("\n") ? `${masked}\n` : masked;
  const half = MAX_ERROR_CHARACTERS / 2;
  return text.length <= MAX_ERROR_CHARACTERS ? text : `${text.slice(0, half)}\n…\n${text.slice(-half)}`.toWellFormed();
}
