import type { Attributes } from "./decode.ts";
import { unflatten } from "./messages.ts";

/** What the conventions call each fact: OpenTelemetry GenAI, OpenInference, OpenLLMetry, Langfuse and the AI SDK. */
export const SPELLINGS = {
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

/** Lists that are spread over numbered attributes. */
export const FLATTENED = {
  input: ["llm.input_messages", "gen_ai.prompt"],
  output: ["llm.output_messages", "gen_ai.completion"],
  tools: ["llm.tools", "llm.request.functions"],
  documents: ["retrieval.documents"],
};

/** `other` spans, such as embeddings and guardrails, are no part of the answer. */
export const KINDS = {
  model: /^(chat|text_completion|completion|generate_content|llm|generation|ai\.\w+\.do(Generate|Stream))$/i,
  tool: /^(execute_tool|tool|ai\.toolCall)$/i,
  retrieval: /^(retrieval|retriever)$/i,
  other: /^(embeddings?|ai\.embed.*|rerank(er)?|guardrail|evaluator|prompt|create_agent)$/i,
};

export type Fact = keyof typeof SPELLINGS;

export function factOf(attributes: Attributes, fact: Fact): unknown {
  return attributes.get(SPELLINGS[fact].find((key) => attributes.get(key) != null) ?? "");
}

export function flattened(attributes: Attributes, list: keyof typeof FLATTENED): unknown[] | undefined {
  return FLATTENED[list].map((prefix) => unflatten(attributes, prefix)).find(Boolean);
}
