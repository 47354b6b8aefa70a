import { type ChildProcess, spawn } from "node:child_process";
import { ProofmarkError } from "../../core/errors.ts";
import { entryPath } from "../../core/package.ts";
import { abortable } from "../../core/util/abortable.ts";
import { stampOf } from "./folder.ts";
import type { Assignment, Labelling, Reply, Request } from "./runtime/protocol.ts";

/** A model that has had nothing to do for this long gives its memory back, and is loaded again when it is needed. */
const IDLE_MS = 300_000;

/**
 * A model in a child process. ONNX Runtime computes synchronously: on our own thread that would count towards the
 * subjects' latency, and a thread that is ended in the middle of it takes the whole process down.
 */
export class ModelProcess {
  private child?: ChildProcess;
  private readonly stamp: string;
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown>>();
  private lastId = 0;
  private idleTimer?: NodeJS.Timeout;

  constructor(private readonly assignment: Assignment) {
    this.stamp = stampOf(assignment.folder);
  }

  /** Resolves once the model has been loaded and tried. */
  load(): Promise<Labelling> {
    return this.ask().catch((error) => {
      this.stop();
      throw error;
    }) as Promise<Labelling>;
  }

  run(text: string, signal?: AbortSignal): Promise<unknown> {
    return this.ask(text, signal);
  }

  private async ask(text?: string, signal?: AbortSignal): Promise<unknown> {
    signal?.throwIfAborted();
    const child = this.child ?? this.start();
    const send = (request: Request): void => void child.send(request, () => {});
    const id = ++this.lastId;
    const reply = Promise.withResolvers<unknown>();
    this.waiting.set(id, reply);
    this.followWork();
    send({ id, text });
    try {
      return await (signal ? abortable(reply.promise, signal) : reply.promise);
    } finally {
      if (signal?.aborted) send({ id, cancel: true });
      this.waiting.delete(id);
      this.followWork();
    }
  }

  private start(): ChildProcess {
    const { model, folder } = this.assignment;
    if (stampOf(folder) !== this.stamp) {
      const hint = "Start the run or the service again.";
      throw new ProofmarkError("local_model_failed", `The files of ${model} changed while it was in use`, { hint });
    }
    // The library prints the tokens of a text on which it fails, and they must not reach a log.
    const child = spawn(process.execPath, [entryPath("local-model"), JSON.stringify(this.assignment)], {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      windowsHide: true,
    });
    const lose = (how: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      const error = new ProofmarkError("local_model_failed", `The process that ran ${model} ended (${how})`);
      for (const { reject } of this.waiting.values()) reject(error);
    };
    child.on("error", ({ message }) => lose(message)).on("exit", (code, signal) => lose(signal ?? `exit code ${code}`));
    child.on("message", ({ id, result, error }: Reply) => {
      if (error) this.waiting.get(id)?.reject(ProofmarkError.restore(error));
      else this.waiting.get(id)?.resolve(result);
    });
    this.child = child;
    return child;
  }

  /** The child keeps this process alive only while something waits for it. */
  private followWork(): void {
    const isIdle = this.waiting.size === 0;
    // On Bun the channel follows the child, and has no such methods.
    for (const handle of [this.child, this.child?.channel]) handle?.[isIdle ? "unref" : "ref"]?.();
    clearTimeout(this.idleTimer);
    if (isIdle) this.idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref();
  }

  private stop(): void {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }
}
