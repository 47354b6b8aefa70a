// A check or an agent may start work and not await it. If that work throws or asserts after the case was scored, the
// case must not stay passed. So a run follows such work, and waits a while for it after its last case.
import { setTimeout as sleep } from "node:timers/promises";
import { trackWork } from "#pending-work";
import { type ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { type CaseContext, currentCaseContext, withCaseContext } from "../../core/user-code/case-context.ts";
import { isReachable } from "../../core/user-code/pending-work/tracker.ts";

/** Whose code started the work. */
export type WorkSource = "check" | "agent";

type FailCase = (error: ProofmarkError, source: WorkSource) => void;

/**
 * How long a run waits for leftover work. `busy` applies while a request or a short timer is under way. `idle` applies
 * when there are only connections and long timers, which may well stay open for ever.
 */
const MAX_WAIT_MS: Record<WorkSource, { busy: number; idle: number }> = {
  check: { busy: 15_000, idle: 2000 },
  agent: { busy: 2000, idle: 0 },
};
/** A longer timer is probably a time limit or a connection pool's idle timer, and is not worth waiting for. */
const MAX_SHORT_TIMER_MS = 4500;
const MAX_PAUSE_MS = 200;
const FIRST_PRUNE_AT = 1024;

/** What is kept of a case's context. It does not refer to the context, so that the context can be collected. */
interface WatchedContext {
  isPending(): boolean;
  source: WorkSource;
  /** All the contexts of one case have the same function. */
  fail: FailCase;
  holdsAssertions: boolean;
}

const activeWatches = new Set<LateErrorWatch>();
let abandonedWork = false;

/** Whether a run in this process has ended while work of its checks or its agent was still pending. */
export function hasAbandonedWork(): boolean {
  return abandonedWork;
}

/** For an uncaught error that cannot be traced to a case: fails every case that may still have had work running. */
export function blamePendingWork(error: ProofmarkError): void {
  for (const watch of activeWatches) watch.failAll(error);
}

/** Follows the leftover work of one run. */
export class LateErrorWatch implements Disposable {
  private readonly tracker = trackWork(currentCaseContext);
  private watched: WatchedContext[] = [];
  private pruneAt = FIRST_PRUNE_AT;

  constructor() {
    activeWatches.add(this);
  }

  /** Runs one case in a context of its own. `fail` may be called at any time until this watch is disposed of. */
  follow<T>(runCase: () => T, fail: FailCase): T {
    if (this.watched.length >= this.pruneAt) this.prune();
    return withCaseContext(this.createContext("check", fail), runCase);
  }

  /** Waits for the leftover work. If the run is stopped meanwhile, a case whose check is still working is errored. */
  async settle(signal: AbortSignal): Promise<void> {
    // This adds up the pauses and reads no clock, because an eval file may have mocked the clock.
    let waitedMs = 0;
    for (let pauseMs = 0; ; pauseMs = Math.min(2 * pauseMs + 5, MAX_PAUSE_MS)) {
      await sleep(pauseMs);
      waitedMs += pauseMs;
      const awaited = this.stillWorthWaitingFor(waitedMs);
      if (awaited.length === 0) return;
      // Work that has only just ended can survive one collection, so even a stopped run looks twice.
      if (!signal.aborted || pauseMs === 0) continue;
      const reason = toProofmarkError(signal.reason, "interrupted");
      for (const { source, fail } of awaited) if (source === "check") fail(reason, source);
      return;
    }
  }

  failAll(error: ProofmarkError): void {
    for (const { source, fail } of this.watched) fail(error, source);
  }

  [Symbol.dispose](): void {
    activeWatches.delete(this);
    this.tracker[Symbol.dispose]();
    abandonedWork ||= this.watched.length > 0;
  }

  private stillWorthWaitingFor(waitedMs: number): WatchedContext[] {
    const { tracker } = this;
    const activity = tracker.isBusy(MAX_SHORT_TIMER_MS) ? "busy" : "idle";
    tracker.collectGarbage();
    this.prune();
    // Work that still holds its case's assertions is likely to make one, so a query or a longer timer counts as busy.
    const mayAssert = new Set(this.watched.filter(({ holdsAssertions }) => holdsAssertions).map(({ fail }) => fail));
    const hasSlowWork = mayAssert.size > 0 && (tracker.isBusy(MAX_WAIT_MS.check.busy) || tracker.hasOpenSocket());
    return this.watched.filter(({ source, fail, holdsAssertions }) => {
      const isAboutToAssert = source === "check" && !holdsAssertions && mayAssert.has(fail) && hasSlowWork;
      return waitedMs < MAX_WAIT_MS[source][isAboutToAssert ? "busy" : activity];
    });
  }

  private createContext(source: WorkSource, fail: FailCase, holdsAssertions = false): CaseContext {
    const context: CaseContext = {
      fail: (error) => {
        if (activeWatches.has(this)) fail(error, source);
        return activeWatches.has(this);
      },
      forAgent: () => this.createContext("agent", fail),
      forAssertions: () => this.createContext("check", fail, true),
    };
    const isPending = holdsAssertions ? isReachable(context) : this.tracker.track(context);
    this.watched.push({ isPending, source, fail, holdsAssertions });
    return context;
  }

  private prune(): void {
    this.watched = this.watched.filter(({ isPending }) => isPending());
    this.pruneAt = Math.max(FIRST_PRUNE_AT, 2 * this.watched.length);
  }
}
