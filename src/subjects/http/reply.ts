import { isRecord } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { isFrameworkResult, readFrameworkResult } from "../../core/replies/frameworks/forms.ts";
import type { Turn } from "../../core/replies/frameworks/run-log.ts";
import { type ProviderReply, toWireFields } from "../../core/replies/providers.ts";
import { findStopReason } from "../../core/replies/stop-reason.ts";
import { type CallsField, holdsList, whyCallsUnknown } from "../../core/replies/unread-calls.ts";
import { snakeKeys } from "../../core/replies/wire.ts";
import { type Fields, fieldsOf } from "../../core/util/collections.ts";
import { excerpt } from "../../core/util/text.ts";
import { readReply } from "../external/external.ts";
import type { Payload } from "./events.ts";
import { joinEvents, joinFragments, mergeRecords, readProviderEvent } from "./provider-stream.ts";
import { ReplyPaths, type ResponsePaths } from "./reply-paths.ts";
import { isPlainText, type ParsedPayload, readText } from "./reply-text.ts";
import type * as UiStream from "./ui-stream.ts";

type ReplyReader = (payloads: Payload[], label: string, turn: Turn) => { transcript: Transcript; session?: unknown };

interface ParsedReply {
  payloads: ParsedPayload[];
  records: Fields[];
  isStream: boolean;
  /** The bodies or events that are in a provider's format, joined into one reply. */
  provider?: ProviderReply;
  paths: ReplyPaths;
}

/**
 * Makes the function that turns a response into a transcript. Without a `text` path, the response must be a wire
 * transcript, in a provider's format, or (from a bot) plain text.
 */
export async function compileReply(written: ResponsePaths, kind: "bot" | "agent", at?: Location): Promise<ReplyReader> {
  const paths = await ReplyPaths.compile(written, at);
  return (payloads, label, turn) => {
    const reply = parseReply(payloads, paths);
    const isPlain = !written.text && kind === "bot" && isPlainText(payloads);
    const broken = !isPlain && payloads.find(({ text, json }) => json === undefined && text.startsWith("{"));
    if (broken)
      throw new ProofmarkError("subject_unavailable", `${label} sent ${quoteReply([broken])}, which is not JSON`);
    const isWire = !written.text && !isPlain && !reply.provider;
    const transcript = isWire ? readWire(reply, label, kind, turn) : readMapped(reply, label, isPlain);
    if (isEmptyOutage(transcript, reply)) {
      throw new ProofmarkError("subject_unavailable", `${label} answered with no content, and counted no tokens`);
    }
    return { transcript, session: selectAll(reply, "session").at(-1) };
  };
}

function parseReply(received: Payload[], paths: ReplyPaths): ParsedReply {
  const payloads = received.map((payload): ParsedPayload => {
    const { json } = payload;
    const isWhole = !isRecord(json) || "final_text" in json || "finalText" in json || isFrameworkResult(json);
    return isWhole ? payload : { ...payload, provider: readProviderEvent(json) };
  });
  const events = payloads.flatMap(({ provider }) => provider ?? []);
  const others = payloads.flatMap(({ json, provider }) => (isRecord(json) && !provider ? [json] : []));
  return {
    payloads,
    records: payloads.map(({ json }) => json).filter(isRecord),
    isStream: payloads.some(({ event }) => event),
    provider: events.length > 0 ? joinEvents(events, others) : undefined,
    paths,
  };
}

function selectAll({ payloads, paths }: ParsedReply, part: Parameters<ReplyPaths["select"]>[0]): unknown[] {
  return payloads.flatMap(({ json }) => paths.select(part, json));
}

/** Reads a reply that is a wire transcript or a framework's result. In a stream, that is the last event. */
function readWire(reply: ParsedReply, label: string, kind: "bot" | "agent", turn: Turn): Transcript {
  const note = kind === "bot" ? " Set response.text to the JSONPath of the bot's answer." : "";
  const last = reply.records.at(-1);
  const wire = readFrameworkResult(last, turn)?.fields ?? last;
  if (!wire) {
    throw new ProofmarkError(
      "subject_bad_reply",
      `${label} answered ${quoteReply(reply.payloads)}, not a JSON object.${note}`,
    );
  }
  const isMapped = reply.paths.written.tool_calls !== undefined;
  const transcript = readReply({ ...wire, ...(isMapped && callFields(reply)), ...mappedFields(reply, wire) }, note);
  const field = "tool_calls" in wire || "toolCalls" in wire ? "present" : "optional";
  transcript.toolCallsUnknown ??= whyCallsUnknown(transcript.toolCalls, field, reply.records.slice(0, -1));
  return transcript;
}

