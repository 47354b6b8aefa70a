import { isRecord } from "../config/validate.ts";
import { asText } from "../model/case.ts";
import type { Fields } from "../util/collections.ts";

export interface ToolResult {
  id: unknown;
  name?: string;
  content: unknown;
  /** `content` is the message of a tool that failed. */
  isError?: boolean;
}

/** The content of a message, grouped by the type of each part. */
export interface ContentParts {
  texts: string[];
  /** The positions in `texts` where a new message starts, as one does after a call. */
  messageStarts: number[];
  reasoning: string[];
  /** The tool calls as the provider wrote them. `toolCallSchema` reads them. */
  calls: Fields[];
  results: ToolResult[];
  /** The types of the parts that are not known, any of which could be a call. */
  unknownTypes: string[];
}

const TEXT = /^(?:(?:input_|output_)?text|refusal)$/;
const REASONING = /^(?:(?:redacted_)?thinking|reasoning)$/;
const CALL = /tool_use$|[_-]call$|^mcp_approval_request$/;
const RESULT = /tool[_-]result$|_call_output$/;
const NOTHING_TO_CHECK =
  /image|audio|video|file|^data-|^search_result$|document|^source|^step-start$|^mcp_list_tools$|^compaction$|^container_upload$/;

/** Gemini and Bedrock give a part no `type`. Its key tells what it is. */
const TYPE_BY_KEY: Record<string, string> = {
  functionCall: "function_call",
  function_call: "function_call",
  toolUse: "tool_use",
  functionResponse: "tool_result",
  function_response: "tool_result",
  toolResult: "tool_result",
  reasoningContent: "reasoning",
  inlineData: "file",
  fileData: "file",
  image: "image",
};

export function emptyParts(): ContentParts {
  return { texts: [], messageStarts: [], reasoning: [], calls: [], results: [], unknownTypes: [] };
}

/** Reads text, or content parts as OpenAI, Anthropic, Gemini, Bedrock, Mistral and the AI SDK write them. */
export function readParts(content: unknown, parts = emptyParts()): ContentParts {
  for (const part of [content].flat()) {
    if (typeof part === "string") parts.texts.push(part);
    else if (isRecord(part)) addPart(withType(part), parts);
  }
  return parts;
}

function addPart(part: Fields & { type: string }, parts: ContentParts): void {
  const { type } = part;
  const id = part.call_id ?? part.toolCallId ?? part.tool_use_id ?? part.toolUseId ?? part.id;
  const name = [part.name, part.toolName].find((each) => typeof each === "string");
  if (type === "message" || type === "step-start" || CALL.test(type)) parts.messageStarts.push(parts.texts.length);
  if (type === "message") readParts(part.content, parts);
  else if (isRecord(part.toolInvocation)) addPart({ ...part.toolInvocation, type: "tool-call" }, parts);
  else if (REASONING.test(type) || part.thought === true) parts.reasoning.push(reasoningText(part));
  else if (TEXT.test(type)) parts.texts.push(asText(part.text ?? part.refusal ?? ""));
  else if (RESULT.test(type)) parts.results.push({ id, name, content: resultOf(part) });
  else if (CALL.test(type) || "toolCallId" in part) {
    // A provider's own tool, such as `web_search_call`, and the AI SDK's `tool-lookup`, are named by their type.
    const call = {
      id,
      name: name ?? type.replace(/_call$|^tool-/, ""),
      result: part.output ?? part.result ?? undefined,
    };
    parts.calls.push({ ...call, arguments: part.arguments ?? part.input ?? part.args ?? part.action });
  } else if (!NOTHING_TO_CHECK.test(type)) parts.unknownTypes.push(type);
}

function withType(part: Fields): Fields & { type: string } {
  if (typeof part.type === "string") return { ...part, type: part.type };
  const key = Object.keys(part).find((each) => Object.hasOwn(TYPE_BY_KEY, each) && isRecord(part[each]));
  if (key !== undefined) return { ...(part[key] as Fields), type: TYPE_BY_KEY[key] as string };
  const other = Object.keys(part).find((each) => each !== "thoughtSignature" && part[each] != null);
  return { ...part, type: "text" in part || other === undefined ? "text" : other };
}

function reasoningText(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(reasoningText).filter(Boolean).join("\n\n");
  if (!isRecord(value)) return "";
  return reasoningText([
    value.text,
    value.thinking,
    value.reasoning,
    value.reasoningText,
    value.summary,
    value.content,
  ]);
}

/** The AI SDK wraps a result as `{ type, value }`. */
function resultOf({ content, output, result, response }: Fields): unknown {
  const found = content ?? output ?? result ?? response;
  return isRecord(found) && "type" in found && "value" in found ? found.value : found;
}
