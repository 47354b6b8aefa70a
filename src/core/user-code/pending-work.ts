import { getProtectedObjects, heapStats } from "bun:jsc";

// What the event loop is still waiting for. Bun keeps each such object protected from the garbage collector.

/** A longer timer is taken for a time limit or a pool's idle timer, and is not worth waiting for. */
const MAX_SHORT_TIMER_MS = 4500;

interface Timeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
}

/** The requests, file operations and short timers that are under way: what will soon end by itself. */
export function shortWork(maxTimerMs = MAX_SHORT_TIMER_MS): object[] {
  const sample = setTimeout(() => {});
  clearTimeout(sample);
  return getProtectedObjects().filter((object) => {
    if (object instanceof Promise) return Bun.peek.status(object) === "pending";
    if (!(object instanceof sample.constructor)) return false;
    const timer = object as Timeout;
    return timer.hasRef() && timer._repeat === null && timer._idleTimeout <= maxTimerMs;
  });
}

/** A socket, a child process or a worker is open. Nothing tells whether it is idle or about to answer. */
export function hasOpenConnection(): boolean {
  return hasOpen(/Socket|Connection|Subprocess|Worker/);
}

function hasOpen(types: RegExp): boolean {
  return Object.keys(heapStats().protectedObjectTypeCounts).some((type) => types.test(type));
}
