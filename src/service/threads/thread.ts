import { Worker } from "node:worker_threads";
import type { BirpcReturn } from "birpc";
import { ProofmarkError } from "../../core/errors.ts";
import { entryPath } from "../../core/package.ts";
import type { Environment } from "../../gateway/environment.ts";
import type { Log } from "../log.ts";
import { openChannel, packError, type SentError, unpackError } from "./channel.ts";
import type { MainThread } from "./main-thread.ts";
import type { TaskInput, TaskName, TaskResult } from "./tasks.ts";

/** What a thread is started with. */
export interface ThreadSettings {
  /** The operator's proofmark.yaml as it was when the service started, so that a new thread sees no later edit. */
  configFile: { path: string; text: string };
  shared: boolean;
  cacheDir: string;
}

export interface ThreadCalls {
  run(id: number, name: TaskName, input: unknown, abortReason?: SentError): Promise<unknown>;
  abort(id: number, reason: SentError): void;
  ping(): void;
}

export interface MainThreadCalls extends MainThread {
  crashed(error: SentError): void;
}

export interface ThreadOptions {
  settings: ThreadSettings;
  main: MainThread;
  log: Log;
  /** Defaults to the process's variables. */
  env?: Environment;
}

const PING_EVERY_MS = 1000;
/** A thread that misses this many pings in a row is taken to hang. */
const MAX_MISSED_PINGS = 60;
/** The same, while one of its tasks has been cancelled or has timed out, and somebody waits for that to take effect. */
const MAX_MISSED_PINGS_AFTER_ABORT = 5;

interface Started {
  worker: Worker;
  channel: BirpcReturn<ThreadCalls, MainThreadCalls>;
  watchdog: NodeJS.Timeout;
}

/**
 * A worker thread that runs tasks, any number at a time. If it dies or hangs, each of its tasks rejects with
 * `thread_lost`, nothing more that it sends is accepted, and the next task starts a new one.
 */
export class ServiceThread {
  private started?: Started;
  private readonly running = new Map<number, AbortSignal | undefined>();
  private lastId = 0;
  private isClosed = false;

  constructor(
    private readonly name: string,
    private readonly options: ThreadOptions,
    private readonly maxMissedPings = MAX_MISSED_PINGS,
  ) {}

  async run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    signal?: AbortSignal,
  ): Promise<TaskResult<Name>> {
    if (this.isClosed) throw new ProofmarkError("shutting_down", "The service is stopping");
    const { channel } = this.start();
    const id = ++this.lastId;
    const abort = (): void => void channel.abort(id, packError(signal?.reason)).catch(ignore);
    signal?.addEventListener("abort", abort);
    this.running.set(id, signal);
    try {
      const abortReason = signal?.aborted ? packError(signal.reason) : undefined;
      return (await channel.run(id, name, input, abortReason)) as TaskResult<Name>;
    } finally {
      this.running.delete(id);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** The first task starts the thread by itself. Call this to spare it the wait. */
  warmUp(): void {
    this.start();
  }

  close(): void {
    this.isClosed = true;
    this.end(new ProofmarkError("shutting_down", "The service is stopping"));
  }

  private start(): Started {
    if (this.started) return this.started;
    const { settings, main, env, log } = this.options;
    const worker = new Worker(entryPath("service-thread"), { workerData: settings, env });
    const lose = (how: string, error?: unknown): void => {
      if (this.started?.worker !== worker) return;
      log.error({ thread: this.name, error }, `thread ${how}`);
      this.end(new ProofmarkError("thread_lost", `The thread that did this work ${how}`));
    };
    const channel = openChannel<ThreadCalls, MainThreadCalls>(worker, {
      ...main,
      crashed: (error) => lose("crashed", unpackError(error)),
    });
    worker.on("error", (error) => lose("crashed", error)).on("exit", () => lose("exited"));

    // Counting pings, not time, keeps a stall of this thread or a sleeping machine from looking like a hang.
    let missedPings = 0;
    worker.on("message", () => {
      missedPings = 0;
    });
    const watchdog = setInterval(() => {
      if (this.running.size === 0) return;
      const hasAborted = this.running.values().some((signal) => signal?.aborted);
      if (++missedPings > (hasAborted ? MAX_MISSED_PINGS_AFTER_ABORT : this.maxMissedPings)) lose("hung");
      else channel.ping().catch(ignore);
    }, PING_EVERY_MS).unref();
    this.started = { worker, channel, watchdog };
    return this.started;
  }

  private end(reason: ProofmarkError): void {
    if (!this.started) return;
    const { worker, channel, watchdog } = this.started;
    this.started = undefined;
    clearInterval(watchdog);
    worker.removeAllListeners("message");
    channel.$close(reason);
    void worker.terminate();
  }
}

function ignore(): void {}
