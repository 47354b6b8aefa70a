/** How many different requests must fail in a row before we blame the server and not the requests. */
const FAILURES_IF_NEVER_ANSWERED = 4;
const FAILURES_ONCE_ANSWERED = 8;

/** Tells an outage from requests that fail for reasons of their own. */
export class Health {
  private lastAnswerAt?: number;
  private readonly failedRequests = new Set<string>();

  recordSuccess(): void {
    this.lastAnswerAt = performance.now();
    this.failedRequests.clear();
  }

  hasNoAnswerSince(time: number): boolean {
    return this.lastAnswerAt === undefined || this.lastAnswerAt < time;
  }

  /**
   * Records a request that timed out or failed on every attempt. It does not count if others were answered meanwhile.
   */
  recordFailure(request: string, startedAt: number): void {
    if (this.hasNoAnswerSince(startedAt)) this.failedRequests.add(request);
  }

  get down(): boolean {
    const needed = this.lastAnswerAt === undefined ? FAILURES_IF_NEVER_ANSWERED : FAILURES_ONCE_ANSWERED;
    return this.failedRequests.size >= needed;
  }
}
