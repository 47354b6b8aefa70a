import { isRecord } from "../validate.ts";
import { type Parts, readParts } from "./parts.ts";
import { findStopReason } from "./stop-reason.ts";
import { showsCalls } from "./unread-calls.ts";

type Fields = Record<string, unknown>;

/** A reply in the form of a provider's API, or one event of such a stream. */
export interface ProviderReply extends Parts {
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
      Object(choice.message ?? choice.delta ?? { content: choice.text }),
      findStopReason(choice),
      rest,
    );
  }
  if (Array.isArray(candidates) && candidates.length > 0 && candidates.every(isCandidate)) {
    return readMessage({ content: Object(candidates[0]?.content).parts }, findStopReason(candidates[0]), rest);
  }
  if (Array.isArray(output) && (body.object === "response" || isItemList(output))) {
    const reason = body.status === "incomplete" ? (Object(body.incomplete_details).reason ?? "incomplete") : undefined;
    return readMessage({ content: output }, reason, rest);
  }
  // Bedrock nests its message. A `message` with no sign of Ollama around it is some bot's own form.
  const nested = Object(output).message ?? ("done" in body ? message : undefined);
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
  return items.some((item) => /^(?:message|reasoning|function_call)$/.test(Object(item).type));
}

function isAnthropic({ type, role, stop_reason, content }: Fields): boolean {
  const hasCall = (content as unknown[]).some((part) => Object(part).type === "tool_use");
  return type === "message" || role === "assistant" || stop_reason !== undefined || hasCall;
}

/** The reply as the fields of a wire transcript. */
export function toWireFields(reply: ProviderReply): Fields {
  const results = new Map(reply.results.map(({ id, content }) => [id, content]));
  const hidesCalls = reply.unknownTypes.length > 0 || (reply.calls.length === 0 && showsCalls(reply.unread));
  return {
    final_text: reply.texts.join(""),
    reasoning: reply.reasoning.join("\n\n"),
    tool_calls: reply.calls.map((call) => ({ ...call, result: call.result ?? results.get(call.id) })),
    tool_calls_unknown: hidesCalls ? "unread" : undefined,
    finish_reason: reply.stopReason,
    usage: isRecord(reply.usage) ? reply.usage : undefined,
  };
}
