import { setImmediate as nextTurn } from "node:timers/promises";

const PAUSE_EVERY_MS = 10;

/** Work that has paused goes on one at a time, so that the event loop turns between any two slow steps. */
let line: Promise<void> = Promise.resolve();

/** Work that never waits must pause by itself for timers, signals and requests: `if (pace.due) await pace.pause()`. */
export class Pace {
  private pauseAt: number;

  constructor(private readonly everyMs = PAUSE_EVERY_MS) {
    this.pauseAt = performance.now() + everyMs;
  }

  get due(): boolean {
    return performance.now() > this.pauseAt;
  }

  async pause(): Promise<void> {
    line = line.then(() => nextTurn());
    await line;
    this.pauseAt = performance.now() + this.everyMs;
  }
}
