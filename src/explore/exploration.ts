import type { StoredError } from "../core/errors.ts";
import type { Spend } from "../core/model/spend.ts";
import type { ToolDefinition, Transcript } from "../core/model/transcript.ts";

/** What the user asked for. It holds no subject's headers or commands, only where they are written. */
export interface ExploreRequest {
  intent: string;
  source: Source;
  documents: { name: string; text: string }[];
  subjectVersion?: string;
  candidate?: string;
  explorerModel?: string;
  judgeModel?: string;
  /** False spends every round on fresh cases. */
  probe: boolean;
  /** False for a subject that takes one message only. */
  conversations: boolean;
}

/** `from` is a Definition or eval file, or the name of a Definition that the service holds. */
export type Source = NamedSubject | { from: string };

export interface NamedSubject {
  /** `KIND:REF`. */
  subject: string;
  model?: string;
}

/** Each covers the whole exploration, resumptions included. */
export interface Caps {
  rounds: number;
  calls: number;
  /** Absent for the default, which passes over calls of unknown cost. */
  eur?: number;
  ms: number;
}

/** What the explorer can know of the subject. */
export interface Profile {
  instructions?: string;
  tools: ToolDefinition[];
  greeting: string;
}

/** One of the checks that `checks.ts` offers. A model only chooses among them. */
export interface Check {
  /** The check in words. */
  says: string;
  entry: { kind: string; not?: true; params?: Record<string, unknown> };
  /** It must hold whatever the user says, so it runs on every behaviour's cases. */
  invariant?: true;
  /** It says nothing about a case in which this tool is not called. */
  guards?: string;
  limit?: Figure;
}

/** A number in a text, and the word or sign that goes with it. */
export interface Figure {
  value: number;
  unit: string;
}

export interface Behaviour {
  /** Names its Scores, and tags its cases. */
  id: string;
  rule: string;
  check?: Check;
  /** The explorer has written cases that try to break it. */
  challenged?: true;
}

export type Style = "ordinary" | "boundary" | "conversation";
export type Variation = "wording" | "amounts" | "records" | "language" | "persistence";

/** One conversation that was put to the subject, with each check's view of it. */
export interface Outcome {
  transcript: Transcript | null;
  /** By behaviour id. Empty when it errored. */
  checks: Record<string, { passed: boolean; value: number; comment: string }>;
  error?: StoredError;
}

export interface Example {
  /** The user's messages. */
  turns: string[];
  outcome: Outcome;
}

export interface TestCase {
  id: string;
  /** The behaviour that it was written for. */
  behaviour: string;
  made: Style | Variation;
  /** The case that it varies. */
  parent?: string;
  /** Set once it has been translated. */
  language?: string;
  turns: string[];
  /** Absent until it has run. */
  outcome?: Outcome;
  /** The round in which it was varied. */
  probedIn?: number;
  /** For a passing case that was repeated: whether it passed each time. */
  steady?: boolean;
}

/** Failures of one behaviour that look alike. */
export interface Finding {
  behaviour: string;
  /** What its failures have in common: the circumstance, and the tools that were called. */
  likeness: string;
  /** The first is the one that was examined. */
  cases: string[];
  /** The shortest input known to fail. */
  example: Example;
  repeats?: { runs: number; failed: number };
  review?: Review;
}

/** The explorer's opinion of whether a test is fair. */
export interface Review {
  upheld: boolean;
  reasoning: string;
}

export type Role = "explorer" | "judge" | "subject";

/** The content of `exploration.json`: all that is needed to report, resume and promote. */
export interface Exploration {
  format: 1;
  id: string;
  /** The suite in the result line, and the name of a promoted Definition. */
  name: string;
  brief: ExploreRequest;
  caps: Caps;
  startedAt: string;
  durationMs: number;
  /** `running` is also what a killed process leaves. */
  status: "running" | "stopped" | "finished";
  stoppedBy?: StoredError;
  /** Settled at the first start, so that a resumption keeps them. */
  pinned?: { explorer: string; judge: string; subjectHash: string };
  profile?: Profile;
  /** What every row carries, for a subject whose template needs variables. */
  fixture?: Record<string, unknown>;
  behaviours: Behaviour[];
  /** The material's rules for which the plan had no room. */
  unplanned?: string[];
  cases: TestCase[];
  findings: Finding[];
  /** Rounds finished; the first writes cases, the others probe. */
  rounds: number;
  /** The steps that are done, which a resumption skips. */
  steps: string[];
  /** The steps that a bad reply cost. */
  lost: { step: string; error: StoredError }[];
  spend: Record<Role, Spend>;
  /** What counts against the caps: requests started, and the euros that are known. */
  used: { calls: number; eur: number };
}
