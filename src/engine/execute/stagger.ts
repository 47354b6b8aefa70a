import { nextTick } from "node:process";
import { nowWithoutSetUp } from "../../core/user-code/set-up-time.ts";
import type { Plan } from "../plan/plan.ts";

/** A timer fires this often. When it comes late, something has blocked the thread. */
const BEAT_MS = 2;
/** A timer that is less late than this counts as noise, not as a blocked thread. */
const MIN_BLOCK_MS = 8;
/** The gap between the starts of cases, as a multiple of their blocking time. It keeps the thread mostly free. */
const SPACING = 3;
/** Each finished case scales the blocking time by this, so that one slow warm-up does not hold back a whole run. */
const DECAY = 0.6;
/**
 * A run starts with one case, and adds one more for each that ends, so that it learns whether cases block before many
 * run at once. That lasts for `min`, or up to `max` until a case has ended. A latency gate is worth more time.
 */
const RAMP_MS = { gated: { min: 100, max: 3000 }, ungated: { min: 20, max: 20 } };

/**
 * Spaces out the starts of cases that block the thread, so that their latencies are measured correctly.
 *
 * A user's agents and checks share one thread. While one of them blocks it, another case's reply waits unnoticed, and
 * seems slower than it was. Subtracting the blocked time could make a slow subject look fast, so such cases are kept
 * apart instead. Cases that only wait for replies are not held back.
 */
export class Stagger implements Disposable {
  private readonly heartbeat = setInterval(() => this.beat(), BEAT_MS);
  /** The run must let timers fire this often, or its own work would look like a blocked thread. */
  readonly yieldEveryMs = BEAT_MS;
  private lastBeat = nowWithoutSetUp();
  private lastStart = 0;
  private readonly rampMs: { min: number; max: number };
  private firstStart = 0;
  private started = 0;
  private ended = 0;
  /** How long the thread was blocked since a case last started or ended. */
  private blockedMs = 0;
  private blockedPerCaseMs = 0;

  constructor({ checkUsage, evaluation }: Plan) {
    const gated = checkUsage.needs.has("latency") || evaluation.metrics.some(({ needs }) => needs?.latency);
    this.rampMs = gated ? RAMP_MS.gated : RAMP_MS.ungated;
  }

  /** Lets the cases under way go as far as they can without waiting, so that the next one adds nothing to their time. */
  letCasesRun(): Promise<void> {
    return new Promise(nextTick);
  }

  /** How long the next case has to wait, if others are running. */
  get waitMs(): number {
    this.beat();
    const isAheadOfRamp = this.started - this.ended > this.ended;
    const rampEnd = isAheadOfRamp ? this.firstStart + this.rampMs[this.ended > 0 ? "min" : "max"] : 0;
    return Math.max(rampEnd, this.lastStart + SPACING * this.blockedPerCaseMs) - this.lastBeat;
  }

  noteStart(): void {
    this.lastStart = nowWithoutSetUp();
    // Before any case has ended, only the latest start counts: a block that did not recur was a warm-up.
    if (this.ended === 0) this.blockedPerCaseMs = this.blockedMs;
    this.blockedMs = 0;
    if (this.started++ > 0) return;
    this.firstStart = this.lastStart;
    this.lastBeat = this.lastStart;
    this.blockedPerCaseMs = 0;
  }

  noteEnd(): void {
    this.ended++;
    this.blockedPerCaseMs *= DECAY;
    if (this.blockedPerCaseMs < MIN_BLOCK_MS / 2) this.blockedPerCaseMs = 0;
    this.beat();
    this.blockedMs = 0;
  }

  [Symbol.dispose](): void {
    clearInterval(this.heartbeat);
  }

  private beat(): void {
    const now = nowWithoutSetUp();
    if (now - this.lastBeat >= MIN_BLOCK_MS) this.blockedMs += now - this.lastBeat;
    this.blockedPerCaseMs = Math.max(this.blockedPerCaseMs, this.blockedMs);
    this.lastBeat = now;
  }
}
