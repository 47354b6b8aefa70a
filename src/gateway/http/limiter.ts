/**
 * After a pause, the limit may not grow for this many times the pause's length, so that we are seldom throttled again.
 */
const COOLDOWN_PER_PAUSE = 4;
const MAX_COOLDOWN_MS = 20_000;
const GROWTH_PER_SUCCESS = 0.25;

/** The most requests that one process has in flight. This is Bun's own limit, and we keep to it on Node.js too. */
export const MAX_SOCKETS = Number(process.env.BUN_CONFIG_MAX_HTTP_REQUESTS) || 256;

/** Limits the requests in flight. The limit shrinks when the gateway throttles us, and grows back with each success. */
export class Limiter {
  private limit: number;
  private active = 0;
  private pausedUntil = 0;
  private cooldownUntil = 0;
  /** The least that the limit may shrink to during the present pause. */
  private minLimit = 1;
  private timer?: NodeJS.Timeout;
  private readonly waiting = new Set<() => void>();
  /** Pauses since the last success. */
  pausesInARow = 0;

  constructor(private readonly maxLimit: number) {
    this.limit = maxLimit;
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

  /**
   * Pauses all requests for `waitMs`. Each throttled request lowers the limit by one, but one pause at most halves it.
   */
  throttled(waitMs: number): void {
    const now = performance.now();
    if (now >= this.pausedUntil) {
      this.pausesInARow++;
      this.minLimit = Math.max(1, this.limit / 2);
    }
    this.limit = Math.max(this.minLimit, Math.min(this.limit - 1, this.active - 1));
    this.pausedUntil = Math.max(this.pausedUntil, now + waitMs);
    this.cooldownUntil = this.pausedUntil + Math.min(MAX_COOLDOWN_MS, COOLDOWN_PER_PAUSE * waitMs);
  }

  succeeded(): void {
    this.pausesInARow = 0;
    if (performance.now() >= this.cooldownUntil) this.limit = Math.min(this.maxLimit, this.limit + GROWTH_PER_SUCCESS);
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
