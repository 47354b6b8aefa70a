import type { LanguageModelV4Content, LanguageModelV4GenerateResult } from "@ai-sdk/provider";
import { asText } from "../../core/model/case.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { joinReasoning, splitReasoning } from "../../core/replies/reasoning.ts";
import { type EarlyEnd, earlyEndOf } from "../../core/replies/stop-reason.ts";
import { valueAt } from "../../core/util/collections.ts";
import { firstTokenOf, type TimedText } from "../first-token.ts";
import { BrokenReply } from "../http/transport.ts";
import type { BilledUsage } from "../pricing/billing.ts";
import type { ChatContent } from "../protocol.ts";
import { unmarkIntegers } from "./long-integers.ts";

/** What a model returned, whole or as a stream. */
export interface Generation extends LanguageModelV4GenerateResult {
  /** The pieces of its text, if it was streamed. */
  pieces?: TimedText[];
}

/** The provider's own words for a reply that the model ended itself, where the AI SDK may not know them. */
const ORDINARY_END = /^(stop|eos|eos_token|end_turn|complete)$/i;

/** Reads a generation. Returns `undefined` if it holds no reply. `provider` is the AI SDK's name for it. */
export function readGeneration(generation: Generation, provider: string): ChatContent | undefined {
  const { content, pieces } = generation;
  const written = content.filter((part) => part.type === "text" || part.type === "reasoning");
  // What a model of the Responses API remarks on its way to a final answer is no part of that answer.
  const hasFinalAnswer = written.some((part) => phaseOf(part) === "final_answer");
  const isAnswer = (part: LanguageModelV4Content): boolean =>
    part.type === "text" && !(hasFinalAnswer && phaseOf(part) === "commentary");
  const texts = written.filter(isAnswer).map(({ text }) => text);
  const thoughts = written.filter((part) => !isAnswer(part)).map(({ text }) => text);
  // Some packages get structured output as the arguments of a tool, and return it as text.
  const { answer: text, reasoning: inline } = splitReasoning(unmarkIntegers(texts.join("")));
  const reasoning = joinReasoning([...thoughts, inline]);
  const toolCalls = content
    .filter((part) => part.type === "tool-call")
    .filter(({ providerExecuted }) => !providerExecuted)
    .map(({ toolCallId: id, toolName: name, input }) => ({ id, name, arguments: unmarkIntegers(asText(input || {})) }));
  const { end, stopReason } = endOf(generation, provider);
  if (end === "failed") throw new BrokenReply(`the server stopped the answer (${stopReason})`);
  const spentTokens = reasoning !== undefined || Number(readUsage(generation, provider)?.outputTokens) > 0;
  if (isBlankText(text) && toolCalls.length === 0 && !end && !spentTokens) return undefined;
  return {
    text,
    reasoning,
    toolCalls,
    providerState: content,
    truncated: end === "cut",
    withheld: end === "filtered" || (texts.length === 0 && toolCalls.length === 0),
    stopReason: end && stopReason,
    firstTokenMs: pieces && firstTokenOf(pieces, text),
  };
}

function phaseOf(part: LanguageModelV4Content): unknown {
  return Object.values(part.providerMetadata ?? {}).find((metadata) => metadata?.phase)?.phase;
}

/** Only a reason that is known to be ordinary lets a reply count as whole. */
function endOf(
  { finishReason, response, pieces }: Generation,
  provider: string,
): { end?: EarlyEnd; stopReason: string } {
  // Version 2 of the interface gives only the unified reason. There, `other` stands for one that the provider did name.
  const { unified, raw }: { unified: string; raw?: string } =
    typeof finishReason === "string"
      ? { unified: finishReason, raw: finishReason === "other" ? finishReason : undefined }
      : finishReason;
  const status = valueAt(response?.body, "status");
  const stopReason = raw ?? (earlyEndOf(status) ? String(status) : unified);
  // The Responses API's refusal is the model's own text, as it is in chat completions.
  if (stopReason === "content-filter" && provider.endsWith(".responses")) return { stopReason };
  const end = earlyEndOf(stopReason) ?? earlyEndOf(unified);
  if (end || unified === "stop" || unified === "tool-calls" || ORDINARY_END.test(stopReason))
    return { end, stopReason };
  if (raw) return { end: "cut", stopReason };
  if (pieces || unified === "interrupted") throw new BrokenReply("the stream ended before the reply did");
  return { stopReason };
}

/** The tokens of a generation. The input includes what was read from or written to a cache; the output, reasoning. */
export function readUsage({ usage, providerMetadata }: Generation, provider: string): BilledUsage | undefined {
  const positive = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);
  const count = (...path: string[]): number | undefined => positive(valueAt(usage, ...path));
  const cachedInputTokens = count("inputTokens", "cacheRead") ?? count("cachedInputTokens");
  const cacheWriteTokens =
    count("inputTokens", "cacheWrite") ??
    positive(valueAt(providerMetadata, "anthropic", "cacheCreationInputTokens")) ??
    positive(valueAt(providerMetadata, "bedrock", "usage", "cacheWriteInputTokens"));
  const hourCacheWriteTokens = positive(writtenForAnHour(valueAt(usage, "raw")));
  // Version 2 of the interface has plain numbers, which mean what they mean to the provider. Some count the cache apart
  // from the input, and some count reasoning only in the total.
  const apart = /anthropic|bedrock/.test(provider) ? (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0) : 0;
  const inputTokens = count("inputTokens", "total") ?? positive((count("inputTokens") ?? 0) + apart);
  if (inputTokens === undefined) return undefined;
  const written = count("outputTokens", "total") ?? count("outputTokens") ?? 0;
  return {
    inputTokens,
    outputTokens: Math.max(written, (count("totalTokens") ?? 0) - inputTokens),
    ...(cachedInputTokens && { cachedInputTokens }),
    ...(cacheWriteTokens && { cacheWriteTokens }),
    ...(hourCacheWriteTokens && { hourCacheWriteTokens }),
  };
}

/** The tokens written to the dearer cache, in Anthropic's or Bedrock's own account of the usage. */
function writtenForAnHour(usage: unknown): unknown {
  const details = valueAt(usage, "cacheDetails");
  if (!Array.isArray(details)) return valueAt(usage, "cache_creation", "ephemeral_1h_input_tokens");
  return details.find((each) => each?.ttl === "1h")?.inputTokens;
}
