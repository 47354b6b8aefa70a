/** Different requests that must fail in a row before the fault is the server's and not theirs. */
const FAILURES_IF_NEVER_ANSWERED = 4;
const FAILURES_ONCE_ANSWERED = 8;

/** Tells an outage from requests that fail for reasons of their own. */
export class Health {
  private lastAnswerAt?: number;
  private readonly failedRequests = new Set<string>();

  answered(): void {
    this.lastAnswerAt = performance.now();
    this.failedRequests.clear();
  }

  silentSince(time: number): boolean {
    return this.lastAnswerAt === undefined || this.lastAnswerAt < time;
  }

  /** Notes a request that failed on every attempt, or timed out. It says nothing of the server if others were answered meanwhile. */
  gaveUp(request: string, startedAt: number): void {
    if (this.silentSince(startedAt)) this.failedRequests.add(request);
  }

  get down(): boolean {
    const needed = this.lastAnswerAt === undefined ? FAILURES_IF_NEVER_ANSWERED : FAILURES_ONCE_ANSWERED;
    return this.failedRequests.size >= needed;
  }
}
