// A test runner's fake timers replace the global functions, and leave these alone.
import { clearTimeout, setTimeout } from "node:timers";

/** Rejects with the signal's reason as soon as it fires, even when the work itself ignores it. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/**
 * A signal that aborts with `reason()` after `ms`, or as soon as `outer` does. Disposing of it stops the timer and the
 * listener.
 */
export function abortAfter(
  ms: number,
  reason: () => unknown,
  outer?: AbortSignal,
): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const expire = (): void => controller.abort(reason());
  const follow = (): void => controller.abort(outer?.reason);
  if (outer?.aborted) follow();
  if (ms <= 0) expire();
  const timer = Number.isFinite(ms) ? setTimeout(expire, Math.max(0, ms)) : undefined;
  outer?.addEventListener("abort", follow);
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      clearTimeout(timer);
      outer?.removeEventListener("abort", follow);
    },
  };
}
