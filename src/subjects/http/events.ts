import { createParser } from "eventsource-parser";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { valueAt } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import { excerpt } from "../../core/util/text.ts";

/** A unit of a response: its whole body, or one event if it is a stream. */
export interface Payload {
  text: string;
  /** `undefined` when the text is not JSON. */
  json: unknown;
  event?: {
    /** Its name in the stream, and the `type` and `event` of its data. */
    names: unknown[];
    /** This event marks the end of the reply. */
    isEnd: boolean;
    /** When it arrived, counted from the start of the request. */
    afterMs: number;
  };
}

const END_NAMES = ["done", "end", "finish", "message_stop", "message_end", "response.completed", "response.incomplete"];
const ERROR_NAMES: unknown[] = ["error", "response.failed"];
const KEEP_ALIVE = /^(ping|keep-?alive|heartbeat)$/;

/** Reads server-sent events. Throws unless one of them marks the end, since the reply may otherwise be cut short. */
export async function readEvents(
  chunks: AsyncIterable<string>,
  label: string,
  endEvent: string | undefined,
  started: number,
): Promise<Payload[]> {
  const endNames: unknown[] = endEvent === undefined ? END_NAMES : [endEvent];
  const payloads: Payload[] = [];
  let sawEnd = endEvent === "close";
  let stopReading = false;
  const parser = createParser({
    onEvent({ event = "", data: text }) {
      if (stopReading || KEEP_ALIVE.test(event)) return;
      const json = readJson(text, true)?.value;
      const fields = isRecord(json) ? json : undefined;
      const names = [event, fields?.type, fields?.event];
      if (names.some((name) => ERROR_NAMES.includes(name))) {
        throw new ProofmarkError("subject_unavailable", `${label} failed: ${excerpt(text, 300)}`);
      }
      const isEndMarker = text.trim() === "[DONE]" || (text === endEvent && endEvent !== "close");
      const isNamedEnd = names.some((name) => endNames.includes(name));
      const isEnd = isEndMarker || isNamedEnd || (endEvent === undefined && isFinal(fields));
      sawEnd ||= isEnd;
      // Usage can follow the other endings, so after those we read on until the server closes.
      stopReading = isEndMarker || (isNamedEnd && (endEvent !== undefined || event === "done"));
      const afterMs = Math.round(steadyNow() - started);
      if (fields || !isEnd) payloads.push({ text, json, event: { names, isEnd, afterMs } });
    },
  });
  for await (const chunk of chunks) {
    parser.feed(chunk);
    if (stopReading) break;
  }
  // Servers often leave out the blank line after their last event.
  parser.feed("\n\n");
  if (sawEnd) return payloads;
  throw new ProofmarkError("subject_unavailable", `${label} ended its stream before the event that marks the end`, {
    hint: "If the reply was whole, set response.done to the name of the last event, or to close.",
  });
}

/** Rewrites JSON Lines as server-sent events, one a line. */
export async function* linesAsEvents(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  yield "data:";
  for await (const chunk of chunks) yield chunk.replaceAll("\n", "\n\ndata:");
}

/**
 * In the AI SDK's earlier data stream, a code starts each line. This maps the codes to the event types that replaced
 * them.
 */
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
  const finishReason = valueAt(fields.choices, 0, "finish_reason") || valueAt(fields.candidates, 0, "finishReason");
  return fields.done === true || Boolean(finishReason) || "final_text" in fields || "finalText" in fields;
}
