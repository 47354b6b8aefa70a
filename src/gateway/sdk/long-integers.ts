// The AI SDK reads and writes a tool's arguments as JavaScript numbers, which would round a 64-bit id. So such an
// integer comes through a package as a marked string, and goes back through it as raw JSON.
import { readJson } from "../../core/util/json.ts";
import { mapScalars, toJson } from "../../core/util/long-integers.ts";

const MARK = "proofmark-integer:";
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
/** Where the APIs that give arguments as an object have them. The others give them as text, which is safe. */
const ARGUMENTS_KEY = /^(input|args)$/;

/** Marks the long integers in the tool calls of a reply, or of one line of an event stream. */
export function markIntegers(text: string): string {
  if (!LONG_INTEGER.test(text)) return text;
  const field = /^data:/.exec(text)?.[0] ?? "";
  const reply = readJson(text.slice(field.length), true);
  const mark = (scalar: unknown): unknown => (typeof scalar === "bigint" ? `${MARK}${scalar}` : scalar);
  const markArguments = (key: string, part: unknown): unknown =>
    ARGUMENTS_KEY.test(key) ? mapScalars(part, mark) : part;
  return reply ? field + toJson(reply.value, undefined, markArguments) : text;
}

/** Does so for each line of an event stream, as soon as the line is complete. */
export function markIntegersInEvents(events: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const decoder = new TextDecoder();
  const marked = (lines: string): Uint8Array => Buffer.from(lines.replace(/[^\r\n]+/g, markIntegers));
  let open = "";
  return events.pipeThrough(
    new TransformStream({
      transform(chunk, controller) {
        const text = decoder.decode(chunk, { stream: true });
        const end = text.lastIndexOf("\n") + 1;
        if (end > 0) controller.enqueue(marked(open + text.slice(0, end)));
        open = (end > 0 ? "" : open) + text.slice(end);
      },
      flush: (controller) => controller.enqueue(marked(open)),
    }),
  );
}

export function unmarkIntegers(json: string): string {
  return json.replace(MARKED, "$1");
}

/** A copy that `JSON.stringify` writes with all its digits. */
export function withRawIntegers<Value>(value: Value): Value {
  return mapScalars(value, (scalar) => (typeof scalar === "bigint" ? JSON.rawJSON(String(scalar)) : scalar)) as Value;
}
