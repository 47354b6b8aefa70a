// Reads a conversation so far: a row's list of chat messages, such as a line of OpenAI's fine-tuning JSONL.

import { isRecord, validate } from "../core/config/validate.ts";
import { ProofmarkError } from "../core/errors.ts";
import { asText, type GivenMessage } from "../core/model/case.ts";
import type { ToolDefinition } from "../core/model/transcript.ts";
import { toolCallSchema, toToolCall } from "../core/replies/chat-log.ts";
import { readParts, type ToolResult } from "../core/replies/parts.ts";
import { splitReasoning } from "../core/replies/reasoning.ts";
import type { Fields } from "../core/util/collections.ts";
import { asSpelled, invalidValueError, isBlank, parseCell } from "./values.ts";

/** The roles of chat completions, and their names in ShareGPT, LangChain and Gemini. */
const ROLES = new Map<unknown, GivenMessage["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["gpt", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);
const CONTENT_KEYS = ["content", "parts", "value"];
const MEDIA_TYPE = /image|audio|video|file|document/;
const MEDIA_KEYS = ["inlineData", "fileData", "image"];

function roleOf(message: Fields): GivenMessage["role"] | undefined {
  const name = message.role ?? message.from ?? message.type;
  return typeof name === "string" ? ROLES.get(name.toLowerCase()) : undefined;
}

/** Whether a value is a chat message, by its role. */
export function isMessage(value: unknown): value is Fields {
  return isRecord(value) && roleOf(value) !== undefined;
}

/** Whether the assistant has the last word in a conversation. */
export function endsWithReply(chat: Fields[]): boolean {
  return isReply(chat.at(-1) as Fields);
}

function isReply(message: Fields): boolean {
  return roleOf(message) === "assistant";
}

/** Whether a value is a list of chat messages. Other objects have roles too, so it takes one that the user said. */
export function isChat(value: unknown): value is Fields[] {
  const isQuestion = (item: Fields): boolean => roleOf(item) === "user" && CONTENT_KEYS.some((key) => key in item);
  return Array.isArray(value) && value.every(isRecord) && value.some(isQuestion);
}

/**
 * Parts a conversation into what the subject is given, and the assistant's reply that ends it. A reply with
 * `weight: 0` is marked as one not to learn from, so an earlier one is taken in its place, if there is any.
 */
export function splitOffReply(chat: Fields[]): { asked: Fields[]; reply?: Fields } {
  if (!endsWithReply(chat)) return { asked: chat };
  const firstQuestion = chat.findIndex((message) => roleOf(message) === "user");
  const found = chat.findLastIndex(
    (message, index) => index > firstQuestion && isReply(message) && message.weight !== 0,
  );
  const before = found < 0 ? chat : chat.slice(0, found);
  return { asked: before.slice(0, before.findLastIndex((message) => !isReply(message)) + 1), reply: chat[found] };
}

/** What a reply expects of the subject: its tool calls if it makes any, and otherwise its text. */
export function expectedFrom(reply: Fields): unknown {
  const parts = readParts(contentOf(reply));
  const calls = callsOf(reply, parts.calls).map(toToolCall);
  if (calls.length > 0) return calls.map((call) => ({ name: call.name, arguments: call.arguments }));
  const { answer } = splitReasoning(parts.texts.join("\n") || asText(reply.refusal ?? ""));
  return isBlank(answer) ? undefined : answer;
}

/** Puts messages into the form of chat completions, in which each tool's result has the id of its call. */
export function toMessages(chat: Fields[]): GivenMessage[] {
  let callCount = 0;
  let unanswered: string[] = [];
  const toResult = ({ id, content }: ToolResult): GivenMessage => {
    const [callId] = unanswered.splice(Math.max(0, unanswered.indexOf(id as string)), 1);
    const text = Array.isArray(content) ? readParts(content).texts.join("\n") : "";
    return { role: "tool", content: text || asText(content ?? ""), tool_call_id: callId ?? asText(id ?? "") };
  };
  return chat.flatMap((message): GivenMessage[] => {
    const role = roleOf(message);
    if (!role)
      throw invalidValueError("A message's role", message.role ?? null, "Write system, user, assistant or tool.");
    const written = contentOf(message);
    const parts = readParts(written);
    const results = parts.results.map(toResult);
    if (role === "tool")
      return results.length > 0 ? results : [toResult({ id: message.tool_call_id, content: written })];
    const [unknownType] = parts.unknownTypes;
    if (unknownType !== undefined) {
      const hint = "Write its content as text, or as the parts of chat completions.";
      throw new ProofmarkError("invalid_row", `A message has a part of the unknown type "${unknownType}"`, { hint });
    }
    const content = withMedia(parts.texts.join("\n"), written);
    const calls = callsOf(message, parts.calls).map((call) => ({
      id: asText(call.id ?? `call_${++callCount}`),
      type: "function" as const,
      function: { name: call.name, arguments: asText(call.arguments ?? {}) },
    }));
    if (calls.length === 0) return results.length > 0 && content === "" ? results : [...results, { role, content }];
    unanswered = calls.map(({ id }) => id);
    return [{ role, content, tool_calls: calls }];
  });
}

/** Content is text or parts. Any other value, such as a number or a tool's JSON, stands for its text. */
function contentOf(message: Fields): string | unknown[] {
  const content = asSpelled(message, CONTENT_KEYS.find((key) => message[key] != null) ?? "content") ?? "";
  const isPart = (item: unknown): boolean => typeof item === "string" || isRecord(item);
  if (Array.isArray(content) && content.every(isPart)) return content;
  return asText(content);
}

/** Content is plain text, unless it has images or files. Those stay as they were written, and where they were. */
function withMedia(text: string, written: string | unknown[]): GivenMessage["content"] {
  const isMedia = (part: unknown): part is Fields =>
    isRecord(part) && (MEDIA_TYPE.test(String(part.type)) || MEDIA_KEYS.some((key) => isRecord(part[key])));
  if (typeof written === "string" || !written.some(isMedia)) return text;
  return written.flatMap((part): Fields[] =>
    isMedia(part) ? [part] : readParts(part).texts.map((each) => ({ type: "text", text: each })),
  );
}

function callsOf(message: Fields, inContent: Fields[]): ReturnType<typeof toolCallSchema.parse>[] {
  const beside = [message.tool_calls ?? message.toolCalls ?? message.function_call ?? []].flat();
  return (beside.length > 0 ? beside : inContent).map((call) =>
    validate(toolCallSchema, call, { label: "a tool call" }),
  );
}

/** The tools that a row offers beside its messages, or `undefined` if the column holds something else. */
export function toTools(written: unknown): ToolDefinition[] | undefined {
  const listed = parseCell(written);
  if (!Array.isArray(listed)) return undefined;
  const tools = listed.map((tool) => (isRecord(tool?.function) ? tool.function : tool));
  if (!tools.every((tool) => typeof tool?.name === "string")) return undefined;
  return tools.map(({ name, description, parameters, input_schema, inputSchema }) => ({
    name,
    description: description ?? undefined,
    parameters: withoutPadding(parseCell(parameters ?? input_schema ?? inputSchema)) as ToolDefinition["parameters"],
  }));
}

/**
 * Hugging Face datasets and DuckDB give each tool the keys of all the others, as nulls. No provider takes such a
 * schema, in which only the keywords that hold data may be null.
 */
function withoutPadding(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const entries = Object.entries(schema).flatMap(([key, part]) => {
    if (key === "default" || key === "const") return [[key, part]];
    return part === null ? [] : [[key, withoutPadding(part)]];
  });
  return Object.fromEntries(entries);
}
