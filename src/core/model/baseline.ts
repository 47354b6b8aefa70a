import type { BaselineFile, CaseScores } from "./schemas/baseline.ts";

export type { CaseScores };

/** One candidate's scores by case id, as one side of a comparison. */
export interface CandidateScores {
  candidate: string;
  cases: ReadonlyMap<string, CaseScores>;
  /** The cases with an errored trial, which have no scores. */
  errored?: ReadonlySet<string>;
}

/** An accepted run, reduced to what later runs are compared with. It holds no input and no output. */
export interface Baseline extends Pick<BaselineFile, "suite" | "run" | "provenance"> {
  candidates: CandidateScores[];
}
