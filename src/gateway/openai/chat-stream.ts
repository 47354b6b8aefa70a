import { createParser } from "eventsource-parser";
import { isRecord } from "../../core/config/validate.ts";
import { fieldsOf, valueAt } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import type { TimedText } from "../first-token.ts";
import { errorIn } from "../http/error-body.ts";
import {
  BrokenReply,
  type GatewayResponse,
  type JsonRequest,
  MAX_CHAT_BYTES,
  readBody,
  sendJson,
} from "../http/transport.ts";

/** A response whose body is the completion that its stream adds up to. */
export interface StreamedResponse extends GatewayResponse {
  /** The pieces of the message's text. */
  pieces?: TimedText[];
}

/** The URLs that refuse `stream_options`. Mistral does, and reports the usage unasked. */
const refusesOptions = new Set<string>();

/** Asks for a chat completion as a stream, and puts it together. */
export async function postStreamed(url: string, request: JsonRequest): Promise<StreamedResponse> {
  const asksForUsage = !refusesOptions.has(url);
  const body = { ...request.body, stream: true, ...(asksForUsage && { stream_options: { include_usage: true } }) };
  const headers = { accept: "text/event-stream, application/json", ...request.headers };
  const startedAt = steadyNow();
  const elapsedMs = (): number => steadyNow() - startedAt;
  const response = await sendJson(url, { ...request, headers, body });
  const { status } = response;
  if (response.ok && /event-stream/i.test(response.headers.get("content-type") ?? "")) {
    const read = await readCompletion(response.chunks(), elapsedMs);
    return { status, headers: response.headers, ...read, latencyMs: elapsedMs() };
  }
  const text = await readBody(response, MAX_CHAT_BYTES, request.signal);
  if (asksForUsage && (status === 400 || status === 422) && text.includes("stream_options")) {
    refusesOptions.add(url);
    return postStreamed(url, request);
  }
  return { status, headers: response.headers, body: readJson(text, true)?.value ?? text, latencyMs: elapsedMs() };
}

async function readCompletion(
  chunks: AsyncIterable<Uint8Array>,
  elapsedMs: () => number,
): Promise<Pick<StreamedResponse, "body" | "pieces">> {
  const completion: Record<string, unknown> = {};
  const choice: Record<string, unknown> = {};
  const message: Record<string, unknown> = {};
  const pieces: TimedText[] = [];
  for await (const data of eventsIn(chunks)) {
    if (data === "[DONE]") continue;
    const event = readJson(data, true)?.value;
    if (!isRecord(event))
      throw new BrokenReply(`the stream holds an event that is not JSON: ${toJson(data.slice(0, 80))}`);
    if (errorIn(event)) return { body: event };
    const { choices, ...facts } = event;
    const first = Array.isArray(choices) ? choices.find((each) => !valueAt(each, "index")) : undefined;
    const { delta, ...ending } = fieldsOf(first);
    Object.assign(completion, withoutEmpty(facts));
    Object.assign(choice, withoutEmpty(ending));
    addDelta(message, fieldsOf(delta));
    const text = textIn(valueAt(delta, "content")) + textIn(valueAt(delta, "refusal"));
    if (text !== "") pieces.push({ text, afterMs: elapsedMs() });
  }
  // A proxy may close a stream cleanly, even with `[DONE]`, when its provider has broken off.
  if (!choice.finish_reason) throw new BrokenReply("the stream ended before the reply did");
  return { body: { ...completion, choices: [{ ...choice, message }] }, pieces };
}

async function* eventsIn(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => void (data.trim() && events.push(data.trim())) });
  const decoder = new TextDecoder();
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_CHAT_BYTES) throw new BrokenReply("the stream is too long");
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* events.splice(0);
  }
}

function withoutEmpty(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null && value !== ""));
}

/** The fields whose text comes in pieces. Others, such as a call's id and name, are whole and may be repeated. */
const GROWING = /^(content|refusal|reasoning(_content)?|thinking|arguments|text|summary)$/;

function addDelta(whole: Record<string, unknown>, delta: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(delta)) {
    const before = whole[name];
    if (value == null || name === "__proto__") continue;
    if (before === undefined || before === "") whole[name] = Array.isArray(value) ? addItems([], value) : value;
    else if (name === "content" && (Array.isArray(before) || Array.isArray(value))) {
      whole[name] = [...asParts(before), ...asParts(value)];
    } else if (Array.isArray(before) && Array.isArray(value)) addItems(before, value);
    else if (isRecord(before) && isRecord(value)) addDelta(before, value);
    // The piece that signs a block of thinking may repeat all of its text.
    else if (delta.signature && value === before) continue;
    else if (GROWING.test(name) && typeof value === "string") whole[name] = before + value;
  }
}

/**
 * An item continues the one with its index. Gemini gives every call the same index, so another id starts a new one. A
 * block of thinking is whole once it is signed or encrypted.
 */
function addItems(items: unknown[], deltas: unknown[]): unknown[] {
  for (const delta of deltas) {
    const { index, id, type } = fieldsOf(delta);
    const agrees = (item: unknown, name: string, value: unknown): boolean =>
      !value || (valueAt(item, name) ?? value) === value;
    const same = items.findLast(
      (item) => valueAt(item, "index") === index && agrees(item, "id", id) && agrees(item, "type", type),
    );
    if (isRecord(same) && !same.signature && !same.data) addDelta(same, fieldsOf(delta));
    else items.push(delta);
  }
  return items;
}

/** Mistral streams its reasoning as parts, and then its answer as plain text. */
function asParts(content: unknown): unknown[] {
  return Array.isArray(content) ? content : [{ type: "text", text: content }];
}

function textIn(content: unknown): string {
  const texts = asParts(content).map((part) => valueAt(part, "type") === "text" && valueAt(part, "text"));
  return texts.filter((text) => typeof text === "string").join("");
}
