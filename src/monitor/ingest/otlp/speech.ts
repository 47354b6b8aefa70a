import { isRecord } from "../../../core/config/validate.ts";
import { asText } from "../../../core/model/case.ts";
import { findStopReason } from "../../../core/replies/stop-reason.ts";
import type { Attributes, RawSpan } from "./decode.ts";
import { readMessage, readMessages, type Said, structureOf } from "./messages.ts";
import { factOf, flattened } from "./spellings.ts";

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;

/** The messages that went into a span, from its events or its attributes. */
export function saidIn({ events }: RawSpan, attributes: Attributes): Said[] | undefined {
  const logged = events.flatMap(({ name, attributes: fields }) => {
    const role = MESSAGE_EVENT.exec(name)?.[1];
    return role ? readMessage({ role, ...bodyOf(fields) }, "user") : [];
  });
  const said = logged.length > 0 ? logged : saidAs(attributes, "input", "user");
  const instructions = structureOf(attributes.get("gen_ai.system_instructions"));
  return said && instructions ? [...readMessage({ content: instructions }, "system"), ...said] : said;
}

export function saidOut({ events }: RawSpan, attributes: Attributes): Said[] | undefined {
  const choice = events.find(({ name }) => name === "gen_ai.choice");
  const body = choice && bodyOf(choice.attributes);
  const message = structureOf(body?.message ?? body);
  if (body) return readMessage(isRecord(message) ? message : { content: message }, "assistant");
  const content = attributes.get("ai.response.text") ?? attributes.get("ai.response.object");
  const toolCalls = attributes.get("ai.response.toolCalls");
  const reasoning = attributes.get("ai.response.reasoning");
  if (content !== undefined || toolCalls || reasoning)
    return readMessage({ content, toolCalls, reasoning }, "assistant");
  return saidAs(attributes, "output", "assistant");
}

/** Why a model call ended: from an attribute of its own, else from the reply that the span holds. */
export function stopReasonOf({ events }: RawSpan, attributes: Attributes): string | undefined {
  const [stated] = [structureOf(factOf(attributes, "stopReason"))].flat();
  if (typeof stated === "string") return stated;
  const choice = events.find(({ name }) => name === "gen_ai.choice");
  const reply = structureOf(factOf(attributes, "output"));
  const found = findStopReason([reply, flattened(attributes, "output"), choice && bodyOf(choice.attributes)]);
  // The Responses API has no stop reason, only this.
  const cause = Object(Object(reply).incomplete_details).reason;
  return found ?? (typeof cause === "string" ? cause : undefined);
}

function saidAs(attributes: Attributes, side: "input" | "output", role: Said["role"]): Said[] | undefined {
  const items = flattened(attributes, side);
  if (items) return items.flatMap((item) => readMessage(Object(Object(item).message ?? item), role));
  const written = factOf(attributes, side);
  const isText = typeof structureOf(written) === "string";
  return isText ? [{ role, text: asText(written) }] : readMessages(written, role);
}

export function asOpaque(written: unknown, role: Said["role"]): Said[] | undefined {
  return written === undefined ? undefined : [{ role, text: asText(written) }];
}

function bodyOf(fields: Attributes): Record<string, unknown> {
  const content = structureOf(fields.get("gen_ai.event.content"));
  return isRecord(content) ? content : Object.fromEntries(fields);
}
