import type { Scope } from "../core/config/scope.ts";
import type { Case } from "../core/model/case.ts";
import type { Call } from "../core/model/spend.ts";
import type { ToolDefinition, Transcript } from "../core/model/transcript.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { LiveSpec } from "./spec.ts";

/** One variant of the subject. */
export interface Candidate {
  name: string;
  model?: string;
  ref?: string;
  version?: string;
  params?: Record<string, unknown>;
  /** Stands in for the Evaluation's subject, as a draft does. */
  subject?: LiveSpec;
}

export interface SubjectSetup extends Scope {
  gateway: Gateway;
  /** Plays a simulated user that names no model of its own. */
  judgeModel?: string;
  /** The evaluation's own files, as messages name them. They hold the answers, so a subject must not read them. */
  answerFiles?: (string | undefined)[];
}

export interface Attempt {
  trial: number;
  /** For the subject's own calls; its signal ends the attempt. */
  call: Call;
  /** For a simulated user's calls, whose cost is not the subject's. */
  simulator: Call;
}

/** A live subject, set up for one candidate. */
export interface Subject {
  model?: string;
  /** Changes whenever the prompt, skill, command or URL does. */
  hash: string;
  /** True when its calls go through the gateway, which then meters them; otherwise the engine prices its usage. */
  metered: boolean;
  /** Throws for a case that cannot run, such as one that lacks a template variable. Calls nothing. */
  check(testCase: Case): void;
  /** The calls that a case takes at least, and the text that they send, for estimates. */
  preview(testCase: Case): { calls: number; text: string };
  /** Throws a ProofmarkError when there is no transcript. */
  run(testCase: Case, attempt: Attempt): Promise<Transcript>;
  /** What the model is told and offered, where that is known. */
  describe?(): { instructions?: string; tools?: ToolDefinition[] };
}

/** A message of the conversation as the user sees it. */
export interface Utterance {
  role: "user" | "assistant";
  content: string;
}

/** Answers the last of `messages`. Its transcript covers that turn alone. */
export type Session = (messages: Utterance[]) => Promise<Transcript>;

/** What each kind implements: a subject that takes one turn at a time. */
export interface Responder extends Pick<Subject, "model" | "metered" | "describe"> {
  /** What the subject's hash covers beside its spec, such as the content of its files. */
  content?: unknown;
  /** Its template makes the whole question from a row's vars, so a row needs no input. */
  asksFromVars?: boolean;
  /** The text that the first turn sends. Throws for a case that cannot run. */
  opening(testCase: Case): string;
  /** A fresh session, for one case and trial. */
  open(testCase: Case, attempt: Attempt): Session;
}
