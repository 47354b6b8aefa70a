import { clearTimeout, setTimeout } from "node:timers";
import { ProofmarkError } from "../errors.ts";
import { withCaseContext } from "../user-code/case-context.ts";
import { abortable } from "../util/abortable.ts";
import { type Greeting, shorten, Worker, type WorkerCall, type WorkerLink, type WorkerReply } from "./worker.ts";

const MIN_START_TIMEOUT_MS = 120_000;
/** The service keeps plans for long, and some callers never close theirs. */
const IDLE_MS = 60_000;

/** A place in one worker. A conversation keeps it for all of its turns, since the worker may remember them. */
export interface Lease extends Disposable {
  call(call: WorkerCall, timeoutMs: number): Promise<WorkerReply>;
}

/**
 * The workers of one program. It starts as many as the calls need, and replaces one that has ended or may be stuck.
 * A call is never sent twice: it may have had effects, and a second try would hide a crash.
 */
export class WorkerPool {
  /** Each worker, with the number of its leases. */
  private readonly workers = new Map<Worker, number>();
  private concurrency = 1;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly launch: () => WorkerLink,
    private readonly startTimeoutMs = 0,
  ) {}

  /** Starts the first worker, so that a program which cannot start is found before any case runs. */
  async start(signal: AbortSignal = new AbortController().signal): Promise<Greeting> {
    const worker = this.take();
    try {
      const greeting = await abortable(worker.greeting, signal);
      this.concurrency = greeting.concurrency;
      if (!greeting.ready) worker.isSound = false;
      return { ...greeting, error: shorten(greeting.error) };
    } finally {
      this.release(worker);
    }
  }

  /** Its calls wait until the worker is ready. That wait counts towards neither their timeout nor their latency. */
  lease(signal: AbortSignal): Lease {
    const worker = this.take();
    return {
      async call(call, timeoutMs) {
        const { ready, error } = await abortable(worker.greeting, signal);
        if (ready) return worker.call(call, timeoutMs, signal);
        worker.isSound = false;
        throw new ProofmarkError("process_failed", `A new worker did not start: ${shorten(error)}`, { hint: "" });
      },
      [Symbol.dispose]: () => this.release(worker),
    };
  }

  /** Ends the workers. A later call starts a new one. */
  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    const closing = [...this.workers.keys()].map((worker) => worker.close());
    this.workers.clear();
    await Promise.all(closing);
  }

  private take(): Worker {
    clearTimeout(this.idleTimer);
    const free = this.workers.entries().find(([worker, leases]) => worker.isSound && leases < this.concurrency);
    const [worker, leases] = free ?? [this.startWorker(), 0];
    this.workers.set(worker, leases + 1);
    worker.setHeld(true);
    return worker;
  }

  private startWorker(): Worker {
    const timeoutMs = Math.max(this.startTimeoutMs, MIN_START_TIMEOUT_MS);
    // A worker must not be mistaken for work that the case which started it left running.
    const worker = withCaseContext(undefined, () => new Worker(this.launch(), timeoutMs));
    // A case that is stopped early never waits for it.
    worker.greeting.catch(() => {});
    return worker;
  }

  private release(worker: Worker): void {
    const leases = this.workers.get(worker);
    if (leases === undefined) return;
    this.workers.set(worker, leases - 1);
    if (leases > 1) return;
    withCaseContext(undefined, () => {
      worker.setHeld(false);
      if (!worker.isSound && this.workers.delete(worker)) void worker.close();
      if (this.workers.values().every((count) => count === 0)) {
        this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      }
    });
  }
}
