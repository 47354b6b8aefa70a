import { createParser } from "eventsource-parser";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { excerpt } from "../excerpt.ts";

/** A whole body, or one event of a stream. */
export interface Piece {
  text: string;
  /** `undefined` when the text is not JSON. */
  json: unknown;
  event?: {
    /** Its name in the stream, and the `type` and `event` of its data. */
    names: unknown[];
    /** It says that the reply is whole. */
    isEnd: boolean;
    /** From the start of the request. */
    afterMs: number;
  };
}

const END_NAMES = ["done", "end", "finish", "message_stop", "message_end", "response.completed", "response.incomplete"];
const ERROR_NAMES: unknown[] = ["error", "response.failed"];
const KEEP_ALIVE = /^(ping|keep-?alive|heartbeat)$/;

/** Reads server-sent events, and throws unless one of them says that the reply is whole. */
export async function readEvents(
  chunks: AsyncIterable<string>,
  who: string,
  done: string | undefined,
  started: number,
): Promise<Piece[]> {
  const endNames: unknown[] = done === undefined ? END_NAMES : [done];
  const pieces: Piece[] = [];
  let whole = done === "close";
  let over = false;
  const parser = createParser({
    onEvent({ event = "", data: text }) {
      if (over || KEEP_ALIVE.test(event)) return;
      const json = readJson(text, true)?.value;
      const fields = isRecord(json) ? json : undefined;
      const names = [event, fields?.type, fields?.event];
      if (names.some((name) => ERROR_NAMES.includes(name))) {
        throw new ProofmarkError("subject_unavailable", `${who} failed: ${excerpt(text, 300)}`);
      }
      const isMark = text.trim() === "[DONE]" || (text === done && done !== "close");
      const isNamedEnd = names.some((name) => endNames.includes(name));
      const isEnd = isMark || isNamedEnd || (done === undefined && isFinal(fields));
      whole ||= isEnd;
      // Usage can follow the other endings, so after those we read on until the server closes.
      over = isMark || (isNamedEnd && (done !== undefined || event === "done"));
      const afterMs = Math.round(performance.now() - started);
      if (fields || !isEnd) pieces.push({ text, json, event: { names, isEnd, afterMs } });
    },
  });
  for await (const chunk of chunks) {
    parser.feed(chunk);
    if (over) break;
  }
  // Servers often leave out the blank line after their last event.
  parser.feed("\n\n");
  if (whole) return pieces;
  throw new ProofmarkError("subject_unavailable", `${who} ended its stream before the event that marks the end`, {
    hint: "If the reply was whole, set response.done to the name of the last event, or to close.",
  });
}

/** Rewrites JSON Lines as server-sent events, one a line. */
export async function* linesAsEvents(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  yield "data:";
  for await (const chunk of chunks) yield chunk.replaceAll("\n", "\n\ndata:");
}

/** The parts of the AI SDK's earlier protocol, by the code that starts their line, as the events that replaced them. */
const DATA_STREAM_TYPES: Record<string, string> = {
  0: "text-delta",
  g: "reasoning-delta",
  9: "tool-call",
  a: "tool-result",
  f: "start-step",
  d: "finish",
  3: "error",
};

export async function* dataStreamAsEvents(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const [type, part] = [DATA_STREAM_TYPES[line.charAt(0)], readJson(line.slice(2), true)?.value];
      if (type) yield `data: ${toJson({ ...(isRecord(part) ? part : { id: "0", delta: part }), type })}\n\n`;
    }
  }
}

function isFinal(fields: Record<string, unknown> = {}): boolean {
  const finishReason = Object(fields.choices)[0]?.finish_reason || Object(fields.candidates)[0]?.finishReason;
  return fields.done === true || Boolean(finishReason) || "final_text" in fields || "finalText" in fields;
}
