import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import { emptyParts, readParts } from "../../core/replies/parts.ts";
import { type ProviderReply, readProviderReply } from "../../core/replies/providers.ts";
import { findStopReason } from "../../core/replies/stop-reason.ts";
import { type Fields, fieldsOf } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";

export interface ProviderEvent extends ProviderReply {
  /** The event repeats the reply in full, as the last one of the Responses API does. */
  isWhole?: boolean;
  /** The event is one of the AI SDK's, which `readUiStream` puts together. */
  isUiEvent?: boolean;
}

/** Reads a whole body or one event. `undefined` when it is in no provider's form. */
export function readProviderEvent(event: Fields): ProviderEvent | undefined {
  const type = typeof event.type === "string" ? event.type : "";
  if (type.startsWith("response.")) return readResponsesEvent(type, event);
  return readAnthropicEvent(type, event) ?? readAiSdkEvent(type, event) ?? readProviderReply(event);
}

function readResponsesEvent(type: string, { delta, item, response }: Fields): ProviderEvent {
  if (/^response\.(?:output_text|refusal)\.delta$/.test(type)) return readParts(delta);
  if (/^response\.reasoning.*\.delta$/.test(type)) return readParts({ type: "reasoning", text: delta });
  if (type === "response.output_item.done") return { ...readParts(item), texts: [], messageStarts: [0], reasoning: [] };
  if (type !== "response.completed" && type !== "response.incomplete") return emptyParts();
  const status = type.slice("response.".length);
  const { output = [], ...rest } = fieldsOf(response);
  const reply = readProviderReply({ ...rest, output, status, object: "response" }) ?? emptyParts();
  return { ...reply, isWhole: Array.isArray(output) && output.length > 0 };
}

function readAnthropicEvent(type: string, event: Fields): ProviderEvent | undefined {
  const { index, delta, message, usage, content_block: block } = event;
  if (type === "message_start" && isRecord(message)) return { ...emptyParts(), usage: message.usage };
  if (type === "message_delta" && isRecord(delta)) return { ...emptyParts(), usage, stopReason: findStopReason(delta) };
  if (type === "content_block_start") {
    const parts = readParts(block);
    // Anthropic starts a call with the arguments `{}`, and sends the real ones in later fragments.
    const calls = parts.calls.map(({ id, name, arguments: given }) => ({
      id,
      index,
      function: { name, arguments: asText(given) === "{}" ? "" : given },
    }));
    return { ...parts, calls };
  }
  if (type !== "content_block_delta" || !isRecord(delta)) return undefined;
  const { text, thinking, partial_json: fragment } = delta;
  const parts = readParts([text, thinking !== undefined && { type: "thinking", thinking }]);
  return fragment === undefined ? parts : { ...parts, calls: [{ index, function: { arguments: fragment } }] };
}

/**
 * Tells the events of the AI SDK's UI message stream, and gives their text. Its `start` and `finish` events are not
 * matched, since other streams use those names too.
 */
function readAiSdkEvent(type: string, event: Fields): ProviderEvent | undefined {
  const kind = "id" in event ? /^(text|reasoning)-delta$/.exec(type)?.[1] : undefined;
  if (kind) return { ...readParts({ type: kind, text: event.delta ?? event.text }), isUiEvent: true };
  const isOfTool = "toolCallId" in event && /^tool-(?:call$|result$|input-|output-|approval-)/.test(type);
  const isUiEvent = isOfTool || /^(?:(?:start|finish|reset)-step|tool-approval-response)$/.test(type);
  return isUiEvent ? { ...emptyParts(), isUiEvent } : undefined;
}

/** Joins the events of a stream into one reply. `others` are the events that are in no provider's format. */
export function joinEvents(events: ProviderEvent[], others: Fields[]): ProviderReply {
  const whole = events.findLast(({ isWhole }) => isWhole);
  if (whole) return whole;
  const [only] = events;
  const isBody = events.length === 1 && others.length === 0;
  const reasoning = events.flatMap((event) => event.reasoning);
  const [texts, messageStarts]: [string[], number[]] = [[], []];
  for (const event of events) {
    messageStarts.push(...event.messageStarts.map((position) => texts.length + position));
    texts.push(...event.texts);
  }
  return {
    texts,
    messageStarts,
    reasoning: isBody ? reasoning : [reasoning.join("")],
    calls: joinFragments(events.flatMap(({ calls }) => calls)).filter(isRecord),
    results: events.flatMap(({ results }) => results),
    unknownTypes: events.flatMap(({ unknownTypes }) => unknownTypes),
    stopReason: events.findLast(({ stopReason }) => stopReason)?.stopReason ?? findStopReason(others),
    // A stream may count the input in its first event and the output in its last.
    usage: mergeRecords(events.map(({ usage }) => usage)),
    unread: isBody ? only?.unread : { events: [...events.map(({ unread }) => unread), ...others] },
  };
}

/** Later keys win. This is a loop because a long stream has more events than Node.js lets a call have arguments. */
export function mergeRecords(values: unknown[]): Fields {
  const merged: Fields = {};
  for (const value of values) if (isRecord(value)) Object.assign(merged, value);
  return merged;
}

/** Joins streamed tool calls. The fragments of a call share an `index`, and the first one has its name. */
export function joinFragments(items: unknown[]): unknown[] {
  const open = new Map<unknown, { id: unknown; name: unknown; arguments: string }>();
  return items.flatMap((item) => {
    if (!isRecord(item) || !isRecord(item.function)) return [item];
    const { name, arguments: part } = item.function;
    const earlier = open.get(item.index);
    // Some servers repeat the name and the id in every fragment.
    const continuesCall =
      !name ||
      (earlier !== undefined && item.id !== undefined && item.id === earlier.id && !readJson(earlier.arguments, true));
    const call = (continuesCall && earlier) || { ...item, function: undefined, id: item.id, name, arguments: "" };
    const isNew = open.get(item.index) !== call;
    call.arguments += asText(part ?? "");
    open.set(item.index, call);
    return isNew ? [call] : [];
  });
}
