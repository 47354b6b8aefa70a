import type { Db } from "../schema.ts";

/** Each lane has its own workers, so that background work never holds up a gate. */
export const LANES = ["gate", "background"] as const;
export type Lane = (typeof LANES)[number];

export interface QueueJob {
  lane: Lane;
  kind: string;
  /** What the job works on. A process takes one job of a key at a time, which leaves the rest to others. */
  key: string;
  data: unknown;
}

export interface ClaimedJob extends QueueJob {
  id: string;
  /** Counted from 1. */
  attempt: number;
}

/** A job is delivered at least once, so its handler must be safe to repeat. */
export interface Queue {
  /** The jobs exist if and only if `tx` commits. */
  add(tx: Db, jobs: QueueJob[]): Promise<void>;
  /** The oldest job that is due and has none of the `busy` keys. */
  claim(lane: Lane, busy: string[]): Promise<ClaimedJob | undefined>;
  /** Says that the job's worker is alive. */
  touch(job: ClaimedJob): Promise<void>;
  complete(job: ClaimedJob): Promise<void>;
  /** The job is delivered again after `RETRY_SECONDS`. */
  retry(job: ClaimedJob): Promise<void>;
}

export const RETRY_SECONDS = 1;

/** Where pg-boss keeps its tables. */
export const QUEUE_SCHEMA = "proofmark_queue";
