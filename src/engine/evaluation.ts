import type { MonitorSettings } from "../core/config/monitor-schema.ts";
import type { Scope } from "../core/config/scope.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { CheckSpec } from "../evaluators/entry.ts";
import type { MetricSpec } from "../metrics/entry.ts";
import type { SubjectSpec } from "../subjects/index.ts";
import type { Candidate } from "../subjects/subject.ts";

/** A Definition or a `defineEval` call, validated. Nothing in it has been set up to call a model yet. */
export interface Evaluation {
  name: string;
  /** Where it was written, as messages show it. */
  file?: string;
  scope: Scope;
  subject: SubjectSpec;
  /** Empty when the subject is its own only candidate, or when recorded rows name theirs. */
  candidates: Candidate[];
  /** The name of the candidate that the others are compared with. */
  baseline?: string;
  judgeModel?: string;
  trials: number;
  concurrency?: number;
  dataset: Dataset;
  /** True for a `traffic` subject that names no dataset. Its `dataset` is empty, as only the service has its cases. */
  awaitsTraffic: boolean;
  /** The suite's checks, which a Definition lists under this key. */
  evaluators: CheckSpec[];
  /** Starts with `overall_score` and `pass_rate`, gated or not. */
  metrics: MetricSpec[];
  /** The Definition's own `metadata`. Its name can differ from `name`, since the service may store it under another. */
  metadata: { name: string; description?: string; labels?: Record<string, string> };
  authoredBy?: string;
  /** `spec.monitor` with its defaults filled in. `locate` finds its lines. */
  monitor?: MonitorSettings;
  /** A hash of everything that the author wrote and that can change a result, except for the dataset. */
  hash: string;
}

/** The candidates of a live subject: those that are listed, else the subject as it stands. */
export function liveCandidates({ candidates }: Pick<Evaluation, "candidates">): Candidate[] {
  return candidates.length > 0 ? candidates : [{ name: "default" }];
}
