// In Node.js, a settled promise or an idle socket still holds on to the context in which it was made, so the garbage
// collector alone cannot tell when a case's work is over. Async hooks report each piece of work as it starts.
import { createHook } from "node:async_hooks";
import { promiseHooks, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isShortTimer, type TimerInternals, type TrackWork, watchHttpRequests } from "./tracker.ts";

/** The types of async resource that stand for one operation, such as reading a file or looking up a host. */
const OPERATION = /^(FSREQ|GET\w+REQWRAP|QUERYWRAP|\w+CONNECTWRAP)|(?<!HTTPCLIENT)REQUEST$/;
/** How `process.getActiveResourcesInfo` names those operations. */
const ACTIVE_OPERATION = /Req|ConnectWrap/;
/** A timer that does not keep the process alive counts only if it fires this soon. */
const MAX_UNREFERENCED_TIMER_MS = 2000;
const FIRST_PRUNE_AT = 1024;

/** A timer, or a socket, child process or worker. It is referenced while it keeps the process alive. */
type Handle = TimerInternals | { hasRef(): boolean | undefined };

/** Each open promise and operation of an owner refers to its token, so the token is collected once none can go on. */
interface Token {
  work: OwnedWork;
}

/** The work that one owner has started. */
class OwnedWork {
  readonly handles: WeakRef<Handle>[] = [];
  /** The number of promises that have not settled, plus operations. Only the token tells when an operation has ended. */
  private open = 0;
  private token?: WeakRef<Token>;

  begin(): Token {
    let token = this.token?.deref();
    if (!token) {
      token = { work: this };
      this.token = new WeakRef(token);
      this.open = 0;
    }
    this.open++;
    return token;
  }

  end(): void {
    this.open--;
  }

  isPending(): boolean {
    if (this.open > 0 && this.token?.deref()) return true;
    return this.handles.some((reference) => isActive(reference.deref()));
  }
}

export const trackWork: TrackWork = (currentOwner) => {
  const workOf = new WeakMap<object, OwnedWork>();
  const TOKEN = Symbol("proofmark.work");
  type Marked = { [TOKEN]?: Token };
  const timers = new Set<TimerInternals>();
  let pruneAt = FIRST_PRUNE_AT;
  const forgetEndedTimers = (): void => {
    for (const timer of timers) if (timer._destroyed) timers.delete(timer);
    pruneAt = FIRST_PRUNE_AT + 2 * timers.size;
  };

  const hook = createHook({
    init(_id, type, _trigger, resource) {
      const owner = currentOwner();
      const work = owner && workOf.get(owner);
      if (!work) return;
      if (type === "PROMISE" || OPERATION.test(type)) (resource as Marked)[TOKEN] = work.begin();
      else if ("hasRef" in resource) work.handles.push(new WeakRef(resource as Handle));
      if (type !== "Timeout") return;
      timers.add(resource as TimerInternals);
      if (timers.size >= pruneAt) forgetEndedTimers();
    },
  }).enable();
  const stopWatchingPromises = promiseHooks.onSettled((promise: Promise<unknown> & Marked) => {
    const token = promise[TOKEN];
    if (!token) return;
    token.work.end();
    promise[TOKEN] = undefined;
  });
  const requests = watchHttpRequests();

  return {
    track(owner) {
      const work = new OwnedWork();
      workOf.set(owner, work);
      return () => work.isPending();
    },
    isBusy: (maxTimerMs) =>
      requests.areOpen() ||
      process.getActiveResourcesInfo().some((name) => ACTIVE_OPERATION.test(name)) ||
      timers.values().some((timer) => !timer._destroyed && timer.hasRef() && isShortTimer(timer, maxTimerMs)),
    hasOpenSocket: () => process.getActiveResourcesInfo().includes("TCPSocketWrap"),
    collectGarbage() {
      // A timer holds on to all that its callback refers to.
      forgetEndedTimers();
      collectGarbage();
    },
    [Symbol.dispose]() {
      hook.disable();
      stopWatchingPromises();
      requests.stop();
    },
  };
};

function isActive(handle: Handle | undefined): boolean {
  if (!handle || ("_destroyed" in handle && handle._destroyed)) return false;
  if (handle.hasRef()) return true;
  // `fetch` keeps a short timer of its own running, called onTick.
  const isFetchTimer =
    "_onTimeout" in handle && typeof handle._onTimeout === "function" && handle._onTimeout.name === "onTick";
  return "_idleTimeout" in handle && isShortTimer(handle, MAX_UNREFERENCED_TIMER_MS) && !isFetchTimer;
}

let gc: (() => void) | undefined;

/** Node.js offers its collector only behind a flag. Taking it from a new context leaves the program's globals alone. */
function collectGarbage(): void {
  if (!gc && !globalThis.gc) {
    setFlagsFromString("--expose-gc");
    gc = runInNewContext("gc");
    setFlagsFromString("--no-expose-gc");
  }
  (gc ?? globalThis.gc)?.();
}

/** Whether a socket or a child process is open, which may be idle or about to answer. */
export function hasConnection(): boolean {
  return process.getActiveResourcesInfo().some((type) => type === "TCPSocketWrap" || type === "ProcessWrap");
}
