import { isRecord } from "../validate.ts";

/** `cut`: by a cap on tokens or steps. `filtered`: by a content filter. `failed`: by a fault of the server. */
export type EarlyEnd = "cut" | "filtered" | "failed";

const EARLY_ENDS: Record<EarlyEnd, RegExp> = {
  cut: /^(?:(?:model_)?length|max_?(?:(?:output|completion|new)_?)?tokens|model_context_window_exceeded|max_(?:turns|steps)|pause_turn|incomplete)$/i,
  filtered: /^(?:content[_-]filter(?:ed)?|refusal|safety|recitation|blocklist|prohibited_content|spii)$/i,
  failed: /^(?:error|abort(?:ed)?|insufficient_system_resource)$/i,
};

/** What a tool was given or returned may describe some other reply. */
const TOOL_DATA = /^(?:tool_?calls|arguments|args|input)$/i;
const MAX_DEPTH = 5;

export function isStopKey(key: string): boolean {
  return /^(?:finish|stop|done)_?reason$/i.test(key);
}

/** What a stop reason means, in any provider's wording. `undefined` when the model ended its reply by itself. */
export function earlyEndOf(stopReason: unknown): EarlyEnd | undefined {
  if (typeof stopReason !== "string") return undefined;
  return (Object.keys(EARLY_ENDS) as EarlyEnd[]).find((end) => EARLY_ENDS[end].test(stopReason));
}

/** The stop reason in a reply of any shape: the outermost, and in a list the last. */
export function findStopReason(reply: unknown, depth = 0): string | undefined {
  if (typeof reply !== "object" || reply === null || depth > MAX_DEPTH) return undefined;
  const entries = Object.entries(reply);
  // vLLM gives the stop word as `stop_reason`, after the `finish_reason` that counts.
  const own = isRecord(reply) && entries.find(([key, value]) => isStopKey(key) && typeof value === "string");
  if (own) return own[1];
  for (const [key, part] of entries.reverse()) {
    const found = TOOL_DATA.test(key) ? undefined : findStopReason(part, depth + 1);
    if (found !== undefined) return found;
  }
  return undefined;
}
