import type { CaseResult } from "../core/model/result.ts";
import { formatCount, formatDuration } from "./format.ts";
import { plainLine } from "./plain.ts";
import { paint } from "./terminal.ts";

const BAR_CELLS = 24;
const REDRAW_MS = 100;
const LOG_EVERY_MS = 10_000;

/** On standard error: a bar that redraws on a terminal, a plain line now and then elsewhere. A quick run shows neither. */
export class Progress {
  private readonly counts = { passed: 0, failed: 0, errored: 0 };
  private earlier = 0;
  private drawn = false;
  private readonly started = performance.now();
  private readonly interactive = process.stderr.isTTY === true && !process.env.CI;
  private readonly timer = setInterval(() => this.draw(), this.interactive ? REDRAW_MS : LOG_EVERY_MS);

  constructor(
    private readonly suite: string,
    private readonly total: number,
  ) {}

  add({ status }: Pick<CaseResult, "status">, earlier = false): void {
    this.counts[status]++;
    if (earlier) this.earlier++;
  }

  stop(): void {
    clearInterval(this.timer);
    if (this.interactive && this.drawn) process.stderr.write("\r\x1b[K");
  }

  private draw(): void {
    const { passed, failed, errored } = this.counts;
    const done = passed + failed + errored;
    const left = ((performance.now() - this.started) / (done - this.earlier)) * (this.total - done);
    const facts = [
      `${formatCount(done)}/${formatCount(this.total)}`,
      `${passed} passed`,
      failed > 0 && `${failed} failed`,
      errored > 0 && `${errored} errored`,
      done > this.earlier && `${formatDuration(Math.max(1000, left))} left`,
    ].filter(Boolean);
    const name = plainLine(this.suite, 24);
    this.drawn = true;
    if (!this.interactive) {
      process.stderr.write(`${name}: ${facts.join(", ")}\n`);
      return;
    }
    const filled = Math.floor((BAR_CELLS * done) / this.total);
    const bar = paint.cyan("█".repeat(filled)) + paint.dim("░".repeat(BAR_CELLS - filled));
    // With wrapping off, a line too long for the window is cut instead of piling up.
    process.stderr.write(`\r\x1b[K\x1b[?7l${name} ${bar} ${facts.join(" · ")}\x1b[?7h`);
  }
}
