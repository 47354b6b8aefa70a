export interface ToolCall {
  name: string;
  /** Parsed JSON; the raw string when the model wrote something that is not JSON. */
  arguments: unknown;
  /** The call was reported without its arguments, so `arguments` is only an empty object. */
  argumentsUnknown?: true;
  result?: unknown;
  error?: string;
  /** The user turn that led to the call, from 0. */
  turn?: number;
  /** The model reply that made the call, from 0. Parallel calls share a step. */
  step?: number;
}

export interface ToolDefinition {
  name: string;
  description?: string;
  /** JSON Schema of the arguments. */
  parameters?: Record<string, unknown>;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /** The user turn that the message belongs to, from 0. */
  turn: number;
  /** The tool's name, on a `tool` message. */
  name?: string;
  /** On an assistant message: the `step` of the tool calls that it made. */
  step?: number;
}

export interface Passage {
  id?: string;
  text: string;
}

export interface Usage {
  /** Includes `cachedInputTokens`. */
  inputTokens: number;
  /** Includes reasoning tokens. */
  outputTokens: number;
  cachedInputTokens?: number;
}

/** What a subject did with one case. */
export interface Transcript {
  finalText: string;
  /** What the model thought before it answered. No check reads it unless its `target` says so. */
  reasoning?: string;
  toolCalls: ToolCall[];
  /** Why `toolCalls` may lack some: the reply had no place for them, or seems to hold them where they were not read. */
  toolCallsUnknown?: "text_only" | "unread";
  /** Absent for a single question and answer with no tools. */
  messages?: Message[];
  /** The passages that the subject retrieved, best first. */
  context?: Passage[];
  /** The tools that the subject was offered. */
  tools?: ToolDefinition[];
  usage?: Usage;
  /** Absent when unknown. */
  costEur?: number;
  /** The successful attempts alone, without our queueing and retries. */
  latencyMs?: number;
  firstTokenMs?: number;
  /** Model replies, where the subject tells. */
  steps?: number;
  completed: boolean;
  /** As the provider put it, where a token cap, a filter or a fault ended the reply. */
  stopReason?: string;
  error: string | null;
  /** `false` makes `error` the subject's own failure instead of an infrastructure fault. */
  retryable?: false;
}

export function textTranscript(finalText: string): Transcript {
  return { finalText, toolCalls: [], completed: true, error: null };
}

/** It carries an error that is not the subject's own failure. */
export function isOutage({ error, retryable }: Transcript): boolean {
  return error !== null && retryable !== false;
}

/** All that the subject said, in order, ending with its final text. */
export function repliesOf({ messages, finalText }: Transcript): string[] {
  if (!messages) return [finalText];
  const said = messages.filter(({ role, content }) => role === "assistant" && content !== "");
  const replies = said.map(({ content }) => content);
  return replies.at(-1) === finalText ? replies : [...replies, finalText];
}

/** How many of the user's turns the transcript holds. */
export function turnCount({ messages }: Transcript): number {
  return (messages?.at(-1)?.turn ?? 0) + 1;
}

/** One turn of a conversation as a transcript of its own, for the checks that belong to that turn. */
export function turnOf(transcript: Transcript, turn: number): Transcript {
  if (!transcript.messages) return turn === 0 ? transcript : { ...textTranscript(""), completed: false };
  const messages = transcript.messages.filter((message) => message.turn === turn);
  const answer = messages.findLast((message) => message.role === "assistant" && message.content !== "");
  return {
    ...transcript,
    finalText: answer?.content ?? "",
    toolCalls: transcript.toolCalls.filter((call) => (call.turn ?? 0) === turn),
    messages,
    steps: undefined,
    completed: answer !== undefined,
  };
}