/** Reads a reply by the bot's JSONPaths, by a provider's format, or as plain text. */
function readMapped(reply: ParsedReply, label: string, isPlain: boolean): Transcript {
  const { payloads, records, provider, paths } = reply;
  const { text, reasoning, firstTokenMs } = readText(payloads, paths, isPlain);
  const customFormatFields = (): Fields => ({
    reasoning: reasoning || records.map((record) => record.reasoning).find((each) => typeof each === "string"),
    finish_reason: findStopReason(payloads.map(({ json }) => json)),
  });
  // If the path finds the same text as the provider's format does, we keep the latter, which also separates the
  // messages.
  const isProviderText = provider !== undefined && withoutNewlines(text) === withoutNewlines(provider.texts.join(""));
  const own = provider ? providerFields(reply, provider) : customFormatFields();
  const fields: Fields = {
    ...own,
    ...((paths.written.tool_calls || !provider) && callFields(reply)),
    ...(!isProviderText && { final_text: text ?? "" }),
    // Messages that hold the calls are kept, and others only if their text is the answer's.
    ...(!isProviderText && !isUiStream(reply) && { messages: undefined }),
    ...mappedFields(reply, own),
    first_token_ms: firstTokenMs,
  };
  if (text !== undefined || fields.error || hasNoText(reply, fields)) return readReply(fields);
  const { text: path = "the usual places", event } = paths.written;
  const field = event ? `${path} in an event named ${event}` : path;
  const reason = `${label} answered ${quoteReply(payloads)}, which has nothing at ${field}`;
  throw new ProofmarkError("subject_bad_reply", reason, { hint: "Set response.text to the answer's JSONPath." });
}

function providerFields(reply: ParsedReply, provider: ProviderReply): Fields {
  if (!isUiStream(reply)) return toWireFields(provider);
  const fields = (require("./ui-stream.ts") as typeof UiStream).readUiStream(reply.records);
  const calls = reply.records.filter((event) => "toolCallId" in event);
  fields.tool_calls_unknown ??= whyCallsUnknown(calls, "optional", provider.unread);
  return fields;
}

function isUiStream({ payloads }: ParsedReply): boolean {
  return payloads.some(({ provider }) => provider?.isUiEvent);
}

function withoutNewlines(text = ""): string {
  return text.replaceAll("\n", "");
}

/** For a reply in which no text was found: whether it really has none, as opposed to the path being wrong. */
function hasNoText({ payloads, records, provider, paths, isStream }: ParsedReply, fields: Fields): boolean {
  if (provider) return provider.texts.join("") === "";
  if (!isStream && paths.hasField("text", payloads[0]?.json)) return true;
  const unread = records.flatMap((record) => Object.values(fieldsOf(paths.unmapped(record))));
  const hasProse = unread.some((value) => typeof value === "string" && value !== fields.reasoning && /\s/.test(value));
  return !hasProse && (Boolean(fields.reasoning) || (Array.isArray(fields.tool_calls) && fields.tool_calls.length > 0));
}

/** The calls at `response.tool_calls`, or else under their usual key. */
function callFields(reply: ParsedReply): Fields {
  const { payloads, records, paths, isStream } = reply;
  const usual = records.flatMap((record) =>
    ["tool_calls", "toolCalls"].flatMap((key) => (key in record ? [record[key]] : [])),
  );
  const found = paths.written.tool_calls ? selectAll(reply, "tool_calls") : usual;
  const calls = joinFragments(found.flat().filter((call) => call != null && call !== ""));
  let field: CallsField = paths.written.tool_calls
    ? presenceOf(reply, "tool_calls")
    : usual.length > 0
      ? "present"
      : "none";
  // One event's empty list says nothing about the other events.
  if (isStream && field === "present") field = "optional";
  const unread = payloads.map(({ json, event }) => ({ event: event?.names[0], body: paths.unmapped(json) }));
  const tool_calls_unknown = whyCallsUnknown(calls, "present", records) ?? whyCallsUnknown(calls, field, { ...unread });
  return { tool_calls: calls, tool_calls_unknown };
}

