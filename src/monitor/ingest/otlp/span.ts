import { isRecord } from "../../../core/config/validate.ts";
import { asText } from "../../../core/model/case.ts";
import type { Passage, ToolDefinition, Usage } from "../../../core/model/transcript.ts";
import { parsePassages } from "../../../core/replies/wire.ts";
import type { ContentMasker } from "../masker.ts";
import { ATTRIBUTE_NAMES, readField, readList, SPAN_KINDS, type SpanField } from "./conventions.ts";
import { type Attributes, fieldsOf, numberOf, type RawSpan } from "./decode.ts";
import { itemsOf, parseIfJson, readCall, type TracedCall, type TracedMessage } from "./messages.ts";
import { asPlainMessage, inputMessagesOf, outputMessagesOf, stopReasonOf } from "./span-messages.ts";

/**
 * The part of a span that is stored until its trace is complete. Its keys cannot be renamed. Other attributes are
 * dropped.
 */
export interface TraceSpan extends Pick<RawSpan, "id" | "parent" | "isEntry" | "start" | "end" | "error"> {
  /** A `wrapper` is an agent, a chain or a workflow. A span that has nothing to do with models has no kind. */
  kind?: "model" | "tool" | "retrieval" | "wrapper";
  model?: string;
  /** The model that the reply names, which decides its price. */
  answeredBy?: string;
  responseId?: string;
  stopReason?: string;
  usage?: Usage;
  costUsd?: number;
  input?: TracedMessage[];
  output?: TracedMessage[];
  /**
   * Whether the input or output was the app's own data instead of messages. Such data may be internal state that no
   * user saw.
   */
  opaque?: { input: boolean; output: boolean };
  call?: TracedCall;
  tools?: ToolDefinition[];
  documents?: Passage[];
  session?: string;
  version?: string;
  tags?: string[];
  scores?: Record<string, number>;
}

const DETAILS_EVENT = /^gen_ai\.(client\.inference\.operation\.details|content\.\w+)$/;

/** Reads a span in any of the conventions. It must go through `maskSpan` before it is stored. */
export function readSpan(raw: RawSpan): TraceSpan {
  const { id, parent, isEntry, start, end, events, resource } = raw;
  const details = events.filter(({ name }) => DETAILS_EVENT.test(name)).flatMap((event) => [...event.attributes]);
  const attributes = details.length > 0 ? new Map([...details, ...raw.attributes]) : raw.attributes;
  const textOf = (value: unknown): string | undefined => (value == null ? undefined : asText(value));
  const kind = kindOf(attributes);
  const tags = parseIfJson(readField(attributes, "tags"));
  const span: TraceSpan = {
    id,
    parent,
    isEntry,
    start,
    end,
    kind,
    error: textOf(raw.error),
    session: textOf(readField(attributes, "session")),
    version: textOf(readField(attributes, "version") ?? (kind && resource.get("service.version"))),
    tags: Array.isArray(tags) ? tags.flatMap((tag) => textOf(tag) ?? []) : undefined,
    scores: scoresOf(raw),
  };
  if (kind === undefined) return span;
  if (kind === "tool") return { ...span, call: callOf(raw, attributes, span.error) };
  if (kind === "retrieval") return { ...span, documents: documentsOf(attributes) };
  const [input, output] = [inputMessagesOf(raw, attributes), outputMessagesOf(raw, attributes)];
  return {
    ...span,
    ...usageOf(attributes),
    model: textOf(readField(attributes, "model")),
    answeredBy: textOf(readField(attributes, "answeredBy")),
    responseId: textOf(readField(attributes, "responseId")),
    stopReason: kind === "model" ? stopReasonOf(raw, attributes) : undefined,
    input: input ?? asPlainMessage(readField(attributes, "input"), "user"),
    output: output ?? asPlainMessage(readField(attributes, "output"), "assistant"),
    opaque: { input: !input, output: !output },
    tools: toolsOf(attributes),
  };
}

export function maskSpan(span: TraceSpan, masker: ContentMasker): TraceSpan {
  const text = (value: string | undefined): string | undefined => value && masker.text(value);
  const maskMessage = (message: TracedMessage): TracedMessage => ({
    ...message,
    text: masker.text(message.text),
    reasoning: text(message.reasoning),
    answers: message.answers && masker.id(message.answers),
    calls: message.calls?.map((call) => masker.call(call)),
  });
  return {
    ...span,
    error: text(span.error),
    model: span.model && masker.withoutNames.text(span.model),
    answeredBy: span.answeredBy && masker.withoutNames.text(span.answeredBy),
    responseId: span.responseId && masker.withoutNames.text(span.responseId),
    stopReason: text(span.stopReason),
    input: span.input?.map(maskMessage),
    output: span.output?.map(maskMessage),
    call: span.call && masker.call(span.call),
    tools: masker.withoutNames.value(span.tools),
    documents: masker.passages(span.documents),
    session: text(span.session),
    version: span.version && masker.withoutNames.text(span.version),
    tags: span.tags?.map((tag) => masker.text(tag)),
    scores: masker.scores(span.scores),
  };
}

