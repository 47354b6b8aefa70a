import type {
  LanguageModelV4Content,
  LanguageModelV4FilePart,
  LanguageModelV4FunctionTool,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
} from "@ai-sdk/provider";
import type { ToolDefinition } from "../../core/model/transcript.ts";
import { readJson } from "../../core/util/json.ts";
import type { ChatMessage, ChatToolCall, ContentPart } from "../gateway.ts";
import { shortCallId } from "../openai/chat-request.ts";
import type { Provider } from "../providers/provider.ts";
import { Refusal } from "./failure.ts";
import { withRawIntegers } from "./long-integers.ts";

type AssistantMessage = Extract<ChatMessage, { role: "assistant" }>;
type AssistantPart = Extract<LanguageModelV4Message, { role: "assistant" }>["content"][number];

/** The ids of tool calls that every provider but Mistral takes. */
const PLAIN_ID = /^[\w-]{1,64}$/;

/** A conversation as the AI SDK takes it. `version` is that of the model's interface. */
export function toPrompt(messages: ChatMessage[], version: string, provider?: Provider): LanguageModelV4Message[] {
  const sentCalls = new Map<string, ChatToolCall>();
  const prompt: LanguageModelV4Message[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      const toolCalls = message.toolCalls?.map((call) => {
        // A row's conversation may have been recorded with another provider.
        const isTaken = !provider?.needsShortCallIds && (message.providerState !== undefined || PLAIN_ID.test(call.id));
        const sent = isTaken ? call : { ...call, id: shortCallId(call.id) };
        sentCalls.set(call.id, sent);
        return sent;
      });
      const content = assistantParts({ ...message, toolCalls });
      if (content.length > 0) prompt.push({ role: "assistant", content });
    } else if (message.role === "tool") {
      const { id: toolCallId = message.toolCallId, name: toolName = "" } = sentCalls.get(message.toolCallId) ?? {};
      const isQuoted = provider?.refusesBlankResults && message.content.trim() === "";
      const value = isQuoted ? JSON.stringify(message.content) : message.content;
      const result = { type: "tool-result", toolCallId, toolName, output: { type: "text", value } } as const;
      // Gemini wants the results of parallel calls in one message.
      const last = prompt.at(-1);
      if (last?.role === "tool") last.content.push(result);
      else prompt.push({ role: "tool", content: [result] });
    } else {
      const { content } = message;
      const parts = typeof content === "string" ? [textPart(content)] : content.map((part) => toPart(part, version));
      prompt.push(message.role === "user" ? { role: "user", content: parts } : systemMessage(parts));
    }
  }
  return prompt;
}

/** A tool as the AI SDK takes it. */
export function toTool({ name, description, parameters }: ToolDefinition): LanguageModelV4FunctionTool {
  const inputSchema = withRawIntegers(parameters ?? { type: "object", properties: {} });
  return { type: "function", name, description, inputSchema };
}

const textPart = (text: string): LanguageModelV4TextPart => ({ type: "text", text });

function systemMessage(parts: (LanguageModelV4TextPart | LanguageModelV4FilePart)[]): LanguageModelV4Message {
  const texts = parts.filter((part) => part.type === "text");
  if (texts.length < parts.length) throw new Refusal("a system message can hold only text", "request_rejected");
  return { role: "system", content: texts.map(({ text }) => text).join("\n") };
}

/** A reply of this model goes back part for part, since its thinking and its calls may carry signatures. */
function assistantParts({ content, toolCalls = [], providerState }: AssistantMessage): AssistantPart[] {
  const calls = toolCalls.map(({ id, name, arguments: input }) => ({ toolCallId: id, toolName: name, input }));
  const parts: LanguageModelV4Content[] = (providerState as LanguageModelV4Content[] | undefined) ?? [
    ...(content === "" ? [] : [textPart(content)]),
    ...calls.map((call) => ({ type: "tool-call" as const, ...call })),
  ];
  let position = 0;
  return parts.flatMap((part): AssistantPart[] => {
    const providerOptions = "providerMetadata" in part ? part.providerMetadata : undefined;
    if (part.type === "text" && part.text === "" && !providerOptions) return [];
    if (part.type === "text" || part.type === "reasoning")
      return [{ type: part.type, text: part.text, providerOptions }];
    if (part.type !== "tool-call" || part.providerExecuted) return [];
    // The tool loop may have mended the call's id or its arguments.
    const call = calls[position++];
    if (!call) return [];
    const input = withRawIntegers(readJson(call.input, true)?.value ?? {});
    return [{ type: "tool-call", ...call, input, providerOptions }];
  });
}

/** Gemini wants to be told the type of a linked image. */
function imageTypeOf(path = ""): string {
  const extension = /\.(png|jpe?g|gif|webp)$/i.exec(path)?.[1]?.toLowerCase() ?? "*";
  return `image/${extension.replace("jpg", "jpeg")}`;
}

function toPart(part: ContentPart, version: string): LanguageModelV4TextPart | LanguageModelV4FilePart {
  if (part.type === "text") return textPart(part.text);
  const source = part.type === "image_url" ? part.image_url?.url : part.type === "file" ? part.file?.file_data : "";
  const filename = part.type === "file" ? part.file?.filename : undefined;
  const [header, mediaType] = /^data:([^;,]+)[^,]*;base64,/.exec(source ?? "") ?? [];
  const url = part.type === "image_url" && /^https?:/.test(source) ? URL.parse(source) : null;
  if (!header && !url) {
    throw new Refusal(`a content part of the type ${part.type} cannot be sent in this form`, "request_rejected");
  }
  const data = source.slice(header?.length);
  const tagged = url ? ({ type: "url", url } as const) : ({ type: "data", data } as const);
  // Before version 4, the interface took a file's data as it is.
  return {
    type: "file",
    filename,
    mediaType: mediaType ?? imageTypeOf(url?.pathname),
    data: version < "v4" ? ((url ?? data) as never) : tagged,
  };
}
