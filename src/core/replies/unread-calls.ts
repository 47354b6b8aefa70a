import { isRecord } from "../config/validate.ts";
import type { Transcript } from "../model/transcript.ts";
import { fieldsOf, valueAt } from "../util/collections.ts";

const CALL_WORDS = /(?:^|[\s._-])(?:tool|call|toolcall|action|function|invocation)s?(?:$|[\s._-])/;
/**
 * Keys for calls that were not made: those that a bot has available, those that it suggests, and those that a row
 * expects.
 */
const NOT_MADE = /suggest|avail|allow|offer|quick|next|choice|token|schema|definition|expect|forbid|should/;
const MAX_DEPTH = 8;

export const ARGUMENT_KEYS = ["arguments", "args", "kwargs", "tool_args", "tool_kwargs", "tool_input", "toolInput"];

/**
 * Whether a reply has the field from which its calls are read:
 * - `present`: it has the field, if only as an empty list.
 * - `optional`: it is in a known format, which leaves the field out when there are no calls.
 * - `absent`: it lacks the field, perhaps because there were no calls, and perhaps because they are in another list.
 * - `none`: its format has no such field.
 */
export type CallsField = "present" | "optional" | "absent" | "none";

/**
 * Whether the calls that were read from a reply may not be all of its calls, and why. A check such as "never calls this
 * tool" must not pass on calls that we missed. `unread` is the rest of the reply, which is searched for signs of calls.
 */
export function whyCallsUnknown(read: unknown[], field: CallsField, unread: unknown): Transcript["toolCallsUnknown"] {
  const names = new Set(read.map(nameOfCall));
  if (somePart(unread, (part) => isCallShaped(part) && !names.has(nameOfCall(part)))) return "unread";
  if (read.length > 0 || field === "present") return undefined;
  if (somePart(unread, mentionsCalls) || (field === "absent" && holdsList(unread))) return "unread";
  return field === "none" ? "text_only" : undefined;
}

/** The tool's name in a call, under whichever key its framework uses. */
export function toolNameIn(call: Record<string, unknown>): unknown {
  return call.name ?? call.tool ?? call.tool_name ?? call.toolName;
}

export function isCallShaped(value: unknown): boolean {
  if (!isRecord(value) || typeof toolNameIn(value) !== "string") return false;
  return ARGUMENT_KEYS.some((key) => key in value) || ("input" in value && suggestsToolCalls(value.type));
}

/** Whether the name of a key, a column or an event suggests tool calls that were made. */
export function suggestsToolCalls(name: unknown): boolean {
  const words = typeof name === "string" ? name.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase() : "";
  return CALL_WORDS.test(words) && !NOT_MADE.test(words);
}

function nameOfCall(call: unknown): unknown {
  return typeof call === "string" ? call : (toolNameIn(fieldsOf(call)) ?? valueAt(call, "function", "name"));
}

function mentionsCalls(part: unknown, key: string): boolean {
  if (typeof part !== "string") return suggestsToolCalls(key) && somePart(part, isText);
  // A string under `action` or `call_id` does not count. It is just as likely a type of reply, or a telephone call.
  return ["type", "event"].includes(key)
    ? suggestsToolCalls(part)
    : /tool|function/i.test(key) && suggestsToolCalls(key) && isText(part);
}

/** A call has a name, so a field with only counts and flags holds no call. */
function isText(part: unknown): boolean {
  return typeof part === "string" && !/^(?:none)?$/i.test(part);
}

export function holdsList(value: unknown): boolean {
  return somePart(value, (part) => Array.isArray(part) && part.length > 0);
}

function somePart(value: unknown, test: (part: unknown, key: string) => boolean, depth = 0): boolean {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return false;
  return Object.entries(value).some(
    ([key, part]) => !NOT_MADE.test(key) && (test(part, key) || somePart(part, test, depth + 1)),
  );
}
