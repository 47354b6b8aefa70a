import type { Remedy } from "../remedy.ts";

/** What to do about an error. */
export interface Advice {
  /** A sentence that ends the message. It names no flag or command, unless only the CLI can raise the error. */
  hint?: string;
  /** A way out that each front end puts in its own words, after the message. */
  remedy?: Remedy;
}

/** What an error code stands for: one row of docs/errors.md. Its advice applies unless the thrower gives its own. */
export interface ErrorKind extends Advice {
  classification: "config_error" | "harness_error";
  /** Every other case would meet the same error, so the run stops at the first. */
  stopsRun?: true;
  meaning: string;
}

/** An error that no retry can mend. */
export function configError(meaning: string, hint: string, remedy?: Remedy): ErrorKind {
  return { classification: "config_error", meaning, hint, remedy };
}

/** An error that may be gone at the next attempt. */
export function harnessError(meaning: string, hint: string, remedy?: Remedy): ErrorKind {
  return { classification: "harness_error", meaning, hint, remedy };
}

export function stopsRun(kind: ErrorKind): ErrorKind {
  return { ...kind, stopsRun: true };
}
