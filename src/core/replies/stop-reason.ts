/** `cut`: by a cap, or by a slip of the model. `filtered`: by a content filter. `failed`: by a fault of the server. */
export type EarlyEnd = "cut" | "filtered" | "failed";

const EARLY_ENDS: Record<EarlyEnd, RegExp> = {
  cut: /^(?:(?:model_)?length|limit|max_?(?:(?:output|completion|new)_?)?tokens|model_context_window_exceeded|max_(?:turns|steps)|pause_turn|incomplete|malformed_\w+|(?:unexpected|too_many)_tool_calls?|schema_enforcement_failed)$/i,
  filtered:
    /^(?:content[_-]filter(?:ed)?|guardrail_intervened|refusal|(?:image_)?(?:safety|recitation|prohibited_content)|blocklist|spii)$/i,
  failed: /^(?:error|failed|cancelled|abort(?:ed)?|in_progress|queued|insufficient_system_resource)$/i,
};

/** The keys under which a reply tells about itself. Elsewhere a stop reason is that of some inner step or tool. */
const WRAPPER =
  /^(?:\d+|choices|candidates|generations|results?|(?:response_?)?meta(?:data)?|generation_info|details|data|raw|response|body|output|message|delta|completion|usage)$/i;
const MAX_DEPTH = 5;

export function isStopKey(key: string): boolean {
  return /^(?:(?:finish|stop|done|completion)_?reason|stop_type)$/i.test(key);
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
  // The first counts: vLLM gives the stop word as `stop_reason`, after its `finish_reason`.
  for (const [key, value] of entries) {
    const reason: unknown = isStopKey(key) && (Object(value).unified ?? value);
    if (typeof reason === "string") return reason;
  }
  if (Object(reply).status === "incomplete" && "incomplete_details" in reply) return "incomplete";
  for (const [key, part] of entries.reverse()) {
    const found = WRAPPER.test(key) ? findStopReason(part, depth + 1) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}
