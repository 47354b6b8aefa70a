import { asWritten } from "../core/model/declaration.ts";
import type { Passage } from "../core/model/transcript.ts";
import type { ContentPart } from "../gateway/gateway.ts";
import type { AgentReply, CheckedReply } from "./reply-types.ts";

/** What an agent is told, beside the case's input. */
export interface AgentContext<Vars = Record<string, unknown>> {
  /** The candidate's model. It is `""` when the evaluation names none. */
  model: string;
  /** The case's `vars`. */
  vars: Vars;
  /**
   * The conversation so far, ending with the user's message. If the row gives a conversation, this also holds its system
   * and tool messages, in chat-completions form.
   */
  messages: { role: "user" | "assistant"; content: string }[];
  /** An id that is the same in every turn of a conversation, and new for each case and trial. */
  session: string;
  /** The case's `context`. */
  context?: Passage[];
  /** The case's images and PDFs, as chat-completions content parts. */
  files?: ContentPart[];
  /** The tools that the row offers. */
  tools?: object[];
  /** The candidate's or the agent's `params`. */
  params?: Record<string, unknown>;
  /** Aborted at the timeout, and when the run stops. */
  signal: AbortSignal;
}

/** An agent that runs in this process. It is called once for each reply. */
export type AgentFunction<Input = string, Vars = Record<string, unknown>, Reply = AgentReply> = (
  input: Input,
  context: AgentContext<Vars>,
) => Reply | Promise<Reply>;

/** An agent function that does not compile if its reply has a misspelt key. `Reply` may be a promise. */
export type CheckedAgent<Input, Vars, Reply> = (
  input: Input,
  context: AgentContext<Vars>,
) => Reply & NoInfer<CheckedReply<Awaited<Reply>>>;

/** The options that every kind of agent takes. */
export interface AgentOptions {
  /** The model, unless a candidate names another. */
  model?: string;
  /** Passed to the agent, unless a candidate has its own. */
  params?: Record<string, unknown>;
  /** The time allowed for one reply: `"30s"`, or milliseconds. Five minutes by default. */
  timeout?: number | string;
}

/** The options of {@link subprocess}. */
export interface SubprocessOptions extends AgentOptions {
  /** The program and its arguments. No shell is involved. */
  cmd: readonly string[];
  /** The environment variable that holds the model: `AGENT_MODEL` by default. */
  modelEnv?: string;
  /** The message on standard input (the default) or as the last argument, or the whole request as JSON. */
  input?: "stdin" | "argv" | "json";
  /** The program is a worker: it starts once, and answers many requests as JSON lines. */
  persistent?: boolean;
  /** Where the program starts. By default, that is the eval file's folder. */
  cwd?: string;
  /** Further environment variables. */
  env?: Record<string, string>;
}

/** The options of {@link http}. */
export interface HttpOptions extends AgentOptions {
  url: string;
  headers?: Record<string, string>;
}

/** An agent as data: what `subject: { kind: agent, ... }` holds in a Definition. */
export interface AgentEntry {
  kind: "agent";
}

/** What {@link inProcess} returns. */
export interface InProcessEntry<Input, Vars, Reply> extends AgentEntry {
  /**
   * This cannot be called. It makes TypeScript infer the agent's types after those of the cases. It is generic for the
   * sake of `ReplyFirstForm`, in the types of `defineEval`.
   */
  <_Unused>(this: never, input: Input, context: AgentContext<Vars>): Reply;
}

/**
 * An agent that is a function in this process. Without options, the function alone will do.
 *
 * @example
 * agent: inProcess((input, { model, signal }) => answer(input, { model, signal }), { timeout: "30s" })
 */
export function inProcess<Input = string, Vars = Record<string, unknown>, Reply = string>(
  run: CheckedAgent<Input, Vars, Reply>,
  options: AgentOptions = {},
): InProcessEntry<Input, Vars, Reply> {
  return agentEntry({ ...options, run }) as InProcessEntry<Input, Vars, Reply>;
}

/**
 * An agent in any language, started for each reply. The last line that it prints is its wire transcript.
 *
 * @example
 * agent: subprocess({ cmd: ["python3", "agent.py"] })
 */
export function subprocess(options: SubprocessOptions): AgentEntry {
  return agentEntry(options);
}

/**
 * An agent behind a URL. It is sent `{ input, model, vars }` in a POST, and answers with a wire transcript.
 *
 * @example
 * agent: http({ url: "http://localhost:8080/agent" })
 */
export function http(options: HttpOptions): AgentEntry {
  return agentEntry(options);
}

function agentEntry(options: object): AgentEntry {
  return { ...asWritten(options), kind: "agent" };
}
