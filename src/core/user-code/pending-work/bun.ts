// Bun protects each object that the event loop waits for from the garbage collector, and can list those objects.
import { getProtectedObjects, heapStats } from "bun:jsc";
import { isReachable, isShortTimer, type TimerInternals, type TrackWork, watchHttpRequests } from "./tracker.ts";

export const trackWork: TrackWork = () => {
  // The program's own top-level await is such work, for example.
  const earlierWork = new WeakSet(shortWork(Infinity));
  const requests = watchHttpRequests();
  return {
    // In Bun, only pending work holds on to the context in which it was started.
    track: isReachable,
    isBusy: (maxTimerMs) => requests.areOpen() || shortWork(maxTimerMs).some((work) => !earlierWork.has(work)),
    hasOpenSocket: () =>
      Object.keys(heapStats().protectedObjectTypeCounts).some((type) => /Socket|Connection/.test(type)),
    collectGarbage: () => void Bun.gc(true),
    [Symbol.dispose]: requests.stop,
  };
};

function shortWork(maxTimerMs: number): object[] {
  const sample = setTimeout(() => {});
  clearTimeout(sample);
  const isTimer = (object: object): object is TimerInternals => object instanceof sample.constructor;
  return getProtectedObjects().filter((object) => {
    if (object instanceof Promise) return Bun.peek.status(object) === "pending";
    return isTimer(object) && object.hasRef() && isShortTimer(object, maxTimerMs);
  });
}

/** Whether a socket or a child process is open, which may be idle or about to answer. */
export function hasConnection(): boolean {
  const types = Object.keys(heapStats().protectedObjectTypeCounts);
  return types.some((type) => /Socket|Connection|Subprocess|Worker/.test(type));
}
