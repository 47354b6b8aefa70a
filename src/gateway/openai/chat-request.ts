import { hashOf } from "../../core/util/hash.ts";
import type { ChatMessage, ChatRequest } from "../gateway.ts";
import { thinkingOf } from "./thinking.ts";

/** A chat-completions body with only the fields in use. A parameter that is `null` is left out. */
export function chatBody(model: string, { messages, tools, params }: ChatRequest): Record<string, unknown> {
  const body: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(params ?? {})) {
    if (value != null && name !== "stream" && name !== "stream_options") body[name] = value;
  }
  if (tools?.length) {
    body.tools = tools.map(({ name, description, parameters = { type: "object", properties: {} } }) => ({
      type: "function",
      function: { name, description, parameters },
    }));
  }
  // Without tools no model needs its thinking back, and some would be charged for it as input.
  const usesTools = Boolean(tools?.length) || messages.some(({ role }) => role === "tool");
  return { ...body, model, messages: messages.map((message) => wireMessage(message, usesTools)) };
}

function wireMessage(message: ChatMessage, withThinking: boolean): object {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.toolCallId, content: message.content };
  if (message.role !== "assistant") return { role: message.role, content: message.content };
  const thinking = thinkingOf(withThinking ? message : {});
  if (!message.toolCalls?.length) return { role: "assistant", content: message.content, ...thinking.message };
  const calls = message.toolCalls.map((call, position) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
    ...thinking.calls[position],
  }));
  return { role: "assistant", content: message.content || null, ...thinking.message, tool_calls: calls };
}

/** Mistral's models accept only call ids of nine letters and digits. */
export function shortCallId(id: string): string {
  return /^[A-Za-z\d]{9}$/.test(id) ? id : hashOf(id).slice(0, 9);
}

export function withShortCallIds(message: ChatMessage): ChatMessage {
  if (message.role === "tool") return { ...message, toolCallId: shortCallId(message.toolCallId) };
  if (message.role !== "assistant") return message;
  return { ...message, toolCalls: message.toolCalls?.map((call) => ({ ...call, id: shortCallId(call.id) })) };
}
