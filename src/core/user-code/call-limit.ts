// Stops a user's function that spins. The timeout of `node:vm` does that, but Node.js starts a thread for each use,
// which takes far longer than most functions do. The timeout of V8's inspector needs only a timer. Its session stays
// inside the process, and opens no port.
import type { Session } from "node:inspector";
import { createTimeLimit, type TimeLimit } from "../sandbox/time-limit.ts";
import { withCaseContext } from "./case-context.ts";

/** Each timer holds about 350 bytes until it is due, even if its call has returned. Past this many, `node:vm` is used. */
const MAX_TIMERS = 100_000;

/** The inspector takes an expression and not a function, so the function is passed in a global for that moment. */
const SLOT = "proofmark.call";
const EXPRESSION = `void globalThis[Symbol.for("${SLOT}")]()`;

const HAS_INSPECTOR = process.features.inspector && !process.versions.bun && !process.permission;

let inspector: { session: Session; global: object } | undefined;
const timers = { count: 0, allDueAt: 0 };

/** A time limit for a function that is called very often. */
export function createCallLimit(timeoutMs: number, tooSlow: () => Error): TimeLimit {
  let withVm: TimeLimit | undefined;
  return (work) => {
    if (HAS_INSPECTOR && reserveTimer(timeoutMs)) return callInInspector(work, timeoutMs, tooSlow);
    withVm ??= createTimeLimit(timeoutMs, tooSlow);
    return withVm(work);
  };
}

function reserveTimer(timeoutMs: number): boolean {
  const now = performance.now();
  if (now > timers.allDueAt) timers.count = 0;
  if (timers.count >= MAX_TIMERS) return false;
  timers.count++;
  timers.allDueAt = Math.max(timers.allDueAt, now + timeoutMs);
  return true;
}

function callInInspector<T>(work: () => T, timeout: number, tooSlow: () => Error): T {
  // The session outlives this case, so it must not count as work that the case left running.
  inspector ??= withCaseContext(undefined, connect);
  const { session, global } = inspector;
  let ended: { value: T } | { error: unknown } | undefined;
  Reflect.set(global, Symbol.for(SLOT), () => {
    Reflect.deleteProperty(global, Symbol.for(SLOT));
    try {
      ended = { value: work() };
    } catch (error) {
      ended = { error };
    }
  });
  // A session in the same thread answers before `post` returns.
  session.post("Runtime.evaluate", { expression: EXPRESSION, timeout } as { expression: string });
  if (!ended) throw tooSlow();
  if ("error" in ended) throw ended.error;
  return ended.value;
}

function connect(): NonNullable<typeof inspector> {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  // Some test runners load us in a context of their own, while the inspector evaluates in the main one.
  return { session, global: process.getBuiltinModule("node:vm").runInThisContext("globalThis") };
}
