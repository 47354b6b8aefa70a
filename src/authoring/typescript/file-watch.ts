import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasConnection, trackWork } from "#pending-work";
import { ProofmarkError } from "../../core/errors.ts";
import { currentCaseContext } from "../../core/user-code/case-context.ts";
import type { WorkTracker } from "../../core/user-code/pending-work/tracker.ts";
import type { Suite } from "./config.ts";
import { wasRunByHand } from "./suite.ts";

/** How long after loading a file may still turn out to define a suite, by the kind of work that it left running. */
const MAX_WAIT_MS = { shortWork: 5000, connection: 1000 };
/** A longer timer is taken for a time limit or a pool's idle timer, and is not worth waiting for. */
const MAX_SHORT_TIMER_MS = 4500;
const POLL_MS = 20;

/** Finds the two ways in which an eval file can pass without being evaluated: it defines no suite, or one too late. */
export class FileWatch {
  /** Whether the file defined a suite while it was loading. */
  hasSuite = false;
  private readonly lateSuites: Suite[] = [];
  private readonly work: WorkTracker;
  private loaded?: { at: number; hadShortWork: boolean; hadConnection: boolean };

  constructor(readonly path: string) {
    // All work that no case has started counts as the file's own.
    this.work = trackWork(() => (currentCaseContext() ? undefined : this));
    this.work.track(this);
  }

  get isLoaded(): boolean {
    return this.loaded !== undefined;
  }

  noteLoaded(): void {
    this.loaded = { at: performance.now(), hadShortWork: this.hasShortWork(), hadConnection: hasConnection() };
    // Tracking slows every promise down, and most files leave nothing to track.
    if (!this.mayDefineMore(0)) this.work[Symbol.dispose]();
  }

  noteLateSuite(suite: Suite): void {
    this.lateSuites.push(suite);
  }

  /** Waits for the work that the file left running, and tells what is wrong with the file, if anything. */
  async findError(): Promise<ProofmarkError | undefined> {
    using _work = this.work;
    const hasLostSuite = (): boolean => !this.lateSuites.every(wasRunByHand);
    // The clock is read only once, since the file may have stopped it.
    let waitedMs = Math.max(0, performance.now() - (this.loaded?.at ?? 0));
    for (; !hasLostSuite() && this.mayDefineMore(waitedMs); waitedMs += POLL_MS) await sleep(POLL_MS);
    if (hasLostSuite()) return definedLate(this.path);
    if (this.hasSuite || this.lateSuites.length > 0) return undefined;
    return new ProofmarkError("eval_file_empty", `${relative(".", this.path)} never calls defineEval`);
  }

  private hasShortWork(): boolean {
    return this.work.isBusy(MAX_SHORT_TIMER_MS);
  }

  private mayDefineMore(waitedMs: number): boolean {
    const { hadShortWork, hadConnection } = this.loaded ?? {};
    if (hadConnection && waitedMs < MAX_WAIT_MS.connection && hasConnection()) return true;
    return Boolean(hadShortWork || hadConnection) && waitedMs < MAX_WAIT_MS.shortWork && this.hasShortWork();
  }
}

export function definedLate(path: string): ProofmarkError {
  return new ProofmarkError("suite_defined_late", `defineEval was called after ${relative(".", path)} had loaded`);
}
