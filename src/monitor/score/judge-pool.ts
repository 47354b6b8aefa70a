import pLimit from "p-limit";
import type { CallContext } from "../../core/model/spend.ts";
import type { Budget } from "../../engine/index.ts";
import type { ScoredSample } from "./observation.ts";

/** How many samples may wait for a model at once. */
export const CONCURRENCY = 16;

/** Scores the samples of one batch whose checks call a model, several at once and within the day's budget. */
export class JudgePool {
  /** Goes with every check, so that what it spends is counted. */
  readonly call: CallContext;
  private readonly limit = pLimit(CONCURRENCY);
  private readonly running = new Set<Promise<ScoredSample>>();
  /** The calls that the running samples may still make. */
  private reservedCalls = 0;
  private errorsInARow = 0;
  private isDown = false;

  constructor(
    private readonly budget: Budget,
    signal: AbortSignal,
  ) {
    // The budget is checked for a whole sample before it starts, so that no sample is left half judged.
    this.call = { signal, admit() {}, record: (spend) => budget.charge(spend) };
  }

  /** Waits until a sample that needs this many calls can start. If it must go without them, returns the reason. */
  async waitForRoom(calls: number): Promise<"outage" | "budget" | undefined> {
    // An empty task gets its turn as soon as there is a free place.
    await this.limit(() => {});
    // A cached reply costs nothing, so reserved calls may come free once the running samples have finished.
    if (!this.budget.covers(this.reservedCalls + calls)) await Promise.all(this.running);
    if (this.isDown) return "outage";
    return this.budget.covers(calls) ? undefined : "budget";
  }

  /** Starts a sample for which `waitForRoom` has found room. */
  run(calls: number, score: (call: CallContext) => Promise<ScoredSample>): Promise<ScoredSample> {
    this.reservedCalls += calls;
    const result = this.limit(async () => {
      const scored = await score(this.call);
      this.reservedCalls -= calls;
      this.running.delete(result);
      if (scored.ranAllChecks) this.errorsInARow = scored.error ? this.errorsInARow + 1 : 0;
      this.isDown ||= this.errorsInARow >= CONCURRENCY;
      return scored;
    });
    this.running.add(result);
    return result;
  }

  /** Waits for the running samples, and then says whether the model has stopped answering. */
  async isDownOnceIdle(): Promise<boolean> {
    await Promise.all(this.running);
    return this.isDown;
  }
}
