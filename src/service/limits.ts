import { ProofmarkError } from "../core/errors.ts";
import { MAX_SOCKETS } from "../gateway/http/limiter.ts";
import type { Lane } from "../storage/sql/queue/queue.ts";

const MB = 1 << 20;

/** docs/api.md states these. */
export const LIMITS = {
  bodyBytes: MB,
  uploadBytes: 32 * MB,
  yamlDefinitionBytes: 4 * MB,
  files: 1000,
  rows: 100_000,
  /** The length of each list: candidates, evaluators, metrics, and a row's own evaluators. */
  entries: 200,
  /** Cases times candidates times trials. */
  results: 500_000,
  page: 1000,
  /** A page of cases ends early once it is this long. */
  pageCharacters: 8 * MB,
};

/** In one process. Somebody waits for each gate, so there is room for so many that they seldom queue. */
export const JOBS_AT_ONCE: Record<Lane, number> = { gate: 64, background: 4 };

/** Background runs together leave a quarter of the process's requests in flight to gates. */
export const BACKGROUND_CONCURRENCY = Math.ceil((0.75 * MAX_SOCKETS) / JOBS_AT_ONCE.background);

/** For production traffic. docs/drift.md states these. */
export const INTAKE_LIMITS = {
  /** Of one request, both as it is sent and when it is decompressed. */
  bodyBytes: 16 * MB,
  rows: 10_000,
  /** Of all the requests that one process is taking in at once. */
  bytesInMemory: 64 * MB,
  /** A monitor with this many unscored samples, or with a trace that is this overdue, takes no more traffic. */
  unscoredSamples: 100_000,
  overdueTraceMs: 300_000,
  spansPerTrace: 2000,
  traceBytes: 8 * MB,
};

export function requireAtMost(what: string, amount: number, limit: number, hint?: string): void {
  if (amount <= limit) return;
  throw new ProofmarkError("too_large", `The limit on ${what} is ${limit.toLocaleString("en")}`, { hint });
}
