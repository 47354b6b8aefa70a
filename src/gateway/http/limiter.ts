/** After a pause, the limit stays down for this many times its length, so that probing costs little. */
const CALM_PER_PAUSE = 4;
const MAX_CALM_MS = 20_000;
const GROWTH_PER_SUCCESS = 0.25;

/** Bun's cap on the requests that one process has in flight. */
export const MAX_SOCKETS = Number(process.env.BUN_CONFIG_MAX_HTTP_REQUESTS) || 256;

/** Bounds the requests in flight. The bound shrinks under throttling and grows back. */
export class Limiter {
  private limit: number;
  private active = 0;
  private pausedUntil = 0;
  private calmUntil = 0;
  /** The least that the limit may shrink to during the present pause. */
  private floor = 1;
  private timer?: NodeJS.Timeout;
  private readonly waiting = new Set<() => void>();
  /** Pauses since the last success. */
  pausesInARow = 0;

  constructor(private readonly ceiling: number) {
    this.limit = ceiling;
  }

  async run<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.waiting.size === 0 && this.hasRoom()) this.active++;
    else await this.queue(signal);
    try {
      return await task();
    } finally {
      this.active--;
      this.admitWaiting();
    }
  }

  /** Holds back every request for `waitMs`. Each refusal takes one off the limit, down to half of it per pause. */
  throttled(waitMs: number): void {
    const now = performance.now();
    if (now >= this.pausedUntil) {
      this.pausesInARow++;
      this.floor = Math.max(1, this.limit / 2);
    }
    this.limit = Math.max(this.floor, Math.min(this.limit - 1, this.active - 1));
    this.pausedUntil = Math.max(this.pausedUntil, now + waitMs);
    this.calmUntil = this.pausedUntil + Math.min(MAX_CALM_MS, CALM_PER_PAUSE * waitMs);
  }

  succeeded(): void {
    this.pausesInARow = 0;
    if (performance.now() >= this.calmUntil) this.limit = Math.min(this.ceiling, this.limit + GROWTH_PER_SUCCESS);
  }

  private hasRoom(): boolean {
    return this.active + 1 <= this.limit && performance.now() >= this.pausedUntil;
  }

  private queue(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const enter = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      const leave = (): void => {
        this.waiting.delete(enter);
        this.admitWaiting();
        reject(signal.reason);
      };
      signal.addEventListener("abort", leave, { once: true });
      this.waiting.add(enter);
      this.admitWaiting();
    });
  }

  private admitWaiting(): void {
    clearTimeout(this.timer);
    const pauseMs = this.pausedUntil - performance.now();
    if (pauseMs > 0) {
      if (this.waiting.size > 0) this.timer = setTimeout(() => this.admitWaiting(), Math.ceil(pauseMs));
      return;
    }
    for (const enter of this.waiting) {
      if (!this.hasRoom()) return;
      this.waiting.delete(enter);
      this.active++;
      enter();
    }
  }
}
