import { isRecord } from "../../../core/config/validate.ts";
import { asText } from "../../../core/model/case.ts";
import type { Message, ToolCall } from "../../../core/model/transcript.ts";
import { normalizeToolCall, toToolCall } from "../../../core/replies/chat-log.ts";
import { joinReasoning } from "../../../core/replies/reasoning.ts";
import { readJson } from "../../../core/util/json.ts";
import { checkDepth } from "../../../datasets/limits.ts";
import { type Attributes, fieldsOf } from "./decode.ts";

/** A tool call with the id by which a trace links it to its result. */
export interface TracedCall extends ToolCall {
  id?: string;
}

/** A message of a span, in the same form whichever instrumentation recorded it. */
export interface TracedMessage {
  role: Message["role"];
  text: string;
  reasoning?: string;
  calls?: TracedCall[];
  /** The id of the call that a `tool` message answers. */
  answers?: string;
}

const ROLES = new Map<unknown, TracedMessage["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["model", "assistant"],
  ["ai", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);
const CALL_PARTS: unknown[] = ["tool_call", "tool-call", "tool_use", "function_call", "server_tool_call"];
const RESULT_PARTS: unknown[] = ["tool_call_response", "tool-result", "tool_result", "server_tool_call_response"];
const REASONING_PARTS: unknown[] = ["reasoning", "thinking"];
const TEXT_PARTS: unknown[] = [undefined, "text", "input_text", "output_text"];

/** Instrumentations often write an object or a list as JSON text. Any other value is returned as it is. */
export function parseIfJson(value: unknown): unknown {
  const parsed = typeof value === "string" && /^\s*[[{]/.test(value) ? readJson(value, true)?.value : undefined;
  try {
    checkDepth(parsed);
    return parsed ?? value;
  } catch {
    return value;
  }
}

/** Turns attributes such as `gen_ai.prompt.0.role` back into a list of nested objects. */
export function unflatten(attributes: Attributes, prefix: string): unknown[] | undefined {
  const root = Object.create(null);
  for (const [key, value] of attributes) {
    if (!key.startsWith(`${prefix}.`) || !/\d/.test(key.charAt(prefix.length + 1))) continue;
    const path = key.slice(prefix.length + 1).split(".", 10);
    let holder = root;
    for (const name of path.slice(0, -1)) {
      // Descend only into objects made here, which have no prototype. In a sender's object, a key could reach one.
      if (!isRecord(holder[name]) || Object.getPrototypeOf(holder[name])) holder[name] = Object.create(null);
      holder = holder[name];
    }
    holder[path.at(-1) as string] = value;
  }
  return Object.keys(root).length > 0 ? Object.values(root) : undefined;
}

/** Reads a message, a list of them, or a request or response that holds some. Returns `undefined` for anything else. */
export function readMessages(written: unknown, role: TracedMessage["role"]): TracedMessage[] | undefined {
  const value = parseIfJson(written);
  if (isRecord(value) && typeof value.prompt === "string") return [{ role, text: value.prompt }];
  const items = isRecord(value) ? (value.messages ?? value.choices ?? [value]) : value;
  if (!Array.isArray(items)) return undefined;
  const messages = items.map((item) => (isRecord(item?.message) ? item.message : item));
  const isMessage = (item: unknown): boolean =>
    isRecord(item) &&
    (ROLES.has(item.role ?? item.type) || "parts" in item || "tool_calls" in item || "finish_reason" in item);
  return messages.length > 0 && messages.every(isMessage)
    ? messages.flatMap((message) => readMessage(message, role))
    : undefined;
}

export function readMessage(message: Record<string, unknown>, defaultRole: TracedMessage["role"]): TracedMessage[] {
  const role = ROLES.get(message.role ?? message.type) ?? defaultRole;
  const content = message.parts ?? message.contents ?? message.content ?? message.refusal;
  const parts = partsOf(content);
  const texts = parts
    ?.filter(({ type }) => TEXT_PARTS.includes(type))
    .map((part) => asText(part.text ?? part.content ?? ""));
  const text = texts?.filter(Boolean).join("\n") ?? asText(content ?? "");
  const requestedCalls = [
    ...itemsOf(message.tool_calls ?? message.toolCalls),
    ...(parts ?? []).filter(({ type }) => CALL_PARTS.includes(type)),
  ];
  const results = (parts ?? [])
    .filter(({ type }) => RESULT_PARTS.includes(type))
    .map((part): TracedMessage => {
      const output = part.response ?? part.result ?? part.output ?? part.content ?? "";
      return { role: "tool", text: asText(output), answers: idOf(part.id ?? part.toolCallId ?? part.tool_use_id) };
    });
  if (results.length > 0 && text === "" && requestedCalls.length === 0) return results;
  const thoughts = (parts ?? [])
    .filter(({ type }) => REASONING_PARTS.includes(type))
    .map((part) => part.text ?? part.content ?? part.thinking);
  const reasoning = joinReasoning(
    [message.reasoning, message.reasoning_content, ...thoughts].map((each) => asText(each ?? "")),
  );
  const calls = requestedCalls.length > 0 ? requestedCalls.map(readCall) : undefined;
  return [
    { role, text, reasoning, calls, answers: role === "tool" ? idOf(message.tool_call_id ?? message.id) : undefined },
    ...results,
  ];
}

export function readCall(written: Record<string, unknown>): TracedCall {
  const call = normalizeToolCall(fieldsOf(written.tool_call ?? written));
  const { name, arguments: parsed } = toToolCall({
    name: asText(call.name ?? "unknown"),
    arguments: parseIfJson(call.arguments),
  });
  return { id: idOf(call.id ?? call.toolCallId), name, arguments: parsed };
}

/**
 * The parts of a message's content. JSON text counts only if it has a text part, since an answer may itself be a JSON
 * list.
 */
function partsOf(content: unknown): Record<string, unknown>[] | undefined {
  if (typeof content !== "string") {
    const items = itemsOf(content).map((part) => fieldsOf(part.message_content ?? part));
    return items.length > 0 || Array.isArray(content) ? items : undefined;
  }
  const parsed = content.startsWith("[{") ? parseIfJson(content) : undefined;
  return Array.isArray(parsed) && parsed.some((part) => part?.type === "text" && "text" in part)
    ? itemsOf(parsed)
    : undefined;
}

/** The objects of a list, which may be an array, JSON text, or an object with numbered keys from `unflatten`. */
export function itemsOf(written: unknown): Record<string, unknown>[] {
  const value = parseIfJson(written);
  const items = Array.isArray(value) ? value : isRecord(value) && "0" in value ? Object.values(value) : [];
  return items.map(parseIfJson).filter(isRecord);
}

function idOf(id: unknown): string | undefined {
  return id == null ? undefined : asText(id);
}
