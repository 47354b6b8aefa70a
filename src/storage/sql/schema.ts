import type { Kysely } from "kysely";
import type { Classification } from "../../core/model/run.ts";

/**
 * Only what both databases treat alike: times are epoch milliseconds, structures are JSON text, and there are no
 * booleans or foreign keys.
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
  /** `facts` is null until the batch is done. */
  batches: { run_id: string; number: number; facts: string | null };
  results: { run_id: string; position: number; case_key: string; candidate: string; status: string; body: string };
  /** The queue on SQLite, and in a backup. */
  jobs: { id: string; lane: string; kind: string; key: string; data: string; attempts: number; due_at: number };
}

/** A connection pool or a transaction. */
export type Db = Kysely<Tables>;
