import type { Worker } from "node:worker_threads";
import { ProofmarkError } from "../errors.ts";
import { asSetUp, withOrigin } from "./modules.ts";

// No timer fires while a function spins, and once it has awaited, nothing can interrupt it either. A second thread
// can still see that a timeout has passed unnoticed, and end the process.

/** Time is counted in the watchdog's own ticks, which neither a mocked clock nor a sleeping machine can upset. */
const TICK_MS = 250;
const GRACE_TICKS = 6;

const WATCHDOG_SCRIPT = `
const { ticks, deadline, lastWords } = require("node:worker_threads").workerData;
setInterval(() => {
  if (++ticks[0] <= deadline[0]) return;
  require("node:fs").writeSync(2, lastWords);
  process.kill(process.pid, "SIGKILL");
}, ${TICK_MS});`;

/** What the watchdog writes on standard error, before it kills the process. */
export const THREAD_BLOCKED = new ProofmarkError(
  "thread_blocked",
  "An agent or a check timed out and kept the thread busy, so its process was killed",
);

const ticks = new Float64Array(new SharedArrayBuffer(8));
const earliestDeadline = new Float64Array(new SharedArrayBuffer(8)).fill(Infinity);
const watches = new Set<{ deadline: number }>();
let guard: { lastWords: string; worker?: Worker } | undefined;

/** Lets the watchdog kill this process until the result is disposed of. A service, which has other work, does not. */
export function guardThread(lastLine?: string): Disposable {
  const lines = [`${THREAD_BLOCKED.message} [${THREAD_BLOCKED.code}]`, ...(lastLine ? [lastLine] : [])];
  const own: typeof guard = { lastWords: `\n${lines.join("\n")}\n` };
  guard = own;
  return {
    [Symbol.dispose]() {
      void own.worker?.terminate();
      if (guard === own) guard = undefined;
    },
  };
}

/** For the length of a call that has a timeout of its own, and so is disposed of by then unless the thread is stuck. */
export function watchThread(timeoutMs: number): Disposable | undefined {
  if (!guard) return undefined;
  const { lastWords } = guard;
  // The worker lasts, and must not pass for work that this case left running.
  guard.worker ??= withOrigin(undefined, () => asSetUp(() => startWatchdog(lastWords)));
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

function startWatchdog(lastWords: string): Worker {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const workerData = { ticks, deadline: earliestDeadline, lastWords };
  const worker = new Worker(WATCHDOG_SCRIPT, { eval: true, workerData, execArgv: [] });
  worker.unref();
  return worker;
}
