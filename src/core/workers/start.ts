import type { Scope } from "../config/scope.ts";
import type { ErrorCode } from "../error-codes/index.ts";
import { type Location, ProofmarkError } from "../errors.ts";
import { getOrCreate } from "../util/collections.ts";
import { suggest } from "../util/suggest.ts";
import type { WorkerPool } from "./pool.ts";

export interface Expectation {
  /** The program or file, as messages name it. */
  label: string;
  /** The function that it must have. */
  export?: string;
  /** The code of the error for a worker that says it cannot serve. */
  code: ErrorCode;
  /** Follows the reason why it does not load. */
  hint?: string;
  at?: Location;
  signal?: AbortSignal;
}

/** Starts a pool's first worker while a run is planned, and throws unless it can serve. */
export async function requireReady(pool: WorkerPool, expected: Expectation): Promise<void> {
  const { label, export: name, code, hint = "", at, signal } = expected;
  const { ready, error, exports } = await pool.start(signal);
  if (!ready) throw new ProofmarkError(code, `${label} does not load: ${error}`, { at, hint });
  if (name === undefined || !exports || exports.includes(name)) return;
  const advice = exports.length > 0 ? `Name one with export. ${suggest(name, exports)}` : "Define it.";
  throw new ProofmarkError(code, `${label} has no function "${name}"`, { at, hint: advice });
}

/** The pool that all with this `key` share in one run, and that the run closes at its end. */
export function sharedPool({ workers }: Scope, key: unknown[], create: () => WorkerPool): WorkerPool {
  return workers ? (getOrCreate(workers, JSON.stringify(key), create) as WorkerPool) : create();
}

/** Leaves the wait for a start-up to the plan, if there is one, so that all of a run's workers start side by side. */
export async function waitLater({ startUps }: Scope, startUp: Promise<void>): Promise<void> {
  if (!startUps) return startUp;
  // The plan may fail for another reason before it waits.
  startUp.catch(() => {});
  startUps.push(startUp);
}
