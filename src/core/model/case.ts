import type { FileContent } from "../config/files.ts";
import { type Location, ProofmarkError } from "../errors.ts";
import { toJson } from "../util/long-integers.ts";
import { listSome } from "../util/text.ts";
import type { Passage, ToolDefinition, Transcript } from "./transcript.ts";

export interface Turn {
  input: string;
  expected?: unknown;
  /** As in a {@link Case}. */
  expectedValue?: unknown;
  /** Evaluator entries as written; the engine validates them. */
  evaluators?: unknown[];
}

export interface SimulatedUser {
  goal: string;
  persona?: string;
  maxTurns: number;
  /** The model that plays the user. The default is the judge model. */
  model?: string;
}

/** An image or PDF that goes to the subject and the judge. */
export interface Attachment {
  name: string;
  mediaType: string;
  content: FileContent;
  /** A hash of the content, which is part of the case's identity. */
  hash: string;
}

/** A message that a subject is given, in the form of chat completions. A row's `messages` are a list of them. */
export interface GivenMessage {
  role: "system" | "user" | "assistant" | "tool";
  /** Text, or content parts if the message has images or files. */
  content: string | Record<string, unknown>[];
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** One dataset row, in the form that the engine runs. */
export interface Case {
  id: string;
  /** The user's message; in a scripted conversation, the first; in a conversation so far, the last. */
  input: string;
  /** The conversation so far. Its last message from the user is `input`, which only tool calls and results follow. */
  messages?: GivenMessage[];
  /** The tools that the row offers beside its `messages`. */
  tools?: ToolDefinition[];
  /** The input as an eval file wrote it, if that is not text. `input` then holds its JSON. It is never hashed. */
  inputValue?: unknown;
  /**
   * The row has no message. Its recorded output can still be scored, and a template can build a message from its vars.
   */
  noInput?: true;
  /** Text, or a JSON value for checks on structure. */
  expected?: unknown;
  /** `expected` as an eval file wrote it, even if that is `null` or blank. It is never hashed. */
  expectedValue?: unknown;
  /** The list that `expected` spells, if it is the text of a table's cell. It is never hashed. */
  expectedList?: unknown[];
  context?: Passage[];
  /** The row's variables, for templates and checks: its `vars`, and each column that is not one of these fields. */
  vars: Record<string, unknown>;
  /** `vars` as an eval file wrote them, where a bigint is still one. It is never hashed. */
  varsValue?: Record<string, unknown>;
  tags: string[];
  /** The row's own evaluator entries as written; the engine validates them. */
  evaluators?: unknown[];
  mustPass?: boolean;
  turns?: Turn[];
  user?: SimulatedUser;
  files?: Attachment[];
  /** The row's `tool_results` as written; the tool loop validates them. */
  toolResults?: unknown;
  /** The row's recorded `output`, with the candidate and trial that it belongs to. */
  output?: Transcript;
  model?: string;
  trial?: number;
  /** The file and line of the row, for errors. */
  at?: Location;
}

/** `columns` are those that may be holding the input under another name. */
export function noInputError({ vars, output, at }: Case, columns = Object.keys(vars)): ProofmarkError {
  const hint =
    columns.length === 0
      ? "Fill in input."
      : `Its other columns are ${listSome(columns)}: name the right one, as in columns: { input: ${columns[0]} }.`;
  return new ProofmarkError("invalid_row", `The row has no input${output?.finalText ? "" : " and no output"}`, {
    at,
    hint,
  });
}

/** A message's text, without its images and files. */
export function textOf({ content }: GivenMessage): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}

/** A case's conversation so far as reports show it, with a line for each tool call. One message alone is only `input`. */
export function conversationAsText({
  messages = [],
}: Case): { role: GivenMessage["role"]; content: string }[] | undefined {
  if (messages.length < 2) return undefined;
  return messages.map((message) => {
    const calls = (message.tool_calls ?? []).map(({ function: call }) => `${call.name}(${call.arguments})`);
    return { role: message.role, content: [textOf(message), ...calls].filter(Boolean).join("\n") };
  });
}

/**
 * All that a case says to the subject at first, as text to hash. Stored ids depend on it: a list of plain messages
 * must give its own JSON, and `messages` that are also a variable are hashed with the variables.
 */
export function askedText({ input, messages, tools, vars }: Case): string {
  if (!messages || Object.keys(vars).some((name) => name.toLowerCase() === "messages")) return input;
  return toJson(tools ? { messages, tools } : messages);
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : (toJson(value) ?? "");
}
