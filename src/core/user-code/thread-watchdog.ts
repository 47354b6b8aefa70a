// While a user's function spins, no timer fires, and once the function has awaited, nothing can interrupt it either.
// A second thread, the watchdog, can still see that the function's timeout has passed, and then kills the process.
import type { Worker } from "node:worker_threads";
import { ProofmarkError } from "../errors.ts";
import { withCaseContext } from "./case-context.ts";
import { asSetUp } from "./set-up-time.ts";

/** Time is counted in the watchdog's own ticks, which neither a mocked clock nor a sleeping machine can upset. */
const TICK_MS = 250;
/** How long after a timeout the main thread still has to notice it. */
const GRACE_TICKS = 6;

const WATCHDOG_SCRIPT = `
const { ticks, deadline, killMessage } = require("node:worker_threads").workerData;
setInterval(() => {
  if (++ticks[0] <= deadline[0]) return;
  require("node:fs").writeSync(2, killMessage);
  process.kill(process.pid, "SIGKILL");
}, ${TICK_MS});`;

export const THREAD_BLOCKED = new ProofmarkError(
  "thread_blocked",
  "An agent or a check timed out and kept the thread busy, so its process was killed",
);

/** The line that the watchdog writes on standard error before it kills the process. A parent process looks for it. */
export const THREAD_BLOCKED_LINE = `${THREAD_BLOCKED.message} [${THREAD_BLOCKED.code}]`;

// Both threads share these two numbers.
const ticks = new Float64Array(new SharedArrayBuffer(8));
const earliestDeadline = new Float64Array(new SharedArrayBuffer(8)).fill(Infinity);
const watches = new Set<{ deadline: number }>();
let guard: { killMessage: string; worker?: Worker } | undefined;

/**
 * Allows the watchdog to kill this process, until the result is disposed of. `lastLine` is printed if it does. Only a
 * process that has no other work calls this, so the service does not.
 */
export function guardThread(lastLine?: string): Disposable {
  const lines = [THREAD_BLOCKED_LINE, ...(lastLine ? [lastLine] : [])];
  const own: typeof guard = { killMessage: `\n${lines.join("\n")}\n` };
  guard = own;
  return {
    [Symbol.dispose]() {
      void own.worker?.terminate();
      if (guard === own) guard = undefined;
    },
  };
}

/** Watches a call that has a timeout. The caller disposes of the result when the call ends or times out. */
export function watchThread(timeoutMs: number): Disposable | undefined {
  if (!guard) return undefined;
  const { killMessage } = guard;
  // The worker outlives this case, so it must not count as work that the case left running.
  guard.worker ??= withCaseContext(undefined, () => asSetUp(() => startWatchdog(killMessage)));
  const watch = { deadline: (ticks[0] as number) + timeoutMs / TICK_MS + GRACE_TICKS };
  watches.add(watch);
  earliestDeadline[0] = Math.min(earliestDeadline[0] as number, watch.deadline);
  return {
    [Symbol.dispose]() {
      watches.delete(watch);
      let earliest = Infinity;
      for (const { deadline } of watches) earliest = Math.min(earliest, deadline);
      earliestDeadline[0] = earliest;
    },
  };
}

function startWatchdog(killMessage: string): Worker {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const workerData = { ticks, deadline: earliestDeadline, killMessage };
  const worker = new Worker(WATCHDOG_SCRIPT, { eval: true, workerData, execArgv: [] });
  worker.unref();
  return worker;
}
