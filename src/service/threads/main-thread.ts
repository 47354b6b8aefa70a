import type { StoredError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { positionsIn, SampleSource } from "../../storage/sql/tables/samples.ts";
import type { ServiceRun } from "../runs/request.ts";
import type { RunStatement } from "./database.ts";

/** How a planned run is divided, and the record that it has until it is decided. */
export interface RunLayout {
  initialRecord: RunRecord;
  total: number;
  batchSize: number;
  batchCount: number;
}

/** What a thread asks of the main thread: single statements, and the few steps that need a transaction or a signal. */
export interface MainThread {
  runStatement: RunStatement;
  /** Marks a queued run as running and queues its other batches. Returns the run as it is stored then. */
  startRun(run: ServiceRun, layout: RunLayout): Promise<ServiceRun>;
  stopRun(id: string, reason: StoredError): Promise<void>;
  /** The positions of the samples in a window of traffic, including those that are being written just now. */
  findSamples(feed: SampleSource, window: Parameters<typeof positionsIn>[2]): Promise<number[]>;
}
