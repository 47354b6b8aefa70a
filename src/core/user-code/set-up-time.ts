// The engine measures how long each case blocks the thread, to keep that out of other cases' latency. Our own one-time
// work, such as starting the watchdog, happens during the first case and must not count as that case's.

let setUpMs = 0;

/** Runs such one-time work. */
export function asSetUp<T>(work: () => T): T {
  const started = performance.now();
  try {
    return work();
  } finally {
    setUpMs += performance.now() - started;
  }
}

/** Like `performance.now()`, but it does not advance during set-up. */
export function nowWithoutSetUp(): number {
  return performance.now() - setUpMs;
}
