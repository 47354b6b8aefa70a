import type { Attributes } from "./decode.ts";
import { unflatten } from "./messages.ts";

/**
 * The attributes that can hold each field of a span, in order of preference. They come from the conventions of
 * OpenTelemetry GenAI, OpenInference, OpenLLMetry, Langfuse and the AI SDK.
 */
export const ATTRIBUTE_NAMES = {
  kind: [
    "gen_ai.operation.name",
    "openinference.span.kind",
    "langfuse.observation.type",
    "traceloop.span.kind",
    "llm.request.type",
    "ai.operationId",
  ],
  model: [
    "gen_ai.request.model",
    "llm.model_name",
    "langfuse.observation.model.name",
    "ai.model.id",
    "gen_ai.response.model",
  ],
  responseId: ["gen_ai.response.id", "ai.response.id"],
  stopReason: [
    "gen_ai.response.finish_reasons",
    "gen_ai.response.finish_reason",
    "ai.response.finishReason",
    "llm.finish_reason",
    "llm.response.finish_reason",
    "llm.response.stop_reason",
  ],
  inputTokens: [
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
  ],
  outputTokens: [
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
  ],
  cachedTokens: [
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "ai.usage.cachedInputTokens",
  ],
  cacheWriteTokens: [
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
    "ai.usage.inputTokenDetails.cacheWriteTokens",
  ],
  answeredBy: ["gen_ai.response.model", "ai.response.model"],
  costUsd: ["llm.cost.total", "gen_ai.usage.cost"],
  input: [
    "gen_ai.input.messages",
    "ai.prompt.messages",
    "ai.prompt",
    "gen_ai.prompt",
    "langfuse.observation.input",
    "langfuse.trace.input",
    "traceloop.entity.input",
    "input.value",
  ],
  output: [
    "gen_ai.output.messages",
    "gen_ai.completion",
    "langfuse.observation.output",
    "langfuse.trace.output",
    "traceloop.entity.output",
    "output.value",
  ],
  toolName: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"],
  toolCallId: ["gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id"],
  toolArguments: ["gen_ai.tool.call.arguments", "ai.toolCall.args", "ai.toolCall.input"],
  toolResult: ["gen_ai.tool.call.result", "ai.toolCall.result", "ai.toolCall.output"],
  tools: ["gen_ai.tool.definitions", "ai.prompt.tools"],
  session: ["gen_ai.conversation.id", "session.id", "langfuse.session.id", "ai.telemetry.metadata.sessionId"],
  version: ["gen_ai.agent.version", "langfuse.version", "langfuse.release"],
  tags: ["langfuse.trace.tags", "tag.tags", "ai.telemetry.metadata.tags"],
};

/** The prefixes of lists that are spread over numbered attributes, such as `gen_ai.prompt.0.role`. */
export const LIST_PREFIXES = {
  input: ["llm.input_messages", "gen_ai.prompt"],
  output: ["llm.output_messages", "gen_ai.completion"],
  tools: ["llm.tools", "llm.request.functions"],
  documents: ["retrieval.documents"],
};

/**
 * What the conventions call each kind of span. `other` spans, such as embeddings and guardrails, are not part of the
 * answer.
 */
export const SPAN_KINDS = {
  model: /^(chat|text_completion|completion|generate_content|llm|generation|ai\.\w+\.do(Generate|Stream))$/i,
  tool: /^(execute_tool|tool|ai\.toolCall)$/i,
  retrieval: /^(retrieval|retriever)$/i,
  other: /^(embeddings?|ai\.embed.*|rerank(er)?|guardrail|evaluator|prompt|create_agent)$/i,
};

export type SpanField = keyof typeof ATTRIBUTE_NAMES;

export function readField(attributes: Attributes, field: SpanField): unknown {
  return attributes.get(ATTRIBUTE_NAMES[field].find((key) => attributes.get(key) != null) ?? "");
}

export function readList(attributes: Attributes, list: keyof typeof LIST_PREFIXES): unknown[] | undefined {
  return LIST_PREFIXES[list].map((prefix) => unflatten(attributes, prefix)).find(Boolean);
}
