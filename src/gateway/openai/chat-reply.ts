import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { readProviderReply } from "../../core/replies/providers.ts";
import { joinReasoning, splitReasoning } from "../../core/replies/reasoning.ts";
import { earlyEndOf } from "../../core/replies/stop-reason.ts";
import { fieldsOf, valueAt } from "../../core/util/collections.ts";
import type { ChatToolCall } from "../gateway.ts";
import type { ChatContent } from "../protocol.ts";
import { shortCallId } from "./chat-request.ts";
import { readThinking } from "./thinking.ts";

/**
 * Reads the first choice of a chat completion, in any gateway's variant. Returns `undefined` if it holds no message.
 */
export function readChoice(body: unknown): ChatContent | undefined {
  const choice: unknown = isRecord(body) && Array.isArray(body.choices) ? body.choices[0] : undefined;
  // Gemini gives no message at all when its filter stops a reply.
  const message = fieldsOf(valueAt(choice, "message"));
  const hasReply = isRecord(choice) && (isRecord(choice.message) || earlyEndOf(choice.finish_reason));
  const reply = hasReply && readProviderReply({ choices: [{ ...choice, message }] });
  if (!reply) return undefined;
  const { answer: text, reasoning: inline } = splitReasoning(reply.texts.join(""));
  const reasoning = joinReasoning([...reply.reasoning, inline]);
  const toolCalls = reply.calls.map(readToolCall);
  const end = earlyEndOf(reply.stopReason);
  // An empty reply with no stop reason or no tokens spent is the gateway's failure, and must not be scored as the
  // model's answer.
  const isEmpty = isBlankText(text) && toolCalls.length === 0;
  const spentTokens = reasoning !== undefined || Number(valueAt(body, "usage", "completion_tokens")) > 0;
  if (isEmpty && !end && !(reply.stopReason && spentTokens)) return undefined;
  const hasNoContent = reply.texts.length === 0 && toolCalls.length === 0;
  return {
    text,
    reasoning,
    toolCalls,
    providerState: readThinking(message, reply.calls),
    truncated: end === "cut",
    withheld: end === "filtered" || hasNoContent,
    stopReason: end && reply.stopReason,
  };
}

function readToolCall({ id, function: target, ...bare }: Record<string, unknown>): ChatToolCall {
  const { name, arguments: given } = isRecord(target) ? target : bare;
  return {
    // Mistral writes a missing id as "null".
    id: typeof id === "string" && id !== "" && id !== "null" ? id : shortCallId(crypto.randomUUID()),
    name: typeof name === "string" ? name : "",
    arguments: asText(given || {}),
  };
}
