import { valueAt } from "../../core/util/collections.ts";
import type { GatewayResponse } from "../http/transport.ts";
import type { BilledUsage } from "../pricing/billing.ts";

/** The tokens that a response reports. Embeddings have no output tokens. */
export function readUsage({ body }: GatewayResponse): BilledUsage | undefined {
  const usage = valueAt(body, "usage");
  const total = amount(usage, "total_tokens");
  const inputTokens = amount(usage, "prompt_tokens") ?? (valueAt(body, "data") ? total : undefined);
  // No request has zero tokens. A zero means that the gateway does not count them, and must not make the call look
  // free.
  if (!inputTokens) return undefined;
  // Most gateways count reasoning inside completion_tokens; some count it only in the total.
  const outputTokens = Math.max(amount(usage, "completion_tokens") ?? 0, (total ?? 0) - inputTokens);
  const details = valueAt(usage, "prompt_tokens_details");
  // OpenAI's name comes first. The others are those of DeepSeek, Kimi and LiteLLM.
  const cachedInputTokens =
    amount(details, "cached_tokens") || amount(usage, "prompt_cache_hit_tokens") || amount(usage, "cached_tokens");
  const cacheWriteTokens = amount(details, "cache_write_tokens") || amount(usage, "cache_creation_input_tokens");
  const hourCacheWriteTokens = amount(valueAt(details, "cache_creation_token_details"), "ephemeral_1h_input_tokens");
  return {
    inputTokens,
    outputTokens,
    ...(cachedInputTokens && { cachedInputTokens }),
    ...(cacheWriteTokens && { cacheWriteTokens }),
    ...(hourCacheWriteTokens && { hourCacheWriteTokens }),
  };
}

/** The cost that OpenRouter or LiteLLM reports. */
export function reportedUsd({ body, headers }: GatewayResponse): number | undefined {
  const usage = valueAt(body, "usage");
  const cost = amount(usage, "cost");
  // With the user's own provider key, `cost` is only OpenRouter's fee.
  const upstream = valueAt(usage, "is_byok") ? amount(valueAt(usage, "cost_details"), "upstream_inference_cost") : 0;
  if (cost !== undefined && upstream !== undefined) return cost + upstream;
  // A zero here may only mean that the proxy has no price.
  const header = Number(headers.get("x-litellm-response-cost"));
  return header > 0 && Number.isFinite(header) ? header : undefined;
}

function amount(holder: unknown, name: string): number | undefined {
  const value = valueAt(holder, name);
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}
