import { isBlankText } from "../../core/answer.ts";
import { asText } from "../../core/case.ts";
import { type Location, ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { compileJsonPath } from "../../core/json.ts";
import { type ProviderReply, toWireFields } from "../../core/replies/providers.ts";
import { findStopReason } from "../../core/replies/stop-reason.ts";
import { namesCalls, showsCalls } from "../../core/replies/unread-calls.ts";
import type { Transcript } from "../../core/transcript.ts";
import { isRecord } from "../../core/validate.ts";
import { locate } from "../../core/yaml.ts";
import { excerpt } from "../excerpt.ts";
import { readReply } from "../external.ts";
import type { Piece } from "./events.ts";
import { joinEvents, joinFragments, type ProviderEvent, readProviderEvent } from "./provider-stream.ts";
import type { Endpoint } from "./request.ts";

type Paths = NonNullable<Endpoint["response"]>;
type Part = Exclude<keyof Paths, "done" | "event">;
type Select = (part: Part, value: unknown) => unknown[];
type Fields = Record<string, unknown>;
type ReplyReader = (pieces: Piece[], who: string) => { transcript: Transcript; session?: unknown };

/** A whole body or an event, and what it says if it is in a provider's form. */
type ReadPiece = Piece & { provider?: ProviderEvent };

interface Reply {
  pieces: ReadPiece[];
  records: Fields[];
  provider?: ProviderReply;
  paths: Paths;
  select: Select;
}

const DEFAULT_PATHS = { usage: "$.usage", error: "$.error" };
const REASONING_EVENT = /reasoning|thinking|thought/i;

/** Without a `text` path, a reply is a wire transcript, in a provider's form, or (from a bot) plain text. */
export async function compileReply(paths: Paths, kind: "bot" | "agent", at?: Location): Promise<ReplyReader> {
  const select = await compilePaths(paths, at);
  return (received, who) => {
    const reply = toReply(received, paths, select);
    const isPlain = !paths.text && kind === "bot" && received.every(isText);
    const broken = !isPlain && received.find(({ text, json }) => json === undefined && text.startsWith("{"));
    if (broken) throw new ProofmarkError("subject_unavailable", `${who} sent ${shown([broken])}, which is not JSON`);
    const isWire = !paths.text && !isPlain && !reply.provider;
    const transcript = isWire ? readWire(reply, who, kind) : readAnswer(reply, who, isPlain);
    if (isOutage(transcript, reply)) {
      throw new ProofmarkError("subject_unavailable", `${who} answered with no content, and counted no tokens`);
    }
    return { transcript, session: find(reply, "session").at(-1) };
  };
}

function toReply(received: Piece[], paths: Paths, select: Select): Reply {
  const pieces = received.map((piece): ReadPiece => {
    const isWire = isRecord(piece.json) && ("final_text" in piece.json || "finalText" in piece.json);
    return isRecord(piece.json) && !isWire ? { ...piece, provider: readProviderEvent(piece.json) } : piece;
  });
  const events = pieces.flatMap(({ provider }) => provider ?? []);
  const others = pieces.flatMap(({ json, provider }) => (isRecord(json) && !provider ? [json] : []));
  const records = pieces.map(({ json }) => json).filter(isRecord);
  return { pieces, records, provider: events.length > 0 ? joinEvents(events, others) : undefined, paths, select };
}

function find({ pieces, select }: Reply, part: Part): unknown[] {
  return pieces.flatMap(({ json }) => select(part, json));
}

function readWire(reply: Reply, who: string, kind: "bot" | "agent"): Transcript {
  const more = kind === "bot" ? " Set response.text to the JSONPath of the bot's answer." : "";
  const wire = reply.records.at(-1);
  if (!wire) {
    throw new ProofmarkError("subject_bad_reply", `${who} answered ${shown(reply.pieces)}, not a JSON object.${more}`);
  }
  const streamed = showsCalls(reply.records.slice(0, -1)) && !(wire.tool_calls ?? wire.toolCalls);
  const calls = reply.paths.tool_calls ? callFields(reply) : streamed && { tool_calls_unknown: "unread" };
  return readReply({ ...wire, ...calls, ...mappedFields(reply) }, more);
}

function readAnswer(reply: Reply, who: string, isPlain: boolean): Transcript {
  const { pieces, records, provider, paths } = reply;
  const { said, reasoning } = textsOf(reply, isPlain);
  const stopReason = provider ? provider.stopReason : findStopReason(records);
  const fields: Fields = {
    ...(provider ? toWireFields(provider) : { reasoning, finish_reason: stopReason }),
    ...((paths.tool_calls || !provider) && callFields(reply)),
    ...((paths.text || paths.event || !provider) && { final_text: joinTexts(said) }),
    ...mappedFields(reply),
    first_token_ms: said.find(({ texts }) => texts.some((text) => text !== ""))?.event?.afterMs,
  };
  // A reply that only calls tools, or that was cut off, may have no text. One that has text elsewhere shows a wrong path.
  const hasTextElsewhere = provider ? provider.texts.join("") !== "" : !reasoning && (stopReason ?? "stop") === "stop";
  const isMapped = (paths.text ?? paths.event) !== undefined;
  if (isMapped && said.length === 0 && hasTextElsewhere && !fields.error && !Object(fields.tool_calls).length) {
    const place = `${paths.text ?? "the usual places"}${paths.event ? ` in an event named ${paths.event}` : ""}`;
    const reason = `${who} answered ${shown(pieces)}, which has nothing at ${place}`;
    throw new ProofmarkError("subject_bad_reply", reason, { hint: "Set response.text to the answer's JSONPath." });
  }
  return readReply(fields);
}

/** The pieces that hold the answer, with their texts; and the text of the events that say that they are reasoning. */
function textsOf(reply: Reply, isPlain: boolean): { said: (Piece & { texts: string[] })[]; reasoning: string } {
  const { pieces, paths, select } = reply;
  const said: (Piece & { texts: string[] })[] = [];
  let reasoning = "";
  for (const piece of pieces) {
    const { json, event, provider } = piece;
    const found = isPlain
      ? [plainText(piece)]
      : paths.text
        ? select("text", json).map(asText)
        : (provider?.texts ?? []);
    // A path such as `$.parts[*].text` also matches a provider's reasoning.
    const texts = found.filter((text) => provider?.texts.includes(text) || !provider?.reasoning.includes(text));
    const names = event?.names.filter((name) => typeof name === "string") ?? [];
    if (paths.event && names.includes(paths.event)) said.push({ ...piece, texts });
    else if (names.some((name) => REASONING_EVENT.test(name))) reasoning += texts.join("");
    else if (!(event && paths.event) && !names.some(isToolEvent)) said.push({ ...piece, texts });
  }
  return { said: said.filter(({ texts }) => texts.length > 0), reasoning };
}

/** Such as `tool_result`, or `response.function_call_arguments.delta`. */
function isToolEvent(name: string): boolean {
  return name.split(".").some(namesCalls);
}

/** The calls at `response.tool_calls` or under their usual key. With neither, the reply has no way to show them. */
function callFields(reply: Reply): Fields {
  const { records, paths, pieces } = reply;
  const found = paths.tool_calls
    ? find(reply, "tool_calls")
    : records.map((record) => (Object.hasOwn(record, "tool_calls") ? record.tool_calls : record.toolCalls));
  const listed = found.flat().filter((call) => call != null && call !== "");
  const calls = joinFragments(listed).map((call) => (typeof call === "string" ? { name: call } : call));
  if (calls.length > 0) return { tool_calls: calls, tool_calls_unknown: undefined };
  const hasPlace = paths.tool_calls !== undefined || found.some((each) => each !== undefined);
  // A path that matches nothing may be misspelt, so the rest of the reply must then show no sign of a call.
  const saysNone = found.some(Array.isArray);
  const elsewhere = showsCalls(records, saysNone) || pieces.some(({ event }) => namesCalls(event?.names[0]));
  return { tool_calls: [], tool_calls_unknown: elsewhere ? "unread" : hasPlace ? undefined : "text_only" };
}

/** The passages, usage and error, wherever the paths place them. */
function mappedFields(reply: Reply): Fields {
  const { pieces, records, paths, provider } = reply;
  const failed = !paths.error && records.some(({ status, type }) => status === "error" || type === "abort");
  return {
    ...(paths.context && {
      context: find(reply, "context")
        .flat()
        .map((passage) => toPassage(passage, reply)),
    }),
    usage: Object.assign({}, paths.usage ? {} : provider?.usage, ...find(reply, "usage").filter(isRecord)),
    error:
      find(reply, "error").find(isError) ?? (failed ? `The reply says that it failed: ${shown(pieces)}` : undefined),
  };
}

function toPassage(passage: unknown, { paths, select }: Reply): unknown {
  if (!isRecord(passage)) return passage;
  return {
    ...passage,
    ...(paths.context_id && { id: select("context_id", passage)[0] }),
    ...(paths.context_text && { text: select("context_text", passage)[0] }),
  };
}

/** A model that answers has spent tokens, even on nothing. A server that counts none did not get an answer from it. */
function isOutage(
  { finalText, toolCalls, reasoning, usage, error, stopReason }: Transcript,
  { records, provider }: Reply,
): boolean {
  const isEmpty = isBlankText(finalText) && toolCalls.length === 0 && reasoning === undefined && error === null;
  if (!isEmpty || stopReason !== undefined) return false;
  return usage ? usage.outputTokens === 0 : provider !== undefined && findStopReason(records) === undefined;
}

async function compilePaths(paths: Paths, at?: Location): Promise<Select> {
  const { done: _done, event: _event, ...written } = paths;
  const queries = new Map<string, (value: unknown) => unknown[]>();
  for (const [part, path] of Object.entries({ ...DEFAULT_PATHS, ...written })) {
    try {
      queries.set(part, await compileJsonPath(path));
    } catch (error) {
      throw toProofmarkError(error).locatedAt(locate(paths, part) ?? at);
    }
  }
  return (part, value = null) => (queries.get(part)?.(value) ?? []).filter((match) => match !== null);
}

/** A whole body that is a list or `null` is no answer, though in a stream either can be a token. */
function isText({ json, event }: Piece): boolean {
  return event ? !isRecord(json) : typeof json !== "object";
}

/** A whole body may be a JSON string; in a stream, quotes belong to the text. */
function plainText({ text, json, event }: Piece): string {
  return typeof json === "string" && !event ? json : text;
}

/** The matches in a whole body are separate messages. Those of a stream are tokens, which its end may repeat in full. */
function joinTexts(said: (Piece & { texts: string[] })[]): string {
  return said.reduce((soFar, { texts, event }) => {
    const text = texts.join(event ? "" : "\n");
    return event?.isEnd && text.trim() === soFar.trim() ? soFar : soFar + text;
  }, "");
}

/** `false`, `""`, `{}` and `[]` all say that there is none. */
function isError(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(Object(value)).length > 0 : Boolean(value);
}

function shown(pieces: Piece[]): string {
  return excerpt(pieces.map(({ text }) => text).join(" "), 200);
}
