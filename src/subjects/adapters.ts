import { asWritten } from "../core/model/declaration.ts";
import type { Passage } from "../core/model/transcript.ts";
import type { ContentPart } from "../gateway/gateway.ts";

/** What an agent is told, beside the user's message. */
export interface AgentContext {
  /** The candidate's model; `""` when the evaluation names none. */
  model: string;
  vars: Record<string, unknown>;
  /** The conversation so far, ending with the user's message. */
  messages: { role: "user" | "assistant"; content: string }[];
  /** The same in every turn of a conversation, and new for each case and trial. */
  session: string;
  context?: Passage[];
  /** The row's images and PDFs, as chat-completions content parts. */
  files?: ContentPart[];
  params?: Record<string, unknown>;
  /** Aborted at the timeout, and when the run stops. */
  signal: AbortSignal;
}

/** The final text, or a wire transcript in snake_case or camelCase. */
export type AgentReply = string | object;
export type AgentFunction = (input: string, context: AgentContext) => AgentReply | Promise<AgentReply>;

interface AgentOptions {
  /** The model, unless a candidate names another. */
  model?: string;
  /** For one reply: `"30s"`, or milliseconds. Five minutes by default. */
  timeout?: number | string;
}

export interface SubprocessOptions extends AgentOptions {
  /** The program and its arguments. No shell is involved. */
  cmd: readonly string[];
  /** The environment variable that holds the model: `AGENT_MODEL` by default. */
  modelEnv?: string;
  /** The message on standard input (the default) or as the last argument, or the whole request as JSON. */
  input?: "stdin" | "argv" | "json";
  cwd?: string;
  env?: Record<string, string>;
}

export interface HttpOptions extends AgentOptions {
  url: string;
  headers?: Record<string, string>;
}

/** What `subject: { kind: agent, ... }` holds in a Definition. */
export interface AgentEntry {
  kind: "agent";
}

/** An agent that is a function in this process. */
export function inProcess(run: AgentFunction, options: AgentOptions = {}): AgentEntry {
  return agentEntry({ ...options, run });
}

/** An agent in any language, started for each reply. The last line that it prints is its wire transcript. */
export function subprocess(options: SubprocessOptions): AgentEntry {
  return agentEntry(options);
}

/** An agent behind a URL: it is POSTed `{ input, model, vars }` and answers with a wire transcript. */
export function http(options: HttpOptions): AgentEntry {
  return agentEntry(options);
}

function agentEntry(options: object): AgentEntry {
  return { ...asWritten(options), kind: "agent" };
}
