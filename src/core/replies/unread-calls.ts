import { isRecord } from "../config/validate.ts";
import type { Transcript } from "../model/transcript.ts";

const ABOUT_CALLS = /(?:^|[\s._-])(?:tool|call|toolcall|action|function|invocation)s?(?:$|[\s._-])/;
/** What a bot could do, what it invites its user to do and what a row expects of it were not done. */
const NOT_DONE = /suggest|avail|allow|offer|quick|next|choice|token|schema|definition|expect|forbid|should/;
const MAX_DEPTH = 8;

export const ARGUMENT_KEYS = ["arguments", "args", "kwargs", "tool_args", "tool_kwargs", "tool_input", "toolInput"];

/**
 * How a reply stands to the place where its calls are read:
 * - `present`: it has that place, if only as an empty list.
 * - `optional`: it is in a known form, which leaves the place out when there are no calls.
 * - `absent`: it lacks the place, perhaps because there were no calls, and perhaps because they are in another list.
 * - `none`: it has no such place.
 */
export type CallPlace = "present" | "optional" | "absent" | "none";

/** The one rule for whether the calls that were `read` from a reply can be taken for all of its calls. */
export function whyCallsUnknown(read: unknown[], place: CallPlace, unread: unknown): Transcript["toolCallsUnknown"] {
  const names = new Set(read.map(nameOfCall));
  if (somePart(unread, (part) => isCallShaped(part) && !names.has(nameOfCall(part)))) return "unread";
  if (read.length > 0 || place === "present") return undefined;
  if (somePart(unread, mentionsCalls) || (place === "absent" && holdsList(unread))) return "unread";
  return place === "none" ? "text_only" : undefined;
}

export function isCallShaped(value: unknown): boolean {
  if (!isRecord(value) || typeof (value.name ?? value.tool ?? value.tool_name ?? value.toolName) !== "string")
    return false;
  return ARGUMENT_KEYS.some((key) => key in value) || ("input" in value && namesCalls(value.type));
}

/** Whether a key, a column or the name of an event speaks of calls that were made. */
export function namesCalls(name: unknown): boolean {
  const words = typeof name === "string" ? name.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase() : "";
  return ABOUT_CALLS.test(words) && !NOT_DONE.test(words);
}

function nameOfCall(call: unknown): unknown {
  const { function: inner, name, tool, tool_name, toolName } = Object(call);
  return typeof call === "string" ? call : (name ?? tool ?? tool_name ?? toolName ?? Object(inner).name);
}

function mentionsCalls(part: unknown, key: string): boolean {
  if (typeof part !== "string") return namesCalls(key) && somePart(part, isText);
  // A single word under `action` or `call_id` is as likely a kind of reply, or a telephone call.
  return ["type", "event"].includes(key)
    ? namesCalls(part)
    : /tool|function/i.test(key) && namesCalls(key) && isText(part);
}

/** A call has a name; counts and flags alone do not make one. */
function isText(part: unknown): boolean {
  return typeof part === "string" && !/^(?:none)?$/i.test(part);
}

export function holdsList(value: unknown): boolean {
  return somePart(value, (part) => Array.isArray(part) && part.length > 0);
}

function somePart(value: unknown, test: (part: unknown, key: string) => boolean, depth = 0): boolean {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return false;
  return Object.entries(value).some(
    ([key, part]) => !NOT_DONE.test(key) && (test(part, key) || somePart(part, test, depth + 1)),
  );
}
