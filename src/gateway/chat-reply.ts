import { readJson } from "../core/json.ts";
import { toJson } from "../core/long-integers.ts";
import { isRecord } from "../core/validate.ts";
import { shortCallId } from "./chat-request.ts";
import type { ChatReply, ChatToolCall } from "./gateway.ts";

/** Finish reasons that say the server, not the model, ended the reply. The last three are vLLM's and DeepSeek's. */
export const FAILED_MIDWAY = new Set<unknown>(["error", "abort", "aborted", "insufficient_system_resource"]);

const OPENING = "<think>";
const CLOSING = "</think>";

/** What the model said, in whichever gateway's dialect; `undefined` when the body holds no message. */
export function readChoice(
  body: unknown,
): Pick<ChatReply, "text" | "toolCalls" | "truncated" | "withheld"> | undefined {
  const choice: unknown = isRecord(body) && Array.isArray(body.choices) ? body.choices[0] : undefined;
  if (!isRecord(choice) || !isRecord(choice.message)) return undefined;
  const { content, refusal, tool_calls: calls } = choice.message;
  const empty = (content ?? refusal ?? calls ?? undefined) === undefined;
  const text = withoutThinking(textOf(content)) || textOf(refusal);
  const toolCalls = Array.isArray(calls) ? calls.filter(isRecord).map(readToolCall) : [];
  // Nothing said and no reason why is the gateway's failure, and must not be scored as the model's.
  if (!choice.finish_reason && !text && toolCalls.length === 0) return undefined;
  return {
    text,
    toolCalls,
    truncated: choice.finish_reason === "length" || choice.finish_reason === "model_length",
    withheld: choice.finish_reason === "content_filter" || empty,
  };
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("");
  if (!isRecord(content)) return "";
  return content.type === "text" || content.type === "refusal" ? textOf(content[content.type]) : "";
}

/** Reasoning comes first, and may lack its opening tag. An answer that merely mentions the tags is left whole. */
function withoutThinking(text: string): string {
  const end = text.indexOf(CLOSING);
  const opened = text.trimStart().startsWith(OPENING);
  if (end < 0) return opened ? "" : text;
  const mentioned = !opened && (text.lastIndexOf(OPENING, end) >= 0 || readJson(text) !== undefined);
  return mentioned ? text : text.slice(end + CLOSING.length).trimStart();
}

function readToolCall({ id, function: target }: Record<string, unknown>): ChatToolCall {
  const { name, arguments: given } = isRecord(target) ? target : { name: "", arguments: "" };
  return {
    // Mistral writes a missing id as "null".
    id: typeof id === "string" && id !== "" && id !== "null" ? id : shortCallId(crypto.randomUUID()),
    name: typeof name === "string" ? name : "",
    arguments: typeof given === "string" ? given || "{}" : toJson(given ?? {}),
  };
}
