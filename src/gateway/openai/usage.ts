import { isRecord } from "../../core/config/validate.ts";
import type { Usage } from "../../core/model/transcript.ts";
import type { GatewayResponse } from "../http/transport.ts";

/** The tokens that a response reports. Embeddings have no output tokens. */
export function readUsage({ body }: GatewayResponse): Usage | undefined {
  const usage = field(body, "usage");
  const total = amount(usage, "total_tokens");
  const inputTokens = amount(usage, "prompt_tokens") ?? (field(body, "data") ? total : undefined);
  // No request is empty: zero is a gateway's way of not counting, and must not read as free.
  if (!inputTokens) return undefined;
  // Most gateways count reasoning inside completion_tokens; some count it only in the total.
  const outputTokens = Math.max(amount(usage, "completion_tokens") ?? 0, (total ?? 0) - inputTokens);
  const cachedInputTokens = amount(field(usage, "prompt_tokens_details"), "cached_tokens");
  return cachedInputTokens ? { inputTokens, outputTokens, cachedInputTokens } : { inputTokens, outputTokens };
}

/** The cost that OpenRouter or LiteLLM reports. */
export function reportedUsd({ body, headers }: GatewayResponse): number | undefined {
  const usage = field(body, "usage");
  const cost = amount(usage, "cost");
  // With the user's own provider key, `cost` is only OpenRouter's fee.
  const upstream = field(usage, "is_byok") ? amount(field(usage, "cost_details"), "upstream_inference_cost") : 0;
  if (cost !== undefined && upstream !== undefined) return cost + upstream;
  // A zero here may only mean that the proxy has no price.
  const header = Number(headers.get("x-litellm-response-cost"));
  return header > 0 && Number.isFinite(header) ? header : undefined;
}

function field(holder: unknown, name: string): unknown {
  return isRecord(holder) ? holder[name] : undefined;
}

function amount(holder: unknown, name: string): number | undefined {
  const value = field(holder, name);
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}
