import { setImmediate as nextTurn } from "node:timers/promises";
import { deepEqual } from "../../../core/util/collections.ts";

/** A window is padded to a multiple of this, so its padding depends on its own length and not on its batch. */
const LENGTH_STEP = 8;
const TOKENS_PER_BATCH = 1024;

/** Runs windows of token ids, each padded to `length`, and gives a result for each. */
type RunBatch<Result> = (windows: number[][], length: number) => Promise<Result[]>;

/** Runs the windows that wait at the same time together, where that changes no result. */
export class Batcher<Result> {
  /** By padded length. */
  private readonly queues = new Map<number, ({ window: number[] } & PromiseWithResolvers<Result>)[]>();
  private isRunning = false;
  private canBatch = false;

  constructor(
    private readonly runBatch: RunBatch<Result>,
    private readonly maxLength: number,
  ) {}

  /**
   * Turns batching on if a window's result is exactly the same beside others. It is not for a model that is quantized
   * as it runs, since that scales a whole batch at once.
   */
  async tryBatching(windows: number[][]): Promise<void> {
    const length = Math.max(...windows.map((window) => this.paddedLength(window)));
    const alone: Result[] = [];
    for (const window of windows) alone.push(...(await this.runBatch([window], length)));
    this.canBatch = deepEqual(alone, await this.runBatch(windows, length).catch(() => []));
  }

  run(window: number[]): Promise<Result> {
    const job = { window, ...Promise.withResolvers<Result>() };
    const length = this.paddedLength(window);
    if (!this.queues.get(length)?.push(job)) this.queues.set(length, [job]);
    if (!this.isRunning) void this.drain();
    return job.promise;
  }

  private paddedLength(window: number[]): number {
    return Math.min(this.maxLength, Math.ceil(window.length / LENGTH_STEP) * LENGTH_STEP);
  }

  private async drain(): Promise<void> {
    this.isRunning = true;
    await nextTurn();
    for (const [length, queue] of this.queues) {
      const batch = queue.splice(0, this.canBatch ? TOKENS_PER_BATCH / length : 1);
      // What is left goes to the back, so that every length gets its turn.
      this.queues.delete(length);
      if (queue.length > 0) this.queues.set(length, queue);
      try {
        const results = await this.runBatch(
          batch.map(({ window }) => window),
          length,
        );
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      await nextTurn();
    }
    this.isRunning = false;
  }
}