/**
 * Whether the reply has the field that a path names. A missing field may mean a misspelt path, except in a stream,
 * which sends no event for an empty field.
 */
function presenceOf({ payloads, paths, isStream }: ParsedReply, part: "tool_calls" | "context"): CallsField {
  if (paths.written.omits_empty || payloads.some(({ json }) => paths.hasField(part, json))) return "present";
  return isStream ? "optional" : "absent";
}

/** The passages, usage, extra fields and error, wherever the paths place them. `own` is what the reply's form gave. */
function mappedFields(reply: ParsedReply, own: Fields): Fields {
  const { payloads, records, paths } = reply;
  const failed = !paths.written.error && records.some(({ status, type }) => status === "error" || type === "abort");
  return {
    ...(paths.written.context && { context: passagesOf(reply) }),
    ...(paths.written.extra && { extra: { ...fieldsOf(own.extra), ...paths.selectExtra(records) } }),
    usage: usageOf(reply, own.usage),
    error:
      selectAll(reply, "error").find(isError) ??
      (failed ? `The reply says that it failed: ${quoteReply(payloads)}` : undefined),
  };
}

function usageOf(reply: ParsedReply, own: unknown): Fields | undefined {
  const { records, paths } = reply;
  const found = mergeRecords([paths.written.usage ? {} : own, ...selectAll(reply, "usage")]);
  if (!paths.written.input_tokens && !paths.written.output_tokens) return found;
  const usage = snakeKeys(found);
  const countOf = (key: "input_tokens" | "output_tokens", otherName: string): number => {
    if (!paths.written[key]) return Number(usage[key] ?? usage[otherName]);
    // The matches in one body are the counts of several calls. In a stream, a later count replaces an earlier one.
    const matches = records.map((record) => paths.select(key, record)).findLast(({ length }) => length > 0);
    return matches?.reduce((total: number, count) => total + Number(count), 0) ?? Number.NaN;
  };
  const [input, output] = [countOf("input_tokens", "prompt_tokens"), countOf("output_tokens", "completion_tokens")];
  // Half of the usage would be priced as if it were the whole.
  return Number.isNaN(input + output) ? undefined : { ...usage, input_tokens: input, output_tokens: output };
}

/**
 * The retrieved passages. They are unknown (`undefined`) if the path finds nothing and the reply has another list that
 * could hold them.
 */
function passagesOf(reply: ParsedReply): unknown[] | undefined {
  const { payloads, paths } = reply;
  if (presenceOf(reply, "context") === "absent" && holdsList(paths.unmapped(payloads[0]?.json))) return undefined;
  const withOwnKeys = (passage: Fields): Fields => ({
    ...passage,
    ...(paths.written.context_id && { id: paths.select("context_id", passage)[0] }),
    ...(paths.written.context_text && { text: paths.select("context_text", passage)[0] }),
  });
  return selectAll(reply, "context")
    .flat()
    .map((passage) => (isRecord(passage) ? withOwnKeys(passage) : passage));
}

/**
 * Whether an empty reply is the server's failure. A model spends tokens even on an empty answer, so with none counted
 * no model answered.
 */
function isEmptyOutage(transcript: Transcript, { records, provider }: ParsedReply): boolean {
  const { finalText, toolCalls, reasoning, usage, error, stopReason } = transcript;
  if (!isBlankText(finalText) || toolCalls.length > 0 || (reasoning ?? error ?? stopReason) !== undefined) return false;
  return usage ? usage.outputTokens === 0 : provider !== undefined && findStopReason(records) === undefined;
}

/** `false`, `""`, `{}` and `[]` all mean that there is no error. */
function isError(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(fieldsOf(value)).length > 0 : Boolean(value);
}

function quoteReply(payloads: Payload[]): string {
  return excerpt(payloads.map(({ text }) => text).join(" "), 200);
}
