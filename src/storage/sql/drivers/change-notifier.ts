import { getOrCreate } from "../../../core/util/collections.ts";

export interface Subscription extends Disposable {
  /** Resolves once the topic was published since the last call, after `ms`, or when `signal` fires. */
  next(ms: number, signal?: AbortSignal): Promise<void>;
}

/**
 * Tells watchers that something in the database has changed. A notification can be lost, so a watcher must also poll.
 */
export class ChangeNotifier {
  private readonly listeners = new Map<string, Set<() => void>>();

  /** `broadcast` sends a topic to the other processes. */
  constructor(private readonly broadcast?: (topic: string) => void) {}

  /** Call it after the change has committed. */
  publish(topic: string): void {
    this.deliver(topic);
    this.broadcast?.(topic);
  }

  /** Wakes only the watchers in this process. */
  deliver(topic: string): void {
    for (const listener of this.listeners.get(topic) ?? []) listener();
  }

  watch(topic: string): Subscription {
    let published = false;
    let wake = (): void => {};
    const listener = (): void => {
      published = true;
      wake();
    };
    const listeners = getOrCreate(this.listeners, topic, () => new Set()).add(listener);
    return {
      async next(ms, signal) {
        if (!published && !signal?.aborted) {
          const { promise, resolve } = Promise.withResolvers<void>();
          const end = (): void => resolve();
          const timer = setTimeout(end, ms);
          wake = end;
          signal?.addEventListener("abort", end);
          await promise;
          clearTimeout(timer);
          signal?.removeEventListener("abort", end);
        }
        published = false;
      },
      [Symbol.dispose]: () => {
        if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
      },
    };
  }
}
