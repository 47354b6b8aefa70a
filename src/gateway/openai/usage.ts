import { fieldsOf, valueAt } from "../../core/util/collections.ts";
import type { GatewayResponse } from "../http/transport.ts";
import type { BilledUsage } from "../pricing/billing.ts";

/** The tokens that a response reports. Embeddings have no output tokens. */
export function readUsage({ body }: GatewayResponse): BilledUsage | undefined {
  const usage = valueAt(body, "usage");
  const total = amount(usage, "total_tokens");
  const prompt = amount(usage, "prompt_tokens") ?? (valueAt(body, "data") ? total : undefined);
  const completion = amount(usage, "completion_tokens");
  if (prompt === undefined) return undefined;
  const read = amount(usage, "cache_read_input_tokens") ?? 0;
  const written = amount(usage, "cache_creation_input_tokens") ?? 0;
  // Some gateways to Anthropic, such as Portkey, leave cached tokens out of the prompt's, as Anthropic itself does.
  const areApart = read + written > prompt || total === prompt + read + written + (completion ?? 0);
  const inputTokens = areApart ? prompt + read + written : prompt;
  // No request has zero tokens. A zero means that the gateway does not count them, and must not make the call look
  // free.
  if (!inputTokens) return undefined;
  // Most gateways count reasoning inside completion_tokens; some count it only in the total.
  const outputTokens = Math.max(completion ?? 0, (total ?? 0) - inputTokens);
  // Nor is anything written with zero tokens.
  if (!outputTokens && hasOutput(body)) return undefined;
  const details = valueAt(usage, "prompt_tokens_details");
  // OpenAI's name comes first. The others are those of DeepSeek, Kimi and Anthropic.
  const cachedInputTokens =
    amount(details, "cached_tokens") ||
    amount(usage, "prompt_cache_hit_tokens") ||
    amount(usage, "cached_tokens") ||
    read;
  const cacheWriteTokens = amount(details, "cache_write_tokens") || written;
  const hourCacheWriteTokens = amount(valueAt(details, "cache_creation_token_details"), "ephemeral_1h_input_tokens");
  return {
    inputTokens,
    outputTokens,
    ...(cachedInputTokens && { cachedInputTokens }),
    ...(cacheWriteTokens && { cacheWriteTokens }),
    ...(hourCacheWriteTokens && { hourCacheWriteTokens }),
  };
}

function hasOutput(body: unknown): boolean {
  const choices = valueAt(body, "choices");
  const { content, tool_calls: calls } = fieldsOf(Array.isArray(choices) && valueAt(choices[0], "message"));
  return Boolean(content) || (Array.isArray(calls) && calls.length > 0);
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
