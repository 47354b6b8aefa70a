import type { Comparison, EarlyStopRecord, Stability } from "./comparison.ts";
import type { Score } from "./score.ts";
import type { Spend } from "./spend.ts";

/** In order of precedence. */
const CLASSIFICATIONS = ["regression", "config_error", "harness_error", "inconclusive", "pass"] as const;
export type Classification = (typeof CLASSIFICATIONS)[number];

export const EXIT_CODES: Record<Classification, number> = {
  pass: 0,
  regression: 1,
  config_error: 2,
  harness_error: 3,
  inconclusive: 4,
};

/** The classification of several candidates or suites together. Nothing checked is never a pass. */
export function worstOf(classifications: Classification[]): Classification {
  return CLASSIFICATIONS.find((each) => classifications.includes(each)) ?? "config_error";
}

export const SOVEREIGNTY_TIERS = ["strict", "eu_hosted", "global", "unknown"] as const;
export type Sovereignty = (typeof SOVEREIGNTY_TIERS)[number];

export interface Reason {
  code: string;
  candidate?: string;
  message: string;
}

/** A bound on the candidate's Score of the same name. */
export interface GateRecord {
  name: string;
  min?: number;
  max?: number;
  /** `set_aside`: errors or missing data kept it from being decided. */
  outcome: "met" | "missed" | "set_aside";
}

export interface CandidateRecord {
  name: string;
  model: string | null;
  classification: Classification;
  /** Lines of `cases.jsonl`. */
  cases: { total: number; passed: number; failed: number; errored: number };
  /** `overall_score`, `pass_rate`, each evaluator's mean under its name, each metric. */
  scores: Score[];
  gates: GateRecord[];
  /** The comparison table's figures; `null` is unknown. `judge` is out of 10. */
  summary: { sovereignty: Sovereignty; judge: number | null; latencyP50Ms: number | null; eurPerCase: number | null };
  spend: { subject: Spend; judge: Spend; simulator: Spend };
  tags: { tag: string; cases: number; overallScore: number | null; passRate: number | null }[];
  /** Against the baseline, when there is one and this is not it. */
  comparison?: Comparison;
  /** When cases have several trials. */
  stability?: Stability;
}

/** The flags that left cases or candidates out of a run. */
export interface Narrowing {
  candidates?: string[];
  cases?: string[];
  tags?: string[];
  /** The latest of the runs whose passed cases were left out. */
  failed?: string;
}

/** What a caller may change about an Evaluation. These decide the results, so a resumed run keeps them. */
export interface Overrides {
  trials?: number;
  judgeModel?: string;
  subjectVersion?: string;
  recorded?: boolean;
}

/** The whole of a suite, as a narrowed run saw it. */
export interface Extent {
  /** By candidate: how many results a run of the whole suite has. */
  results: Record<string, number>;
  /** The ids of the cases that the run left out; of a large suite, only some. */
  leftOut: string[];
}

/** The files around a suite. Paths are from the top of the repository, and each file has the hash of its content. */
export interface Workspace {
  commit?: string;
  /** The tracked files that differ from the commit. */
  modified: Record<string, string>;
  /** The source and prompt files that no commit accounts for. */
  untracked: Record<string, string>;
  /** The files and folders that the command or its subjects wrote. */
  outputs: string[];
}

/** By judge, as the suite names it: the models that answered, and the judged checks of the cases that asked it. */
export type JudgedBy = Record<string, { models: string[]; checks: string[] }>;

export interface Provenance {
  proofmark: string;
  /** The version of Bun, if that ran it. */
  bun?: string;
  /** The version of Node.js, if that ran it. */
  node?: string;
  /** Of the Definition as written, so the shards of one suite share it. */
  evaluationHash?: string;
  definitionHash?: string;
  datasetHash?: string;
  /** By evaluator name: a hash of its kind, parameters, rubric and judge. */
  evaluatorHashes?: Record<string, string>;
  judgeModel?: string;
  judgedBy?: JudgedBy;
  rubricVersion?: string;
  subjectVersion?: string;
  authoredBy?: string;
  /** The commit that the subject was called at. */
  gitCommit?: string;
  workspace?: Workspace;
  /** Of where calls go, and of the models' `params` in proofmark.yaml. */
  addressesHash?: string;
  paramsHash?: string;
  /** By live candidate: a hash of its prompt, command or URL. */
  subjectHashes?: Record<string, string>;
  /** By field of the subject, such as `env.MODE`: a short hash of what the environment filled in, without secrets. */
  subjectSettings?: Record<string, string>;
  overrides?: Overrides;
  baselineRef?: string;
  /** Of a narrowed run. */
  extent?: Extent;
  /** The runs that a bare `--failed` went by. */
  failedIn?: string[];
  /** The run whose transcripts were scored again, and when its subject gave them. */
  rescored?: string;
  answeredAt?: string;
  /** Shared by the runs of one command. */
  batch?: string;
  /** The gateway adds the prices used and the judges that ran without a temperature. */
  [fact: string]: unknown;
}

/** The content of `run.json`. */
export interface RunRecord {
  format: 1;
  id: string;
  suite: string;
  verdict: "pass" | "fail";
  classification: Classification;
  reasons: Reason[];
  candidates: CandidateRecord[];
  /** The candidate that the others are compared with. */
  baseline?: string;
  /** The candidate whose overall score leads every other's by more than noise. Only with a `baseline`. */
  winner?: string;
  earlyStop?: EarlyStopRecord;
  /** Sentences on how the run went, none of which changes the verdict. */
  notes: string[];
  narrowed?: Narrowing;
  /** The Definition or eval file, relative to where the run was started. */
  file?: string;
  startedAt: string;
  durationMs: number;
  provenance: Provenance;
}

export function isUnfinished(record: RunRecord): boolean {
  return record.reasons[0]?.code === "run_unfinished";
}
