import type { Scope } from "../core/config/scope.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { CheckSpec } from "../evaluators/entry.ts";
import type { MetricSpec } from "../metrics/entry.ts";
import type { SubjectSpec } from "../subjects/index.ts";
import type { Candidate } from "../subjects/subject.ts";

/** A Definition or a `defineEval` call, validated and ready to run. */
export interface Evaluation {
  name: string;
  /** Where it was written, as messages show it. */
  file?: string;
  scope: Scope;
  subject: SubjectSpec;
  /** Empty when the subject is its own only candidate, or when recorded rows name theirs. */
  candidates: Candidate[];
  baseline?: string;
  judgeModel?: string;
  trials: number;
  concurrency?: number;
  dataset: Dataset;
  evaluators: CheckSpec[];
  /** Starts with `overall_score` and `pass_rate`, gated or not. */
  metrics: MetricSpec[];
  authoredBy?: string;
  /** Of everything that the author wrote in it. */
  hash: string;
}

/** The candidates of a live subject: those that are listed, else the subject as it stands. */
export function liveCandidates({ candidates }: Pick<Evaluation, "candidates">): Candidate[] {
  return candidates.length > 0 ? candidates : [{ name: "default" }];
}
