import { isRecord } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { type ProviderReply, toWireFields } from "../../core/replies/providers.ts";
import { findStopReason } from "../../core/replies/stop-reason.ts";
import { type CallPlace, holdsList, whyCallsUnknown } from "../../core/replies/unread-calls.ts";
import { excerpt } from "../excerpt.ts";
import { readReply } from "../external/external.ts";
import type { Piece } from "./events.ts";
import { joinEvents, joinFragments, mergeRecords, readProviderEvent } from "./provider-stream.ts";
import { type Paths, ReplyPaths } from "./reply-paths.ts";
import { isPlainText, type ReadPiece, readText } from "./reply-text.ts";

type Fields = Record<string, unknown>;
type ReplyReader = (pieces: Piece[], who: string) => { transcript: Transcript; session?: unknown };

interface Reply {
  pieces: ReadPiece[];
  records: Fields[];
  isStream: boolean;
  /** All of its pieces that are in a provider's form, as one. */
  provider?: ProviderReply;
  paths: ReplyPaths;
}

/** Without a `text` path, a reply is a wire transcript, in a provider's form, or (from a bot) plain text. */
export async function compileReply(written: Paths, kind: "bot" | "agent", at?: Location): Promise<ReplyReader> {
  const paths = await ReplyPaths.compile(written, at);
  return (pieces, who) => {
    const reply = toReply(pieces, paths);
    const isPlain = !written.text && kind === "bot" && isPlainText(pieces);
    const broken = !isPlain && pieces.find(({ text, json }) => json === undefined && text.startsWith("{"));
    if (broken) throw new ProofmarkError("subject_unavailable", `${who} sent ${shown([broken])}, which is not JSON`);
    const isWire = !written.text && !isPlain && !reply.provider;
    const transcript = isWire ? readWire(reply, who, kind) : readMapped(reply, who, isPlain);
    if (isEmptyOutage(transcript, reply)) {
      throw new ProofmarkError("subject_unavailable", `${who} answered with no content, and counted no tokens`);
    }
    return { transcript, session: find(reply, "session").at(-1) };
  };
}

function toReply(received: Piece[], paths: ReplyPaths): Reply {
  const pieces = received.map((piece): ReadPiece => {
    const isWire = isRecord(piece.json) && ("final_text" in piece.json || "finalText" in piece.json);
    return isRecord(piece.json) && !isWire ? { ...piece, provider: readProviderEvent(piece.json) } : piece;
  });
  const events = pieces.flatMap(({ provider }) => provider ?? []);
  const others = pieces.flatMap(({ json, provider }) => (isRecord(json) && !provider ? [json] : []));
  return {
    pieces,
    records: pieces.map(({ json }) => json).filter(isRecord),
    isStream: pieces.some(({ event }) => event),
    provider: events.length > 0 ? joinEvents(events, others) : undefined,
    paths,
  };
}

function find({ pieces, paths }: Reply, part: Parameters<ReplyPaths["select"]>[0]): unknown[] {
  return pieces.flatMap(({ json }) => paths.select(part, json));
}

/** A stream's last event is the wire transcript. */
function readWire(reply: Reply, who: string, kind: "bot" | "agent"): Transcript {
  const more = kind === "bot" ? " Set response.text to the JSONPath of the bot's answer." : "";
  const wire = reply.records.at(-1);
  if (!wire) {
    throw new ProofmarkError("subject_bad_reply", `${who} answered ${shown(reply.pieces)}, not a JSON object.${more}`);
  }
  const isMapped = reply.paths.written.tool_calls !== undefined;
  const transcript = readReply({ ...wire, ...(isMapped && callFields(reply)), ...mappedFields(reply) }, more);
  const place = "tool_calls" in wire || "toolCalls" in wire ? "present" : "optional";
  transcript.toolCallsUnknown ??= whyCallsUnknown(transcript.toolCalls, place, reply.records.slice(0, -1));
  return transcript;
}

function readMapped(reply: Reply, who: string, isPlain: boolean): Transcript {
  const { pieces, records, provider, paths } = reply;
  const { text, reasoning, firstTokenMs } = readText(pieces, paths, isPlain);
  const ownForm = (): Fields => ({
    reasoning: reasoning || records.map((record) => record.reasoning).find((each) => typeof each === "string"),
    finish_reason: findStopReason(pieces.map(({ json }) => json)),
  });
  // Where a path finds just what the provider's form says, the form also tells its separate messages apart.
  const isProviderText = provider !== undefined && unbroken(text) === unbroken(provider.texts.join(""));
  const fields: Fields = {
    ...(provider ? toWireFields(provider) : ownForm()),
    ...((paths.written.tool_calls || !provider) && callFields(reply)),
    ...(!isProviderText && { final_text: text ?? "", messages: undefined }),
    ...mappedFields(reply),
    first_token_ms: firstTokenMs,
  };
  if (text !== undefined || fields.error || isSilent(reply, fields)) return readReply(fields);
  const { text: path = "the usual places", event } = paths.written;
  const place = event ? `${path} in an event named ${event}` : path;
  const reason = `${who} answered ${shown(pieces)}, which has nothing at ${place}`;
  throw new ProofmarkError("subject_bad_reply", reason, { hint: "Set response.text to the answer's JSONPath." });
}

