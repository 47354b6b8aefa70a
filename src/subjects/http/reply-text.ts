import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import { suggestsToolCalls } from "../../core/replies/unread-calls.ts";
import { fieldsOf } from "../../core/util/collections.ts";
import type { Payload } from "./events.ts";
import type { ProviderEvent } from "./provider-stream.ts";
import type { ReplyPaths } from "./reply-paths.ts";

/** A body or an event, with its content if it is in a provider's format. */
export type ParsedPayload = Payload & { provider?: ProviderEvent };

export interface ReplyText {
  /** `undefined` if no text was found, not even an empty one. */
  text?: string;
  /** The text of the events whose names mark them as reasoning. */
  reasoning: string;
  firstTokenMs?: number;
}

const REASONING_EVENT = /reasoning|thinking|thought/i;

/**
 * Whether a reply is plain text and not JSON. A body that is a list or `null` is JSON, but in a stream either can be a
 * token of text.
 */
export function isPlainText(payloads: Payload[]): boolean {
  return payloads.every(({ json, event }) => (event ? !isRecord(json) : typeof json !== "object"));
}

export function readText(payloads: ParsedPayload[], paths: ReplyPaths, isPlain: boolean): ReplyText {
  const found: ReplyText = { reasoning: "" };
  const wanted = paths.written.event;
  for (const payload of payloads) {
    const { event } = payload;
    const texts = isPlain ? [plainText(payload)] : textsIn(payload, paths);
    if (texts.length === 0) continue;
    // The matches in a whole body are separate messages, and those of a stream are tokens.
    const text = texts.join(event ? "" : "\n");
    const names = event?.names.filter((name) => typeof name === "string") ?? [];
    if (event && !(wanted && names.includes(wanted))) {
      const isReasoning = names.some((name) => REASONING_EVENT.test(name));
      if (isReasoning) found.reasoning += text;
      if (wanted || isReasoning || names.some(suggestsToolCalls)) continue;
    }
    const repeatsAll = event?.isEnd && text.trim() === found.text?.trim();
    if (!repeatsAll) found.text = (found.text ?? "") + text;
    if (text !== "") found.firstTokenMs ??= event?.afterMs;
  }
  return found;
}

/** A whole body may be a JSON string; in a stream, quotes belong to the text. */
function plainText({ text, json, event }: Payload): string {
  return typeof json === "string" && !event ? json : text;
}

function textsIn({ json, provider }: ParsedPayload, paths: ReplyPaths): string[] {
  if (!paths.written.text) return provider?.texts ?? [];
  const isEmpty = (match: unknown): boolean => typeof match === "object" && Object.keys(fieldsOf(match)).length === 0;
  const texts = paths.select("text", json).map((match) => (isEmpty(match) ? "" : asText(match)));
  // A path such as `$.parts[*].text` also matches a provider's reasoning.
  return texts.filter((text) => provider?.texts.includes(text) || !provider?.reasoning.includes(text));
}
