import { ProofmarkError } from "../core/errors.ts";
import { MAX_SOCKETS } from "../gateway/http/limiter.ts";
import type { Lane } from "../storage/sql/queue/queue.ts";

const MB = 1 << 20;

/** docs/api.md states these. */
export const LIMITS = {
  bodyBytes: MB,
  uploadBytes: 32 * MB,
  yamlDefinitionBytes: 4 * MB,
  /** YAML datasets, and subjects and schemas in files: these are parsed on the event loop. */
  yamlFileCharacters: 200_000,
  files: 1000,
  rows: 100_000,
  /** Candidates, evaluators and metrics, each; and the evaluators of one row. */
  entries: 200,
  /** Cases times candidates times trials. */
  results: 500_000,
  page: 1000,
  /** A page of cases ends early once it is this long. */
  pageCharacters: 8 * MB,
};

/** Jobs at once in one process. A gate has someone waiting for it, so it all but never queues. */
export const SLOTS: Record<Lane, number> = { gate: 64, background: 4 };

/** Background runs together leave a quarter of the process's requests in flight to gates. */
export const BACKGROUND_CONCURRENCY = Math.ceil((0.75 * MAX_SOCKETS) / SLOTS.background);

export function requireAtMost(what: string, amount: number, limit: number, hint?: string): void {
  if (amount <= limit) return;
  throw new ProofmarkError("too_large", `The limit on ${what} is ${limit.toLocaleString("en")}`, { hint });
}
