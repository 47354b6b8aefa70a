import { valueAt } from "../util/collections.ts";
/**
 * Why a reply ended early. `cut`: it hit a limit, or the model wrote a malformed call. `filtered`: a content filter
 * stopped it. `failed`: the server failed.
 */
export type EarlyEnd = "cut" | "filtered" | "failed";

const EARLY_ENDS: Record<EarlyEnd, RegExp> = {
  cut: /^(?:(?:model_)?length|limit|max_?(?:(?:output|completion|new)_?)?tokens|model_context_window_exceeded|max_(?:turns|steps)|pause_turn|incomplete|malformed_\w+|(?:unexpected|too_many)_tool_calls?|schema_enforcement_failed)$/i,
  filtered:
    /^(?:content[_-]filter(?:ed)?|guardrail_intervened|refusal|(?:image_)?(?:safety|recitation|prohibited_content)|blocklist|spii)$/i,
  failed: /^(?:error|failed|cancelled|abort(?:ed)?|interrupted|in_progress|queued|insufficient_system_resource)$/i,
};

/**
 * The keys under which a reply may keep its own stop reason. Under any other key, a stop reason belongs to an inner
 * step or a tool.
 */
const WRAPPER_KEY =
  /^(?:\d+|choices|candidates|generations|results?|(?:response_?)?meta(?:data)?|generation_info|details|data|raw|response|body|output|message|delta|completion|usage)$/i;
const MAX_DEPTH = 5;

export function isStopKey(key: string): boolean {
  return /^(?:(?:finish|stop|done|completion)_?reason|stop_type)$/i.test(key);
}

/** What a stop reason means, in any provider's wording. `undefined` when the model ended its reply by itself. */
export function earlyEndOf(stopReason: unknown): EarlyEnd | undefined {
  if (typeof stopReason !== "string") return undefined;
  // Gemini's compatible API gives two reasons, as in "content_filter: OTHER".
  const parts = stopReason.split(": ");
  return (Object.keys(EARLY_ENDS) as EarlyEnd[]).find((end) => parts.some((part) => EARLY_ENDS[end].test(part)));
}

/** Finds the stop reason in a reply of any shape. The outermost one counts, and in a list the last item's. */
export function findStopReason(reply: unknown, depth = 0): string | undefined {
  if (typeof reply !== "object" || reply === null || depth > MAX_DEPTH) return undefined;
  const entries = Object.entries(reply);
  // The first key counts, because vLLM follows its `finish_reason` with a `stop_reason` that holds the stop word.
  for (const [key, value] of entries) {
    const reason: unknown = isStopKey(key) && (valueAt(value, "unified") ?? value);
    if (typeof reason === "string") return reason;
  }
  if (valueAt(reply, "status") === "incomplete" && "incomplete_details" in reply) return "incomplete";
  for (const [key, part] of entries.reverse()) {
    const found = WRAPPER_KEY.test(key) ? findStopReason(part, depth + 1) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}
