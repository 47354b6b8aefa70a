import { isRecord } from "../config/validate.ts";
import { type Fields, fieldsOf } from "../util/collections.ts";
import { type ContentParts, readParts } from "./parts.ts";
import { findStopReason } from "./stop-reason.ts";
import { suggestsToolCalls, whyCallsUnknown } from "./unread-calls.ts";

/** A reply in the form of a provider's API, or one event of such a stream. */
export interface ProviderReply extends ContentParts {
  stopReason?: string;
  usage?: unknown;
  /** The fields that were not read, where a proxy may have put calls of its own. */
  unread?: Fields;
}

/**
 * Reads a chat completion or one of its chunks, and the replies of Anthropic, the Responses API, Gemini, Bedrock's
 * Converse and Ollama. `undefined` for any other object.
 */
export function readProviderReply(body: Fields): ProviderReply | undefined {
  const { choices, candidates, output, message, tools: _offered, ...rest } = body;
  // A stream's last chunk has only the usage.
  if (Array.isArray(choices) && choices.every(isChoice) && (choices.length > 0 || "usage" in body)) {
    const [choice = {}] = choices;
    return readMessage(
      fieldsOf(choice.message ?? choice.delta ?? { content: choice.text }),
      findStopReason(choice),
      rest,
    );
  }
  if (Array.isArray(candidates) && candidates.length > 0 && candidates.every(isCandidate)) {
    return readMessage({ content: fieldsOf(candidates[0]?.content).parts }, findStopReason(candidates[0]), rest);
  }
  if (Array.isArray(output) && (body.object === "response" || isItemList(output))) {
    const reason = fieldsOf(body.incomplete_details).reason ?? body.status;
    return readMessage({ content: output }, typeof reason === "string" ? reason : undefined, rest);
  }
  if (fieldsOf(body.promptFeedback).blockReason) return readMessage({}, "safety", rest);
  // Bedrock nests its message under `output`. A top-level `message` counts only beside Ollama's `done`, since bots use
  // that key too.
  const nested = fieldsOf(output).message ?? ("done" in body ? message : undefined);
  if (isRecord(nested) && nested.role === "assistant") return readMessage(nested, findStopReason(rest), rest);
  const isMessage = Array.isArray(body.content) ? isAnthropic(body) : body.role === "assistant" && "tool_calls" in body;
  return isMessage ? readMessage(body, findStopReason(body), { usage: body.usage }) : undefined;
}

function readMessage(message: Fields, stopReason: string | undefined, around: Fields): ProviderReply {
  const { content, refusal, tool_calls: calls, function_call: call, ...rest } = message;
  const parts = readParts(content);
  if (typeof refusal === "string" && parts.texts.join("") === "") parts.texts.push(refusal);
  const reasoning = [rest.reasoning_content, rest.reasoning, rest.thinking].find((each) => typeof each === "string");
  if (reasoning !== undefined) parts.reasoning.push(reasoning);
  if (Array.isArray(calls)) parts.calls.push(...calls.filter(isRecord));
  if (isRecord(call)) parts.calls.push({ index: 0, function: call });
  return { ...parts, stopReason, usage: around.usage, unread: { ...around, ...rest } };
}

/** A bot may also have a list of `choices` for its user to pick from. */
function isChoice(choice: unknown): choice is Fields {
  return isRecord(choice) && ["message", "delta", "finish_reason"].some((key) => key in choice);
}

function isCandidate(candidate: unknown): candidate is Fields {
  return isRecord(candidate) && (isRecord(candidate.content) || "finishReason" in candidate);
}

function isItemList(items: unknown[]): boolean {
  return items.some((item) => /^(?:message|reasoning|function_call)$/.test(String(fieldsOf(item).type)));
}

function isAnthropic({ type, role, stop_reason, content }: Fields): boolean {
  const hasCall = [content].flat().some((part) => fieldsOf(part).type === "tool_use");
  return type === "message" || role === "assistant" || stop_reason !== undefined || hasCall;
}

/**
 * Converts a provider's reply to the fields of a wire transcript. Text before a tool call becomes an earlier message,
 * as in a tool loop.
 */
export function toWireFields(reply: ProviderReply): Fields {
  const { texts, messageStarts, calls, stopReason, usage } = reply;
  const results = new Map(reply.results.map(({ id, content }) => [id, content]));
  const starts = [0, ...messageStarts];
  const replyTexts = starts
    .map((start, index) => texts.slice(start, starts[index + 1]).join(""))
    .filter((text) => text !== "");
  const stoppedToCall = calls.length === 0 && suggestsToolCalls(stopReason);
  return {
    final_text: replyTexts.at(-1) ?? "",
    messages: replyTexts.length > 1 ? replyTexts.map((content) => ({ role: "assistant", content })) : undefined,
    reasoning: reply.reasoning.join("\n\n"),
    tool_calls: calls.map((call) => ({ ...call, result: call.result ?? results.get(call.id) })),
    tool_calls_unknown:
      reply.unknownTypes.length > 0 || stoppedToCall ? "unread" : whyCallsUnknown(calls, "optional", reply.unread),
    finish_reason: stopReason,
    usage: isRecord(usage) ? usage : undefined,
  };
}
