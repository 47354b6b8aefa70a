import { isRecord } from "../../../core/config/validate.ts";
import { asText } from "../../../core/model/case.ts";
import { findStopReason } from "../../../core/replies/stop-reason.ts";
import { readField, readList } from "./conventions.ts";
import { type Attributes, fieldsOf, type RawSpan } from "./decode.ts";
import { parseIfJson, readMessage, readMessages, type TracedMessage } from "./messages.ts";

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;

/** The messages that went into a span, from its events or its attributes. */
export function inputMessagesOf({ events }: RawSpan, attributes: Attributes): TracedMessage[] | undefined {
  const logged = events.flatMap(({ name, attributes: fields }) => {
    const role = MESSAGE_EVENT.exec(name)?.[1];
    return role ? readMessage({ role, ...bodyOf(fields) }, "user") : [];
  });
  const messages = logged.length > 0 ? logged : messagesInAttributes(attributes, "input", "user");
  const instructions = parseIfJson(attributes.get("gen_ai.system_instructions"));
  return messages && instructions ? [...readMessage({ content: instructions }, "system"), ...messages] : messages;
}

/** The messages that came out of a span, from its events or its attributes. */
export function outputMessagesOf({ events }: RawSpan, attributes: Attributes): TracedMessage[] | undefined {
  const choice = events.find(({ name }) => name === "gen_ai.choice");
  const body = choice && bodyOf(choice.attributes);
  const message = parseIfJson(body?.message ?? body);
  if (body) return readMessage(isRecord(message) ? message : { content: message }, "assistant");
  const content = attributes.get("ai.response.text") ?? attributes.get("ai.response.object");
  const toolCalls = attributes.get("ai.response.toolCalls");
  const reasoning = attributes.get("ai.response.reasoning");
  if (content !== undefined || toolCalls || reasoning) {
    return readMessage({ content, toolCalls, reasoning }, "assistant");
  }
  return messagesInAttributes(attributes, "output", "assistant");
}

/** Why a model call ended. An attribute may say so, or else the reply that the span holds. */
export function stopReasonOf({ events }: RawSpan, attributes: Attributes): string | undefined {
  const [stated] = [parseIfJson(readField(attributes, "stopReason"))].flat();
  if (typeof stated === "string") return stated;
  const choice = events.find(({ name }) => name === "gen_ai.choice");
  const reply = parseIfJson(readField(attributes, "output"));
  const found = findStopReason([reply, readList(attributes, "output"), choice && bodyOf(choice.attributes)]);
  // OpenAI's Responses API has no stop reason. It only says why a reply is incomplete.
  const cause = fieldsOf(fieldsOf(reply).incomplete_details).reason;
  return found ?? (typeof cause === "string" ? cause : undefined);
}

function messagesInAttributes(
  attributes: Attributes,
  side: "input" | "output",
  role: TracedMessage["role"],
): TracedMessage[] | undefined {
  const items = readList(attributes, side);
  if (items) return items.flatMap((item) => readMessage(fieldsOf(fieldsOf(item).message ?? item), role));
  const written = readField(attributes, side);
  const isText = typeof parseIfJson(written) === "string";
  return isText ? [{ role, text: asText(written) }] : readMessages(written, role);
}

/** Wraps a value that is not in the form of messages in a single message. */
export function asPlainMessage(written: unknown, role: TracedMessage["role"]): TracedMessage[] | undefined {
  return written === undefined ? undefined : [{ role, text: asText(written) }];
}

function bodyOf(fields: Attributes): Record<string, unknown> {
  const content = parseIfJson(fields.get("gen_ai.event.content"));
  return isRecord(content) ? content : Object.fromEntries(fields);
}
