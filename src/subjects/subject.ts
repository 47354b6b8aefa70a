import type { Scope } from "../core/config/scope.ts";
import type { Case, GivenMessage } from "../core/model/case.ts";
import type { CallContext } from "../core/model/spend.ts";
import type { ToolDefinition, Transcript } from "../core/model/transcript.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { LiveSpec } from "./spec.ts";

/** One variant of the subject. A run calls and scores each candidate on every case. */
export interface Candidate {
  name: string;
  model?: string;
  ref?: string;
  version?: string;
  params?: Record<string, unknown>;
  /** Used in place of the evaluation's subject, for example to try a draft of a prompt. */
  subject?: LiveSpec;
}

/** What a subject needs from its evaluation. */
export interface SubjectSetup extends Scope {
  gateway: Gateway;
  /** The model that plays a simulated user who names no model. */
  judgeModel?: string;
  /** The evaluation's own files, as messages name them. They hold the answers, so a subject must not read them. */
  hiddenFiles?: (string | undefined)[];
  /** Ends the set-up, which may be waiting for an MCP server. */
  signal?: AbortSignal;
}

/** What a subject is given for one trial of one case, besides the case. */
export interface Attempt {
  trial: number;
  /** Meters the subject's own calls. Its signal ends the attempt. */
  call: CallContext;
  /** Meters a simulated user's calls, whose cost is not the subject's. */
  simulator: CallContext;
}

/** A live subject, set up for one candidate. */
export interface Subject {
  model?: string;
  /** Changes whenever the prompt, skill, command or URL does. */
  hash: string;
  /**
   * True if its calls go through the gateway, which records their cost. Otherwise the engine prices the usage that it
   * reports.
   */
  metered: boolean;
  /** Throws for a case that cannot run, such as one that lacks a template variable. Calls nothing. */
  validateCase(testCase: Case): void;
  /** The least number of calls that a case takes, and the text that they send, for estimating a run's cost. */
  preview(testCase: Case): { calls: number; text: string };
  /** Runs one case to its end. Throws a `ProofmarkError` if there is no transcript. */
  run(testCase: Case, attempt: Attempt): Promise<Transcript>;
  /** What the model is told and offered, where that is known. */
  describe?(): { instructions?: string; tools?: ToolDefinition[] };
}

/** A message of the conversation as the user sees it. */
export interface ConversationMessage {
  role: "user" | "assistant";
  content: string;
}

/**
 * One conversation with a subject. Each call answers the end of `messages`, and its transcript covers that turn alone.
 */
export interface SubjectSession {
  (messages: GivenMessage[]): Promise<Transcript>;
  /** Is called when the conversation has ended, however it did. */
  close?(): Promise<unknown>;
}

/** What each kind of subject implements: answering one turn at a time. `liveSubject` makes a `Subject` of it. */
export interface Responder extends Pick<Subject, "model" | "metered" | "describe"> {
  /** What the subject's hash covers beside its spec, such as the content of its files. */
  content?: unknown;
  /** True if its template builds the whole question from a row's vars. */
  allowsRowsWithoutInput?: boolean;
  /** The text that the first turn sends. Throws for a case that cannot run. */
  firstTurnText(testCase: Case): string;
  /** Starts a conversation for one case and trial. */
  open(testCase: Case, attempt: Attempt): SubjectSession;
}
