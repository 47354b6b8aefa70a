import type { Plan } from "./plan.ts";

const BEAT_MS = 2;
/** A shorter delay of a timer is the machine's noise. */
const MIN_BLOCK_MS = 8;
/** Cases start this many times their blocking time apart, which leaves the thread free when a reply arrives. */
const SPACING = 3;
/** What is left of the estimate after each case, so that one slow warm-up does not hold back a whole run. */
const DECAY = 0.6;
/** The first case runs alone for this long at most, to show whether cases block. A latency gate is worth more time. */
const HEAD_START_MS = { gated: 3000, ungated: 100 };

/**
 * A user's agents and checks share one thread. While one of them blocks it, no other case's reply can be timed, and
 * afterwards nothing tells when that reply arrived. Subtracting the time would flatter a slow subject, so cases that
 * block are kept apart instead. Cases that only wait are not held back.
 */
export class Stagger implements Disposable {
  private readonly heartbeat = setInterval(() => this.beat(), BEAT_MS);
  private lastBeat = performance.now();
  private lastStart = 0;
  private readonly headStartMs: number;
  private headStartEnd: number | undefined;
  /** Since a case last started or ended. */
  private blockedMs = 0;
  private blockedPerCaseMs = 0;

  constructor({ survey, evaluation }: Plan) {
    const gated = survey.needs.has("latency") || evaluation.metrics.some(({ needs }) => needs?.latency);
    this.headStartMs = gated ? HEAD_START_MS.gated : HEAD_START_MS.ungated;
  }

  /** How long the next case has to wait, if others are running. */
  get waitMs(): number {
    this.beat();
    return Math.max(this.headStartEnd ?? 0, this.lastStart + SPACING * this.blockedPerCaseMs) - performance.now();
  }

  noteStart(): void {
    this.lastStart = performance.now();
    this.blockedMs = 0;
    if (this.headStartEnd !== undefined) return;
    this.headStartEnd = this.lastStart + this.headStartMs;
    this.lastBeat = this.lastStart;
    this.blockedPerCaseMs = 0;
  }

  noteEnd(): void {
    this.headStartEnd = 0;
    this.blockedPerCaseMs *= DECAY;
    if (this.blockedPerCaseMs < MIN_BLOCK_MS / 2) this.blockedPerCaseMs = 0;
    this.beat();
    this.blockedMs = 0;
  }

  [Symbol.dispose](): void {
    clearInterval(this.heartbeat);
  }

  private beat(): void {
    const now = performance.now();
    if (now - this.lastBeat >= MIN_BLOCK_MS) this.blockedMs += now - this.lastBeat;
    this.blockedPerCaseMs = Math.max(this.blockedPerCaseMs, this.blockedMs);
    this.lastBeat = now;
  }
}
