import { subscribe, unsubscribe } from "node:diagnostics_channel";

/** Tells which asynchronous work is still under way. Each runtime has its own way to find that out. */
export interface WorkTracker extends Disposable {
  /**
   * Call this before `owner` starts any work. The function that it returns tells whether some of that work may still
   * be pending. It can say so for too long, until `collectGarbage` has run.
   */
  track(owner: object): () => boolean;
  /** Whether a request, a file operation or a timer of at most `maxTimerMs` is under way, and so will soon end. */
  isBusy(maxTimerMs: number): boolean;
  /** Nothing tells whether an open socket is idle or about to get an answer. */
  hasOpenSocket(): boolean;
  collectGarbage(): void;
}

/** `currentOwner` gives the owner of the code that is running. Work from before this call is ignored. */
export type TrackWork = (currentOwner: () => object | undefined) => WorkTracker;

/** A timer, with the undocumented fields that both runtimes give it. */
export interface TimerInternals extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
}

/** Whether a timer fires once, within `maxMs` of when it was set. */
export function isShortTimer(timer: TimerInternals, maxMs: number): boolean {
  return timer._repeat === null && timer._idleTimeout <= maxMs;
}

/** Returns a function that tells whether the garbage collector has kept an object so far. */
export function isReachable(object: object): () => boolean {
  const reference = new WeakRef(object);
  return () => reference.deref() !== undefined;
}

/** Follows the requests of `fetch` and `node:http`, which would otherwise look like any open socket. */
export function watchHttpRequests(): { areOpen(): boolean; stop(): void } {
  const open = new Set<object>();
  const requestIn = (message: unknown) => (message as { request: NodeJS.EventEmitter }).request;
  const onEnd = (message: unknown): void => void open.delete(requestIn(message));
  const listeners = Object.entries<(message: unknown) => void>({
    "undici:request:create": (message) => open.add(requestIn(message)),
    "undici:request:trailers": onEnd,
    "undici:request:error": onEnd,
    "http.client.request.start": (message) => open.add(requestIn(message).once("close", () => onEnd(message))),
  });
  for (const [channel, listener] of listeners) subscribe(channel, listener);
  return {
    areOpen: () => open.size > 0,
    stop() {
      for (const [channel, listener] of listeners) unsubscribe(channel, listener);
    },
  };
}
