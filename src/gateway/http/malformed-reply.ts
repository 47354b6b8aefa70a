import { valueAt } from "../../core/util/collections.ts";
import type { ChatContent, Exchange } from "../protocol.ts";
import { errorIn, errorMessageOf } from "./error-body.ts";

/** The errors with which a server says that it could not parse what its model wrote, by the stop reason we give them. */
const MALFORMED: [words: RegExp, stopReason: string][] = [
  // Groq
  [/\btool_use_failed\b|tool call validation failed|failed to call a function/i, "malformed_tool_call"],
  [/\b(json_validate|output_parse)_failed\b/, "malformed_output"],
  // Ollama and Bedrock
  [/error parsing tool call|invalid sequence as part of ToolUse/, "malformed_tool_call"],
];

/**
 * Turns such an error into the unfinished reply that it is, and leaves any other exchange as it is. The mistake is the
 * model's own: it is no outage, and a retry would hide it.
 */
export function withMalformedReply(exchange: Exchange<ChatContent>): Exchange<ChatContent> {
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
    isError: true,
    response: { ...response, status: 200, body: undefined },
    content: { text, toolCalls: [], truncated, withheld: !truncated, stopReason },
  };
}
