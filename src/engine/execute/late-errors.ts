import { setTimeout as sleep } from "node:timers/promises";
import { trackWork } from "#pending-work";
import { type ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { currentOrigin, type Origin, withOrigin } from "../../core/user-code/modules.ts";
import { isReachable } from "../../core/user-code/pending-work/tracker.ts";

export type Party = "check" | "agent";
type Fail = (error: ProofmarkError, party: Party) => void;

/**
 * How long a run waits, after its last case, for work that was left running: while a request or a short timer is
 * under way, and while there are only connections and long timers, which may well stay open for ever.
 */
const MAX_WAIT_MS: Record<Party, { busy: number; idle: number }> = {
  check: { busy: 15_000, idle: 2000 },
  agent: { busy: 2000, idle: 0 },
};
/** A longer timer is taken for a time limit or a pool's idle timer, and is not worth waiting for. */
const MAX_SHORT_TIMER_MS = 4500;
const FIRST_PRUNE_AT = 1024;

interface Watched {
  isPending(): boolean;
  party: Party;
  fail: Fail;
  isOfAssertions: boolean;
}

const active = new Set<LateErrorWatch>();
let abandonedWork = false;

/** Whether a run in this process has ended while work of its checks or its agent was still pending. */
export function hasAbandonedWork(): boolean {
  return abandonedWork;
}

/** For an uncaught error of unknown origin: fails every case that may still have had work running. */
export function blamePendingWork(error: ProofmarkError): void {
  for (const watch of active) watch.failAll(error);
}

/** Follows the work that a run's checks and agents start and do not await, since it may yet assert or throw. */
export class LateErrorWatch implements Disposable {
  private watched: Watched[] = [];
  private pruneAt = FIRST_PRUNE_AT;
  private readonly work = trackWork(currentOrigin);

  constructor() {
    active.add(this);
  }

  /** Runs one job. `fail` may be called at any time until this watch is disposed of. */
  follow<T>(job: () => T, fail: Fail): T {
    if (this.watched.length >= this.pruneAt) this.prune();
    return withOrigin(this.originOf("check", fail), job);
  }

  /** Waits for the work that is left. If the run is stopped meanwhile, checks that were not heard out have not passed. */
  async settle(signal: AbortSignal): Promise<void> {
    // Summed from the pauses, since an eval file may have stopped the clock.
    let waitedMs = 0;
    for (let pauseMs = 0; ; pauseMs = Math.min(2 * pauseMs + 5, 200)) {
      await sleep(pauseMs);
      const limit = this.work.isBusy(MAX_SHORT_TIMER_MS) ? "busy" : "idle";
      this.work.collectGarbage();
      this.prune();
      waitedMs += pauseMs;
      // Work that still holds its case's assertions is likely to make one, so a query or a longer timer counts too.
      const mayAssert = new Set(this.watched.filter(({ isOfAssertions }) => isOfAssertions).map(({ fail }) => fail));
      const mayGoOn = mayAssert.size > 0 && (this.work.isBusy(MAX_WAIT_MS.check.busy) || this.work.hasOpenSocket());
      const awaited = this.watched.filter(({ party, fail, isOfAssertions }) => {
        const isLikely = party === "check" && !isOfAssertions && mayAssert.has(fail) && mayGoOn;
        return waitedMs < MAX_WAIT_MS[party][isLikely ? "busy" : limit];
      });
      if (awaited.length === 0) return;
      // Work that has only just ended can survive one collection.
      if (!signal.aborted || pauseMs === 0) continue;
      const reason = toProofmarkError(signal.reason, "interrupted");
      for (const { party, fail } of awaited) if (party === "check") fail(reason, party);
      return;
    }
  }

  failAll(error: ProofmarkError): void {
    for (const { party, fail } of this.watched) fail(error, party);
  }

  [Symbol.dispose](): void {
    active.delete(this);
    this.work[Symbol.dispose]();
    abandonedWork ||= this.watched.length > 0;
  }

  private originOf(party: Party, fail: Fail, isOfAssertions = false): Origin {
    const origin: Origin = {
      fail: (error) => {
        if (active.has(this)) fail(error, party);
        return active.has(this);
      },
      forAgent: () => this.originOf("agent", fail),
      forAssertions: () => this.originOf("check", fail, true),
    };
    const isPending = isOfAssertions ? isReachable(origin) : this.work.track(origin);
    this.watched.push({ isPending, party, fail, isOfAssertions });
    return origin;
  }

  private prune(): void {
    this.watched = this.watched.filter(({ isPending }) => isPending());
    this.pruneAt = Math.max(FIRST_PRUNE_AT, 2 * this.watched.length);
  }
}
