import type { CaseResult } from "../core/model/result.ts";
import { formatCount, formatDuration } from "./format.ts";
import { sanitizeLine } from "./sanitize.ts";
import { paint } from "./terminal.ts";

const BAR_CELLS = 24;
const REDRAW_MS = 100;
const LOG_EVERY_MS = 10_000;

const ERASE_LINE = "\r\x1b[K";
const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";

/**
 * A line on standard error that is redrawn on a terminal, and logged every ten seconds elsewhere.
 * Work that ends before the first tick shows nothing.
 */
export class ProgressLine implements Disposable {
  private readonly interactive = process.stderr.isTTY === true && !process.env.CI;
  private readonly timer = setInterval(() => this.draw(), this.interactive ? REDRAW_MS : LOG_EVERY_MS);
  private drawn = false;

  /** `describe` gives the current text, already safe to print. While it gives "", nothing is shown. */
  constructor(private readonly describe: (interactive: boolean) => string) {}

  stop(): void {
    clearInterval(this.timer);
    if (this.interactive && this.drawn) process.stderr.write(ERASE_LINE);
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  private draw(): void {
    const text = this.describe(this.interactive);
    if (text === "") return;
    this.drawn = true;
    // With wrapping off, a line too long for the window is cut instead of piling up.
    process.stderr.write(this.interactive ? `${ERASE_LINE}${WRAP_OFF}${text}${WRAP_ON}` : `${text}\n`);
  }
}

/** The progress of a run: its counts, the time left and, on a terminal, a bar. */
export class Progress {
  private readonly counts = { passed: 0, failed: 0, errored: 0 };
  private resumed = 0;
  private readonly started = performance.now();
  private readonly line = new ProgressLine((interactive) => this.describe(interactive));

  constructor(
    private readonly suite: string,
    private readonly total: number,
  ) {}

  /** A `resumed` result comes from an earlier attempt, so it says nothing about the time left. */
  add({ status }: Pick<CaseResult, "status">, resumed = false): void {
    this.counts[status]++;
    if (resumed) this.resumed++;
  }

  stop(): void {
    this.line.stop();
  }

  private describe(interactive: boolean): string {
    const { passed, failed, errored } = this.counts;
    const done = passed + failed + errored;
    const msLeft = ((performance.now() - this.started) / (done - this.resumed)) * (this.total - done);
    const facts = [
      `${formatCount(done)}/${formatCount(this.total)}`,
      `${passed} passed`,
      failed > 0 && `${failed} failed`,
      errored > 0 && `${errored} errored`,
      done > this.resumed && `${formatDuration(Math.max(1000, msLeft))} left`,
    ].filter(Boolean);
    const name = sanitizeLine(this.suite, 24);
    if (!interactive) return `${name}: ${facts.join(", ")}`;
    const filled = Math.floor((BAR_CELLS * done) / this.total);
    const bar = paint.cyan("█".repeat(filled)) + paint.dim("░".repeat(BAR_CELLS - filled));
    return `${name} ${bar} ${facts.join(" · ")}`;
  }
}
