import { snakeCase } from "../declaration.ts";
import { isRecord } from "../validate.ts";

const ABOUT_CALLS = /(?:^|[_-])(?:tool|call|toolcall|action|function|invocation)s?(?:$|[_-])/;
/** What a bot could do, or invites its user to do, was not done. */
const ONLY_OFFERED = /suggest|avail|allow|offer|quick|next|choice|token|schema|definition/;
const NAME_KEYS = ["name", "tool", "tool_name", "toolName"];
const ARGUMENT_KEYS = ["arguments", "args", "input", "params", "tool_input", "toolInput"];
const MAX_DEPTH = 8;

export function isCallShaped(value: unknown): boolean {
  return isRecord(value) && NAME_KEYS.some((key) => key in value) && ARGUMENT_KEYS.some((key) => key in value);
}

/** Whether a key, or the name of an event, speaks of calls that were made. */
export function namesCalls(name: unknown): boolean {
  const words = typeof name === "string" ? snakeCase(name) : "";
  return ABOUT_CALLS.test(words) && !ONLY_OFFERED.test(words);
}

/** Whether the part of a reply that we did not read seems to hold tool calls. */
export function showsCalls(unread: unknown, depth = 0): boolean {
  if (typeof unread !== "object" || unread === null || depth > MAX_DEPTH) return false;
  if (isCallShaped(unread) || namesCalls(Object(unread).type)) return true;
  return Object.entries(unread).some(
    ([key, value]) => !ONLY_OFFERED.test(key) && ((namesCalls(key) && isFilled(value)) || showsCalls(value, depth + 1)),
  );
}

function isFilled(value: unknown): boolean {
  return typeof value === "string" ? !/^(?:none)?$/i.test(value) : Object.keys(Object(value)).length > 0;
}
