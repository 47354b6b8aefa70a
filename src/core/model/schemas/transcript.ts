import { z } from "zod";
import { computed, object, openEnum, strings, userObject } from "./fields.ts";

const toolCallSchema = object({
  name: z.string(),
  /** The parsed JSON, or the raw string if the model wrote something that is not JSON. */
  arguments: z.unknown().optional(),
  /** The call was reported without its arguments, so `arguments` is only an empty object. */
  argumentsUnknown: z.literal(true).optional(),
  result: z.unknown().optional(),
  error: z.string().optional(),
  /** The user turn that led to the call, counted from 0. */
  turn: computed.optional(),
  /** The model reply that made the call, counted from 0. Parallel calls share a step. */
  step: computed.optional(),
});

const toolDefinitionSchema = object({
  name: z.string(),
  description: z.string().optional(),
  /** The JSON Schema of the arguments. */
  parameters: userObject.optional(),
});

const messageSchema = object({
  role: openEnum(["system", "user", "assistant", "tool"]),
  content: z.string(),
  /** The user turn that the message belongs to, counted from 0. */
  turn: z.number(),
  /** The tool's name, on a `tool` message. */
  name: z.string().optional(),
  /** On an assistant message, the `step` of the tool calls that it made. */
  step: computed.optional(),
});

const passageSchema = object({ id: z.string().optional(), text: z.string() });

const usageSchema = object({
  /** Includes `cachedInputTokens` and `cacheWriteTokens`. */
  inputTokens: z.number(),
  /** Includes reasoning tokens. */
  outputTokens: z.number(),
  cachedInputTokens: computed.optional(),
  cacheWriteTokens: computed.optional(),
});

export const transcriptSchema = object({
  /** The subject's answer. In a conversation, this is its last one. */
  finalText: z.string(),
  /**
   * Whether `finalText` is the JSON of a value that was given as `output`. It is `"unknown"` for a recording that does
   * not say, in a suite whose checks could expect either.
   */
  structuredOutput: z.literal([true, false, "unknown"]).optional(),
  /** What the model thought before it answered. No check reads it unless its `target` says so. */
  reasoning: z.string().optional(),
  toolCalls: z.array(toolCallSchema).default([]),
  /**
   * Why `toolCalls` may be incomplete. With `text_only`, the reply had no place for tool calls. With `unread`, it seems
   * to hold some in a form that was not recognised.
   */
  toolCallsUnknown: openEnum(["text_only", "unread"]).optional(),
  /** Absent for a single question and answer with no tools. */
  messages: z.array(messageSchema).optional(),
  /** The passages that the subject retrieved, best first. */
  context: z.array(passageSchema).optional(),
  /** The tools that the subject was offered. */
  tools: z.array(toolDefinitionSchema).optional(),
  usage: usageSchema.optional(),
  /** Absent when the cost is unknown. */
  costEur: computed.optional(),
  /** The time that the successful attempts took, without Proofmark's queueing and retries. */
  latencyMs: computed.optional(),
  firstTokenMs: computed.optional(),
  /** How many replies the model gave, if the subject reports that. */
  steps: computed.optional(),
  /** Whether the subject finished its answer. */
  completed: z.boolean().default(false),
  /** The provider's own word for it, if a token limit, a filter or a fault ended the reply. */
  stopReason: z.string().optional(),
  error: z.string().nullable().default(null),
  /** `false` makes `error` the subject's own failure instead of an infrastructure fault. */
  retryable: z.literal(false).optional(),
  /** The fields of the reply beside the known ones, by their own names. In a conversation, those of the last reply. */
  extra: userObject.optional(),
  /** In a live conversation, the `extra` of each turn's reply. */
  extraByTurn: z.array(userObject).optional(),
  /** The names of the extra fields that JSON cannot hold, or `true` if the run did not store any. */
  extraLost: z.union([strings, z.literal(true)]).optional(),
}).meta({ id: "Transcript" });

/** A call of a tool by the subject, with its result if that is known. */
export interface ToolCall extends z.output<typeof toolCallSchema> {}
/** A tool that the subject may call. */
export interface ToolDefinition extends z.output<typeof toolDefinitionSchema> {}
/** One message of a conversation. */
export interface Message extends z.output<typeof messageSchema> {}
/** A piece of text that was retrieved to answer a question. */
export interface Passage extends z.output<typeof passageSchema> {}
/** The tokens that model calls used. */
export interface Usage extends z.output<typeof usageSchema> {}
/** What a subject did with one case. */
export interface Transcript extends z.output<typeof transcriptSchema> {}
