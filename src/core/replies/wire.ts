import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { isRecord, validate } from "../config/validate.ts";
import { messageOf, ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import { snakeCase } from "../model/declaration.ts";
import type { Passage, ToolCall, Transcript, Usage } from "../model/transcript.ts";
import type { Fields } from "../util/collections.ts";
import { clip, quote } from "../util/text.ts";
import { normalizeTranscript } from "./answer.ts";
import { type ChatLog, errorText, messageSchema, readChatLog, toolCallSchema, toToolCall } from "./chat-log.ts";
import { ExtraFields } from "./extra.ts";
import { readFrameworkResult } from "./frameworks/forms.ts";
import type { Turn } from "./frameworks/run-log.ts";
import { readProviderReply, toWireFields } from "./providers.ts";
import { joinReasoning } from "./reasoning.ts";
import { earlyEndOf, findStopReason } from "./stop-reason.ts";
import { type CallsField, isCallShaped, whyCallsUnknown } from "./unread-calls.ts";

const amount = z.number().nonnegative().nullish();

const usageSchema = z.object({
  input_tokens: amount,
  output_tokens: amount,
  cached_input_tokens: amount,
  cache_write_tokens: amount,
  cache_read_input_tokens: amount,
  cache_creation_input_tokens: amount,
  prompt_tokens: amount,
  completion_tokens: amount,
  prompt_tokens_details: z.object({ cached_tokens: amount, cache_write_tokens: amount }).nullish(),
});

const toolSchema = z.preprocess(
  (written) => {
    const tool = isRecord(written) && isRecord(written.function) ? written.function : written;
    return isRecord(tool) ? { parameters: tool.inputSchema ?? tool.input_schema, ...tool } : tool;
  },
  z.object({
    name: z.string(),
    description: z.string().optional(),
    parameters: z.record(z.string(), z.unknown()).optional(),
  }),
);

/** A call may be given by its name alone. */
const callList = z.array(
  z.preprocess(
    (call) => (typeof call === "string" && /^[^\s"(){}]+$/.test(call) ? { name: call } : call),
    toolCallSchema,
  ),
);

/** A wire transcript: the JSON form in which a bot or agent reports one turn. */
const wireSchema = z.object({
  final_text: z.string().nullish(),
  value: z.unknown().optional(),
  reasoning: z.unknown().optional(),
  messages: z.array(messageSchema).nullish(),
  tool_calls: callList.nullish(),
  tools_called: callList.nullish(),
  tool_calls_unknown: z.enum(["text_only", "unread"]).nullish(),
  context: z.unknown().optional(),
  tools: z.array(toolSchema).nullish(),
  usage: usageSchema.nullish(),
  cost_eur: amount,
  latency_ms: amount,
  first_token_ms: amount,
  steps: amount,
  completed: z.boolean().nullish(),
  error: z.unknown().optional(),
  retryable: z.boolean().nullish(),
});

const extraFields = new ExtraFields([...Object.keys(wireSchema.shape), "output", "finish_reason", "stop_reason"]);

type Wire = z.output<typeof wireSchema>;

/**
 * Reads a subject's reply or a recorded output: text, `{ value }`, a wire transcript, `{ messages }`, a provider's reply
 * or a framework's result.
 */
export function parseTranscript(reply: unknown, turn?: Turn): Transcript {
  if (typeof reply === "string") return plainTranscript(reply);
  const value = readFrameworkResult(reply, turn)?.fields ?? reply;
  if (!isRecord(value)) throw notATranscript(value);
  if (typeof value.value === "string" && Object.keys(value).length === 1) return plainTranscript(value.value);
  if (value.value instanceof Promise || typeof value.value === "function")
    throw notATranscript("A promise or a function");
  const { written, isFromProvider } = wireFieldsOf(value);
  const unread = Object.fromEntries(Object.entries(written).filter(([key]) => !Object.hasOwn(wireSchema.shape, key)));
  rejectMisplacedCalls({ ...unread, tools: written.tools });
  // The other fields of a provider's reply are the provider's, and would only make each result larger.
  const extra = extraFields.of(isFromProvider ? { extra: value.extra } : value);
  const wire = asInvalidTranscript(() => validate(wireSchema, written, { label: "the transcript" }));
  const log = asInvalidTranscript(() => (wire.messages?.length ? readChatLog(wire.messages) : undefined));
  const listed = (wire.tool_calls?.length ? wire.tool_calls : wire.tools_called) ?? [];
  const toolCalls = allCalls(listed.map(toToolCall), log?.toolCalls ?? []);
  const stopReason = findStopReason(unread) ?? log?.stopReason;
  const end = earlyEndOf(stopReason);
  const error =
    errorText(wire.error) ?? (end === "failed" ? `The reply ended with ${quote(String(stopReason))}` : null);
  const lastReply = log?.messages.findLast(({ role, content }) => role === "assistant" && content !== "")?.content;
  const text = wire.final_text ?? (wire.value == null ? lastReply : asText(wire.value));

  // Tool calls without text count as an answer, unless a key that we do not know may hold the text.
  const madeCalls = toolCalls.length > 0 && Object.keys(unread).length === 0;
  const answered = text !== undefined || madeCalls || Boolean(log?.steps);
  if (!answered && !log && error === null && wire.completed !== false && wire.final_text !== null) {
    throw notATranscript(value);
  }
  const isPermanent = wire.retryable === false || (isRecord(wire.error) && wire.error.retryable === false);
  return normalizeTranscript({
    finalText: text ?? "",
    reasoning: joinReasoning([asText(wire.reasoning ?? ""), ...(log?.reasoning ?? [])]),
    toolCalls,
    toolCallsUnknown:
      wire.tool_calls_unknown ?? whyCallsUnknown(toolCalls, callsFieldOf(wire, log), { ...unread, ...log?.unread }),
    messages: log?.messages,
    context: wire.context == null ? undefined : parsePassages(wire.context),
    tools: wire.tools ?? undefined,
    usage: wire.usage ? toUsage(wire.usage) : undefined,
    costEur: wire.cost_eur ?? undefined,
    latencyMs: wire.latency_ms ?? undefined,
    firstTokenMs: wire.first_token_ms ?? undefined,
    steps: wire.steps ?? log?.steps,
    completed: end === undefined && (wire.completed ?? (answered && error === null)),
    stopReason: end && stopReason,
    error,
    retryable: isPermanent && error !== null ? false : undefined,
    ...extra,
  });
}

/** An answer that is only text, which says nothing about the tools that were called for it. */
function plainTranscript(finalText: string): Transcript {
  return normalizeTranscript({ finalText, toolCalls: [], toolCallsUnknown: "text_only", completed: true, error: null });
}

/**
 * A reply's fields as a wire transcript in snake_case. A provider's reply keeps any of our keys that stand beside its
 * own, such as `latency_ms`.
 */
function wireFieldsOf(value: Fields): { written: Fields; isFromProvider: boolean } {
  let written = snakeKeys(value);
  const reply = ["final_text", "value", "messages"].some((key) => key in written)
    ? undefined
    : readProviderReply(value);
  if (reply) {
    const ours = ["context", "cost_eur", "latency_ms", "first_token_ms", "completed", "error", "retryable"];
    written = { ...Object.fromEntries(ours.map((key) => [key, written[key]])), ...toWireFields(reply) };
  }
  if (isRecord(written.usage)) written.usage = snakeKeys(written.usage);
  return { written, isFromProvider: reply !== undefined };
}

/** A key that we don't know is an extra field, unless it is plainly meant for the calls. */
function rejectMisplacedCalls(unread: Fields): void {
  for (const [key, value] of Object.entries(unread)) {
    const isMisspelt = typeof value === "object" && (distance(key, "tool_calls") <= 2 || /^function_calls?$/.test(key));
    if (value == null || !(isMisspelt || [value].flat().some(isCallShaped))) continue;
    throw new ProofmarkError("invalid_transcript", `The transcript has calls under ${quote(key)}`, {
      hint: "Tool calls go in tool_calls.",
    });
  }
}

function callsFieldOf({ tool_calls, tools_called, value }: Wire, log?: ChatLog): CallsField {
  if (tool_calls !== undefined || tools_called !== undefined) return "present";
  if (log) return "optional";
  return value === undefined ? "absent" : "none";
}

/** The listed calls, then those that only the messages show. A call in both places counts once. */
function allCalls(listed: ToolCall[], logged: ToolCall[]): ToolCall[] {
  if (listed.length === 0) return logged;
  const unpaired = Map.groupBy(listed, ({ name }) => name);
  return [...listed, ...logged.filter(({ name }) => !unpaired.get(name)?.pop())];
}

/** One passage or a list, each as text or `{ id, text }`. Any other object is a passage whose text is its JSON. */
export function parsePassages(written: unknown): Passage[] {
  const items = (Array.isArray(written) ? written : [written]).filter((item) => item != null && item !== "");
  return items.map((item) => {
    if (!isRecord(item)) return { text: asText(item) };
    const text = asText(item.text ?? item.content ?? item.page_content ?? item.pageContent ?? item);
    return item.id == null ? { text } : { id: asText(item.id), text };
  });
}

/** Converts keys to snake_case at the top level only, so that tool arguments keep their own keys. */
export function snakeKeys(record: Record<string, unknown>): Record<string, unknown> {
  if (!Object.keys(record).some((key) => /[A-Z]/.test(key))) return { ...record };
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [snakeCase(key), value]));
}

function asInvalidTranscript<Read>(read: () => Read): Read {
  try {
    return read();
  } catch (error) {
    throw new ProofmarkError("invalid_transcript", messageOf(error), { hint: "" });
  }
}

/** Usage with no counts is unknown, not zero. */
function toUsage(usage: z.output<typeof usageSchema>): Usage | undefined {
  const input = usage.input_tokens ?? usage.prompt_tokens;
  const output = usage.output_tokens ?? usage.completion_tokens;
  if (input == null && output == null) return undefined;
  const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
  const cachedInputTokens =
    usage.cached_input_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? read ?? undefined;
  // Anthropic leaves what it read from its cache, or wrote to it, out of input_tokens.
  const cacheTokens = usage.prompt_tokens == null ? (read ?? 0) + (written ?? 0) : 0;
  const cacheWriteTokens =
    (usage.cache_write_tokens ?? usage.prompt_tokens_details?.cache_write_tokens ?? written) || undefined;
  return { inputTokens: (input ?? 0) + cacheTokens, outputTokens: output ?? 0, cachedInputTokens, cacheWriteTokens };
}

function notATranscript(value: unknown): ProofmarkError {
  return new ProofmarkError("invalid_transcript", `${clip(asText(value) || "Nothing", 80)} is not a transcript`);
}
