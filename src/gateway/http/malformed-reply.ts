import { valueAt } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { ChatRequest } from "../gateway.ts";
import type { BilledUsage } from "../pricing/billing.ts";
import type { ChatContent, Exchange } from "../protocol.ts";
import { errorIn, errorMessageOf } from "./error-body.ts";

/** The errors with which a server says that it could not parse what its model wrote, by the stop reason we give them. */
const MALFORMED: [words: RegExp, stopReason: string][] = [
  // Groq
  [/\btool_use_failed\b|tool call validation failed|failed to call a function/i, "malformed_tool_call"],
  [/\b(json_validate|output_parse)_failed\b/, "malformed_output"],
  // llama.cpp
  [/Failed to parse tool call arguments as JSON/, "malformed_tool_call"],
  [/Failed to parse input at pos \d/, "malformed_output"],
  // Ollama and Bedrock
  [/error parsing tool call|invalid sequence as part of ToolUse/, "malformed_tool_call"],
];

/** Most text has about four. The estimate is for a budget, so it leans high. */
const BYTES_PER_TOKEN = 3;
const TOKENS_PER_FILE = 1500;

/**
 * Turns such an error into the unfinished reply that it is, and leaves any other exchange as it is. The mistake is the
 * model's own: it is no outage, and a retry would hide it.
 */
export function withMalformedReply(exchange: Exchange<ChatContent>, request: ChatRequest): Exchange<ChatContent> {
  if (exchange.content) return exchange;
  const { response, fault, ...metered } = exchange;
  const error = errorIn(response.body) ?? (response.status >= 400 ? response.body : undefined);
  const written = valueAt(error, "failed_generation");
  const text = typeof written === "string" ? written : "";
  const said = `${fault?.detail ?? ""} ${errorMessageOf(error)}`;
  const [, stopReason] = MALFORMED.find(([words]) => words.test(said)) ?? [];
  if (!stopReason) return exchange;
  const truncated = text.startsWith("max completion tokens reached");
  return {
    ...metered,
    estimatedUsage: estimateUsage(request, text || said),
    response: { ...response, status: 200, body: undefined },
    content: { text, toolCalls: [], truncated, withheld: !truncated, stopReason },
  };
}

function estimateUsage({ messages, tools = [] }: ChatRequest, written: string): BilledUsage {
  const tokensIn = (value: unknown): number => Math.ceil(Buffer.byteLength(toJson(value)) / BYTES_PER_TOKEN);
  const parts = messages.flatMap((message) =>
    Array.isArray(message.content)
      ? message.content.map((part) => (part.type === "text" ? tokensIn(part.text) : TOKENS_PER_FILE))
      : tokensIn(message),
  );
  return { inputTokens: parts.reduce((sum, each) => sum + each, tokensIn(tools)), outputTokens: tokensIn(written) };
}