function unbroken(text = ""): string {
  return text.replaceAll("\n", "");
}

/** Of a reply in which no text was found: whether it really has none, so that the path is not to blame. */
function isSilent({ pieces, records, provider, paths, isStream }: Reply, fields: Fields): boolean {
  if (provider) return provider.texts.join("") === "";
  if (!isStream && paths.hasPlace("text", pieces[0]?.json)) return true;
  const unread = records.flatMap((record) => Object.values(Object(paths.unmapped(record))));
  const hasProse = unread.some((value) => typeof value === "string" && value !== fields.reasoning && /\s/.test(value));
  return !hasProse && (Boolean(fields.reasoning) || Object(fields.tool_calls).length > 0);
}

/** The calls at `response.tool_calls`, or else under their usual key. */
function callFields(reply: Reply): Fields {
  const { pieces, records, paths, isStream } = reply;
  const usual = records.flatMap((record) =>
    ["tool_calls", "toolCalls"].flatMap((key) => (key in record ? [record[key]] : [])),
  );
  const found = paths.written.tool_calls ? find(reply, "tool_calls") : usual;
  const calls = joinFragments(found.flat().filter((call) => call != null && call !== ""));
  let place: CallPlace = paths.written.tool_calls
    ? placeOf(reply, "tool_calls")
    : usual.length > 0
      ? "present"
      : "none";
  // One event's empty list says nothing about the other events.
  if (isStream && place === "present") place = "optional";
  const unread = pieces.map(({ json, event }) => ({ event: event?.names[0], body: paths.unmapped(json) }));
  const tool_calls_unknown = whyCallsUnknown(calls, "present", records) ?? whyCallsUnknown(calls, place, { ...unread });
  return { tool_calls: calls, tool_calls_unknown };
}

/** A path that finds nothing may be misspelt. In a stream, though, a part with nothing in it simply has no event. */
function placeOf({ pieces, paths, isStream }: Reply, part: "tool_calls" | "context"): CallPlace {
  if (paths.written.omits_empty || pieces.some(({ json }) => paths.hasPlace(part, json))) return "present";
  return isStream ? "optional" : "absent";
}

/** The passages, usage and error, wherever the paths place them. */
function mappedFields(reply: Reply): Fields {
  const { pieces, records, paths, provider } = reply;
  const failed = !paths.written.error && records.some(({ status, type }) => status === "error" || type === "abort");
  return {
    ...(paths.written.context && { context: passagesOf(reply) }),
    usage: mergeRecords([paths.written.usage ? {} : provider?.usage, ...find(reply, "usage")]),
    error:
      find(reply, "error").find(isError) ?? (failed ? `The reply says that it failed: ${shown(pieces)}` : undefined),
  };
}

/** `undefined` when the path finds nothing, and the passages could be in another list. */
function passagesOf(reply: Reply): unknown[] | undefined {
  const { pieces, paths } = reply;
  if (placeOf(reply, "context") === "absent" && holdsList(paths.unmapped(pieces[0]?.json))) return undefined;
  const withOwnKeys = (passage: Fields): Fields => ({
    ...passage,
    ...(paths.written.context_id && { id: paths.select("context_id", passage)[0] }),
    ...(paths.written.context_text && { text: paths.select("context_text", passage)[0] }),
  });
  return find(reply, "context")
    .flat()
    .map((passage) => (isRecord(passage) ? withOwnKeys(passage) : passage));
}

/** A model that answers has spent tokens, even on nothing. A server that counts none did not get an answer from it. */
function isEmptyOutage(transcript: Transcript, { records, provider }: Reply): boolean {
  const { finalText, toolCalls, reasoning, usage, error, stopReason } = transcript;
  if (!isBlankText(finalText) || toolCalls.length > 0 || (reasoning ?? error ?? stopReason) !== undefined) return false;
  return usage ? usage.outputTokens === 0 : provider !== undefined && findStopReason(records) === undefined;
}

/** `false`, `""`, `{}` and `[]` all say that there is none. */
function isError(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(Object(value)).length > 0 : Boolean(value);
}

function shown(pieces: Piece[]): string {
  return excerpt(pieces.map(({ text }) => text).join(" "), 200);
}
