import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";

export type Stream<Item> = Iterable<Item> | AsyncIterable<Item>;

/** What it takes to put a run's cases in order. */
export type Outcome = Pick<CaseResult, "id" | "candidate" | "status">;

/** A stored run. A source hands out the same object for as long as the run is unchanged, so lists can be reused. */
export interface RunData {
  record: RunRecord;
  /** Of every result, without the cost of reading transcripts. */
  outcomes(): Stream<Outcome>;
  results(): Stream<CaseResult>;
  /** Every candidate and trial of one case. */
  resultsOf(caseId: string): Stream<CaseResult>;
}

/** Where the served views find runs: in folders, or in the database. */
export interface RunSource {
  /** The suite with the newest run comes first. */
  suites(): Promise<string[]>;
  /** Newest first. */
  runs(suite: string, offset: number, limit: number): Promise<RunRecord[]>;
  open(id: string): Promise<RunData | undefined>;
}
