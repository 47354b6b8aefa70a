import { z } from "zod";
import { getOrCreate } from "../../core/util/collections.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { ChatMessage, ChatRequest } from "../gateway.ts";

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
  return { ...body, model, messages: messages.map(wireMessage) };
}

function wireMessage(message: ChatMessage): object {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.toolCallId, content: message.content };
  if (message.role !== "assistant" || !message.toolCalls?.length) {
    return { role: message.role, content: message.content };
  }
  const calls = message.toolCalls.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
  }));
  return { role: "assistant", content: message.content || null, tool_calls: calls };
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

const schemas = new WeakMap<z.ZodType, object>();

/** Some gateways refuse these keywords in strict mode. The reply is still validated against them here. */
const UNSUPPORTED_KEYWORDS = ["$schema", "default", "minLength", "maxLength"];

/** Structured output in strict mode. Properties keep their order, so a model reasons before it scores. */
export function responseFormat(name: string, schema: z.ZodType): object {
  return {
    type: "json_schema",
    json_schema: { name, strict: true, schema: getOrCreate(schemas, schema, toStrictSchema) },
  };
}

function toStrictSchema(schema: z.ZodType): object {
  const { $schema: _, ...root } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema: node }) {
      for (const keyword of UNSUPPORTED_KEYWORDS) delete node[keyword];
      if (node.oneOf) [node.anyOf, node.oneOf] = [node.oneOf, undefined];
      if (node.properties) Object.assign(node, { required: Object.keys(node.properties), additionalProperties: false });
    },
  });
  return root;
}
