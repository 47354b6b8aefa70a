import { setTimeout as sleep } from "node:timers/promises";
import { type CaseResult, keyOf, type ResultKey } from "../../core/model/result.ts";
import type { Journal } from "../../engine/index.ts";
import { isDatabaseOutage } from "./drivers/outage.ts";
import type { Db } from "./schema.ts";
import { type ResultRow, restoredResultsOf, saveResults, toRow } from "./tables/results.ts";

const ROWS_PER_WRITE = 500;
const BYTES_PER_WRITE = 2 << 20;

/** A write is retried this often, so that answers which were paid for survive a restart of the database. */
const WRITE_TRIES = 30;
const WRITE_PAUSE_MS = 500;

/** The journal of one batch: the results from position `first` on, in the order of `keys`. */
export class DatabaseJournal implements Journal {
  private readonly positions: Map<string, number>;
  private readonly appended = new Set<number>();
  /** The positions whose result this journal wrote and then read back. */
  private readonly readBack = new Set<number>();
  private readonly pending: ResultRow[] = [];
  private pendingBytes = 0;
  private written: Promise<void> = Promise.resolve();

  constructor(
    private readonly db: Db,
    private readonly runId: string,
    private readonly first: number,
    keys: ResultKey[],
  ) {
    this.positions = new Map(keys.map((key, index) => [keyOf(key), first + index]));
  }

  append(result: CaseResult, wasPaidFor: boolean): Promise<void> | undefined {
    const row = toRow(this.runId, this.positions.get(keyOf(result)) as number, result);
    if (this.readBack.has(row.position)) return this.revise(row);
    this.appended.add(row.position);
    this.pending.push(row);
    this.pendingBytes += row.body.length;
    return wasPaidFor || this.pending.length >= ROWS_PER_WRITE || this.pendingBytes >= BYTES_PER_WRITE
      ? this.flush()
      : undefined;
  }

  results(): AsyncIterable<CaseResult> {
    return restoredResultsOf(this.db, this.runId, { after: this.first - 1, before: this.first + this.positions.size });
  }

  async find(key: ResultKey): Promise<CaseResult | undefined> {
    const position = this.positions.get(keyOf(key));
    if (position === undefined) return undefined;
    if (this.appended.has(position)) this.readBack.add(position);
    await this.flush();
    const [found] = await Array.fromAsync(
      restoredResultsOf(this.db, this.runId, { after: position - 1, before: position + 1 }),
    );
    return found;
  }

  /** Writes the pending results. Those that arrive during a write are all saved by the next one. */
  flush(): Promise<void> {
    this.written = this.written.then(() => {
      const rows = this.takePending();
      return rows.length > 0 ? this.write(rows) : undefined;
    });
    return this.written;
  }

  /** Waits for the writes under way, and hands over the results that are left, for the caller to save. */
  async takeUnsaved(): Promise<ResultRow[]> {
    await this.written;
    return this.takePending();
  }

  private takePending(): ResultRow[] {
    this.pendingBytes = 0;
    return this.pending.splice(0);
  }

  /** Replaces a result that this journal wrote and then read back, as when a check fails after its case was scored. */
  private revise(row: ResultRow): Promise<void> {
    this.written = this.flush().then(() => this.write([row], true));
    return this.written;
  }

  private async write(rows: ResultRow[], revise = false): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        return await saveResults(this.db, this.runId, rows, revise);
      } catch (error) {
        if (!isDatabaseOutage(error) || tries === WRITE_TRIES) throw error;
        await sleep(WRITE_PAUSE_MS);
      }
    }
  }
}
