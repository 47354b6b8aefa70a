import type { Kysely } from "kysely";
import type { Alert } from "../../core/model/alert.ts";
import type { Classification } from "../../core/model/run.ts";

/**
 * The tables use only what both databases treat alike. Times are milliseconds since the epoch, structures are JSON
 * text, and there are no booleans or foreign keys.
 */
export interface Tables {
  migrations: { name: string };
  tokens: { name: string; hash: string; role: string; created_at: number; revoked_at: number | null };
  /** Sign-ins to the dashboard. */
  sessions: { hash: string; token_hash: string; expires_at: number };
  /** Definitions as uploaded, the files that they refer to, and baselines. */
  files: { evaluation: string; hash: string; content: Uint8Array };
  definitions: {
    name: string;
    version: number;
    hash: string;
    manifest: string;
    outline: string;
    created_at: number;
    created_by: string;
  };
  baselines: { evaluation: string; run_id: string; hash: string; created_at: number; created_by: string };
  runs: {
    id: string;
    evaluation: string;
    version: number;
    trigger: string;
    status: "queued" | "running" | "finished";
    classification: Classification | null;
    request: string;
    record: string;
    stop: string | null;
    total: number;
    batch_size: number;
    idempotency_key: string | null;
    deadline: number | null;
    created_at: number;
    created_by: string;
  };
  /**
   * A run is cut into batches, each of them one job. `facts` is what it adds to the provenance, and null until it is
   * done.
   */
  batches: { run_id: string; number: number; facts: string | null };
  /**
   * `body` is a line of `cases.jsonl`. `case_key` and `candidate` are short hashes of the case's id and the candidate's
   * name.
   */
  results: { run_id: string; position: number; case_key: string; candidate: string; status: string; body: string };
  /** The queue of a SQLite database or a backup. On PostgreSQL, pg-boss keeps the queue in tables of its own. */
  jobs: { id: string; lane: string; kind: string; key: string; data: string; attempts: number; due_at: number };
  /**
   * What each monitor has been sent: `received` is the position of its latest sample, and `heard_at` is when traffic
   * last came.
   */
  intakes: { evaluation: string; received: number; heard_at: number };
  /** A monitor's sampled and masked traffic, numbered in the order in which it was committed. */
  samples: {
    evaluation: string;
    position: number;
    source: string;
    key: string | null;
    time: number;
    received_at: number;
    body: string;
  };
  /**
   * The spans of each trace so far. At `due_at` they become the sample at `position`, and `due_at` is null until a late
   * span arrives.
   */
  traces: {
    evaluation: string;
    id: string;
    due_at: number | null;
    position: number | null;
    received_at: number;
    spans: string;
  };
  /** `scored` is the position of the last sample that `state` has counted. */
  monitors: { evaluation: string; scored: number; state: string };
  /** Lets one process at a time do a named piece of work. */
  leases: { name: string; holder: string; until: number };
  /** The scores of samples that were scored together, up to the monitor's sample number `last_sample`. */
  observations: {
    evaluation: string;
    last_sample: number;
    earliest: number;
    latest: number;
    created_at: number;
    body: string;
  };
  /** Ids sort by time. The examples hold users' text, so they are kept apart and deleted sooner than the alert. */
  alerts: {
    id: string;
    evaluation: string;
    kind: Alert["kind"];
    status: Alert["status"];
    created_at: number;
    acknowledged_at: number | null;
    acknowledged_by: string | null;
    body: string;
    examples: string | null;
  };
  /** Webhook calls that have yet to be made. Ids sort by time. */
  deliveries: { id: string; webhook: string; attempts: number; due_at: number; event: string };
  explorations: {
    id: string;
    name: string;
    status: string;
    /**
     * The number of the current attempt. Resuming or cancelling raises it, so a worker with an earlier number can write
     * no more.
     */
    sitting: number;
    created_at: number;
    created_by: string;
    /** The text of `exploration.json`. */
    record: string;
  };
}

/** A connection pool or a transaction. */
export type Db = Kysely<Tables>;
