// The conversation as the AI SDK's `useChat` sends it.
import type { GivenMessage } from "../../core/model/case.ts";
import type { ToolCall } from "../../core/model/transcript.ts";
import { toToolCall } from "../../core/replies/chat-log.ts";
import { type Fields, valueAt } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import type { AgentTurn } from "../external/external.ts";

interface UiHistory {
  messages: GivenMessage[];
  /** The row's images and PDFs, as content parts of chat completions. */
  files?: object[];
  /** The calls of each reply that the bot has given in this conversation. */
  calls: ToolCall[][];
}

/** The keys of a `useChat` request. Its messages keep their `content`, for a bot that reads that. */
export function uiRequest({ messages, files, session }: AgentTurn, calls: ToolCall[][]): Fields {
  const added = uiFieldsOf({ messages, files, calls });
  const both = messages.map((message, index) => ({ ...message, ...added[index] }));
  return { id: session, messages: both, trigger: "submit-message" };
}

/** A tool's result is a part of the message that called it, and no message of its own. */
export function uiMessages(history: UiHistory): Fields[] {
  const all = uiFieldsOf(history).map((fields, index) => ({ role: history.messages[index]?.role, ...fields }));
  return all.filter(({ role }) => role !== "tool");
}

/** The `id` and `parts` of each message. Like the browser, we send the calls of earlier replies back with them. */
function uiFieldsOf({ messages, files = [], calls }: UiHistory): { id: string; parts: Fields[] }[] {
  // Each reply of the bot's is followed by one message of the user's, so they are counted from the end.
  const firstReply = messages.length - 2 * calls.length;
  const opening = messages.findLastIndex(({ role }, index) => role === "user" && index < firstReply);
  return messages.map((message, index) => {
    const { content, role } = message;
    const own = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const said = [...own, ...(index === opening ? files : [])].flatMap(toUiPart);
    const made = role === "assistant" ? (calls[(index - firstReply) / 2] ?? givenCalls(message, messages)) : [];
    const tools = made.flatMap((call, position) => toToolPart(call, `c${pad(index)}${pad(position)}`));
    return { id: `m${index}`, parts: tools.length > 0 ? [...tools, { type: "step-start" }, ...said] : said };
  });
}

/** Mistral takes only ids of nine letters and digits. */
function pad(number: number): string {
  return String(number).padStart(4, "0");
}

function givenCalls(message: GivenMessage, messages: GivenMessage[]): ToolCall[] {
  const later = messages.slice(messages.indexOf(message));
  return (message.tool_calls ?? []).map(({ id, function: call }) =>
    toToolCall({ ...call, result: later.find(({ tool_call_id }) => tool_call_id === id)?.content }),
  );
}

function toUiPart(part: object): Fields[] {
  const text = valueAt(part, "text");
  if (typeof text === "string") return text === "" ? [] : [{ type: "text", text }];
  const url = String(valueAt(part, "image_url", "url") ?? valueAt(part, "file", "file_data"));
  const mediaType = /^data:([^;,]+)/.exec(url)?.[1] ?? "image/*";
  return [{ type: "file", mediaType, url, filename: valueAt(part, "file", "filename") }];
}

/** A call without an outcome is left out, since a model refuses a history that has one. */
function toToolPart({ name, arguments: input, result, error }: ToolCall, toolCallId: string): Fields[] {
  const part = { type: `tool-${name}`, toolCallId, input };
  if (error !== undefined) return [{ ...part, state: "output-error", errorText: error }];
  if (result === undefined) return [];
  const parsed = typeof result === "string" && /^[[{]/.test(result) ? readJson(result, true) : undefined;
  return [{ ...part, state: "output-available", output: parsed ? parsed.value : result }];
}
