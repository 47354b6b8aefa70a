import { snakeCase } from "../declaration.ts";
import { isRecord } from "../validate.ts";

const ABOUT_CALLS = /(?:^|[_-])(?:tool|call|toolcall|action|function|invocation)s?(?:$|[_-])/;
/** What a bot could do, or invites its user to do, was not done. */
const ONLY_OFFERED = /suggest|avail|allow|offer|quick|next|choice|token|schema|definition/;
const MAX_DEPTH = 8;

export function isCallShaped(value: unknown): boolean {
  if (!isRecord(value) || (value.name ?? value.tool ?? value.tool_name ?? value.toolName) === undefined) return false;
  return "arguments" in value || "args" in value || ("input" in value && namesCalls(value.type));
}

/** Whether a key, or the name of an event, speaks of calls that were made. */
export function namesCalls(name: unknown): boolean {
  const words = typeof name === "string" ? snakeCase(name) : "";
  return ABOUT_CALLS.test(words) && !ONLY_OFFERED.test(words);
}

/**
 * Whether the part of a reply that we did not read seems to hold tool calls. Where the reply `saysNone`, with an empty
 * list in the right place, only what has the very shape of a call speaks against that.
 */
export function showsCalls(unread: unknown, saysNone = false, depth = 0): boolean {
  if (typeof unread !== "object" || unread === null || depth > MAX_DEPTH) return false;
  if (isCallShaped(unread) || (!saysNone && namesCalls(Object(unread).type))) return true;
  return Object.entries(unread).some(([key, value]) => {
    if (ONLY_OFFERED.test(key)) return false;
    // A single word under `action` or `call_id` is as likely a kind of reply, or a telephone call.
    const isSign = !saysNone && namesCalls(key) && (typeof value !== "string" || /tool|function/i.test(key));
    return (isSign && holdsText(value, depth)) || showsCalls(value, saysNone, depth + 1);
  });
}

/** A call has a name; counts and flags alone do not make one. */
function holdsText(value: unknown, depth: number): boolean {
  if (typeof value === "string") return !/^(?:none)?$/i.test(value);
  return depth < MAX_DEPTH && Object.values(Object(value)).some((part) => holdsText(part, depth + 1));
}
