import { File } from "node:buffer";

/**
 * The time in milliseconds since 1970, even while a test runner mocks `Date` and `performance`. Runs are ordered by
 * their time stamps, so a mocked one could make an old pass look like the latest run. Both runtimes date a new `File`
 * by the system's clock, which no mock reaches.
 */
export function realNow(): number {
  return new File([], "").lastModified;
}

/** Fake timers mark the global `setTimeout`. Those of Bun stop every clock except that of `realNow`. */
const hasFakeTimers = (): boolean => "clock" in globalThis.setTimeout;
const uptimeMs = (): number => process.uptime() * 1000;

const processStart = realNow() - uptimeMs();
let hasSeenFakeTimers = hasFakeTimers();

/**
 * Takes the place of `performance.now()` in measuring a latency or a timeout. A test runner's fake timers stop that
 * clock, and every subject would then seem to answer at once.
 */
export function steadyNow(): number {
  hasSeenFakeTimers ||= hasFakeTimers();
  return hasSeenFakeTimers ? realNow() - processStart : uptimeMs();
}