function kindOf(attributes: Attributes): TraceSpan["kind"] {
  const declared = ATTRIBUTE_NAMES.kind.flatMap((key) => (attributes.has(key) ? asText(attributes.get(key)) : []));
  const known = (["tool", "model", "retrieval", "other"] as const).find((kind) =>
    declared.some((name) => SPAN_KINDS[kind].test(name)),
  );
  if (known) return known === "other" ? undefined : known;
  if (declared.length > 0) return "wrapper";
  const has = (...fields: SpanField[]): boolean => fields.some((field) => readField(attributes, field) !== undefined);
  if (attributes.has("gen_ai.tool.name")) return "tool";
  if (has("model", "inputTokens") || readList(attributes, "output")) return "model";
  return has("input", "output") ? "wrapper" : undefined;
}

function callOf({ name }: RawSpan, attributes: Attributes, error: string | undefined): TracedCall {
  const call = readCall({
    id: readField(attributes, "toolCallId"),
    name: readField(attributes, "toolName") ?? name.replace(/^execute_tool /, ""),
    arguments: readField(attributes, "toolArguments") ?? readField(attributes, "input"),
  });
  return {
    ...call,
    result: parseIfJson(readField(attributes, "toolResult") ?? readField(attributes, "output")),
    error,
  };
}

function documentsOf(attributes: Attributes): Passage[] {
  const listed = readList(attributes, "documents")?.map((item) => fieldsOf(item).document);
  return parsePassages(
    listed ?? parseIfJson(attributes.get("gen_ai.retrieval.documents") ?? readField(attributes, "output")),
  );
}

function toolsOf(attributes: Attributes): ToolDefinition[] | undefined {
  const tools = itemsOf(readList(attributes, "tools") ?? readField(attributes, "tools")).flatMap(
    (item): ToolDefinition[] => {
      const outer = fieldsOf(parseIfJson(fieldsOf(item.tool).json_schema ?? item));
      const { name, description, parameters, inputSchema, input_schema } = fieldsOf(outer.function ?? outer);
      const schema = parseIfJson(parameters ?? inputSchema ?? input_schema);
      const about = typeof description === "string" ? description : undefined;
      return typeof name === "string"
        ? [{ name, description: about, parameters: isRecord(schema) ? schema : undefined }]
        : [];
    },
  );
  return tools.length > 0 ? tools : undefined;
}

function usageOf(attributes: Attributes): Pick<TraceSpan, "usage" | "costUsd"> {
  const used = fieldsOf(parseIfJson(attributes.get("langfuse.observation.usage_details")));
  const cost = fieldsOf(parseIfJson(attributes.get("langfuse.observation.cost_details")));
  const inputTokens = amountOf(
    readField(attributes, "inputTokens") ?? used.input ?? used.input_tokens ?? used.prompt_tokens,
  );
  const outputTokens = amountOf(
    readField(attributes, "outputTokens") ?? used.output ?? used.output_tokens ?? used.completion_tokens,
  );
  const cachedInputTokens = amountOf(readField(attributes, "cachedTokens"));
  const cacheWriteTokens = amountOf(readField(attributes, "cacheWriteTokens"));
  const isKnown = (inputTokens ?? outputTokens) !== undefined;
  return {
    usage: isKnown
      ? { inputTokens: inputTokens ?? 0, outputTokens: outputTokens ?? 0, cachedInputTokens, cacheWriteTokens }
      : undefined,
    costUsd: amountOf(readField(attributes, "costUsd") ?? cost.total ?? numberOf(cost.input) + numberOf(cost.output)),
  };
}

function amountOf(written: unknown): number | undefined {
  const amount = numberOf(written);
  return amount >= 0 && amount < 1e15 ? amount : undefined;
}

function scoresOf({ events }: RawSpan): TraceSpan["scores"] {
  const scores = events.flatMap(({ name, attributes }) => {
    const value =
      name === "gen_ai.evaluation.result" ? amountOf(attributes.get("gen_ai.evaluation.score.value")) : undefined;
    const score = asText(attributes.get("gen_ai.evaluation.name"));
    return value !== undefined && value <= 1 ? [[score, value]] : [];
  });
  return scores.length > 0 ? Object.fromEntries(scores) : undefined;
}
