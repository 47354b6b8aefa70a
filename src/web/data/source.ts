import type { CaseResult, ResultSummary } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Exploration } from "../../explore/exploration.ts";

// The viewer reads these from folders, and the dashboard from the database.

export type AnyIterable<Item> = Iterable<Item> | AsyncIterable<Item>;

/** A source returns the same object for as long as the run is unchanged, so that pages can cache what they derive from it. */
export interface OpenRun {
  record: RunRecord;
  /** The id, candidate and status of every result, in batches. This is much cheaper than reading the results. */
  summaries(): AnyIterable<Iterable<ResultSummary>>;
  results(): AnyIterable<CaseResult>;
  /** The results of every candidate and trial of these cases. */
  resultsOf(caseIds: string[]): AnyIterable<CaseResult>;
}

export interface RunSource {
  /** The suite with the newest run comes first. */
  suites(): Promise<string[]>;
  /** Newest first. */
  runs(suite: string, offset: number, limit: number): Promise<RunRecord[]>;
  open(id: string): Promise<OpenRun | undefined>;
}

/** Each exploration in a list is read by itself, so that a damaged one spoils only its own row. */
export interface ListedExploration {
  id: string;
  read(): Exploration;
}

export interface ExplorationSource {
  /** Newest first, starting with the newest that is older than the one with the id `before`. */
  list(before: string | undefined, limit: number): Promise<ListedExploration[]>;
  find(id: string): Promise<Exploration | undefined>;
}
