import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { FindResult } from "../plan/options.ts";

/** Where a run's results go: a folder, the database or memory. A later result replaces an earlier one. */
export interface Journal {
  /**
   * A result `wasPaidFor` if it took a call to the subject or a model. It must then be stored before the next call
   * starts, so that it is not paid for again if the process is killed.
   */
  append(result: CaseResult, wasPaidFor: boolean): void | Promise<void>;
  /** The latest result of each case, candidate and trial. */
  results(): Iterable<CaseResult> | AsyncIterable<CaseResult>;
  find: FindResult;
}

export function memoryJournal(): Journal & { results(): Iterable<CaseResult> } {
  const stored = new Map<string, CaseResult>();
  return {
    append: (result) => void stored.set(keyOf(result), result),
    results: () => stored.values(),
    find: (key) => stored.get(keyOf(key)),
  };
}
