import { isRecord } from "../../../core/config/validate.ts";
import { asText } from "../../../core/model/case.ts";
import type { Passage, ToolDefinition, Usage } from "../../../core/model/transcript.ts";
import { parsePassages } from "../../../core/replies/wire.ts";
import type { Privacy } from "../privacy.ts";
import { type Attributes, numberOf, type RawSpan } from "./decode.ts";
import { itemsOf, readCall, type Said, structureOf, type TracedCall } from "./messages.ts";
import { asOpaque, saidIn, saidOut, stopReasonOf } from "./speech.ts";
import { type Fact, factOf, flattened, KINDS, SPELLINGS } from "./spellings.ts";

/** What is kept of a span until its trace is whole. Its other attributes are never stored. */
export interface Span extends Pick<RawSpan, "id" | "parent" | "isEntry" | "start" | "end" | "error"> {
  /** `wrapper`: an agent, chain or workflow. Absent for a span that has nothing to do with models. */
  kind?: "model" | "tool" | "retrieval" | "wrapper";
  model?: string;
  responseId?: string;
  stopReason?: string;
  usage?: Usage;
  costUsd?: number;
  input?: Said[];
  output?: Said[];
  /** Which of the two was a structure of the app's own, and so may be state more than speech. */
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
export function readSpan(raw: RawSpan): Span {
  const { id, parent, isEntry, start, end, events, resource } = raw;
  const details = events.filter(({ name }) => DETAILS_EVENT.test(name)).flatMap((event) => [...event.attributes]);
  const attributes = details.length > 0 ? new Map([...details, ...raw.attributes]) : raw.attributes;
  const textOf = (value: unknown): string | undefined => (value == null ? undefined : asText(value));
  const kind = kindOf(attributes);
  const tags = structureOf(factOf(attributes, "tags"));
  const span: Span = {
    id,
    parent,
    isEntry,
    start,
    end,
    kind,
    error: textOf(raw.error),
    session: textOf(factOf(attributes, "session")),
    version: textOf(factOf(attributes, "version") ?? (kind && resource.get("service.version"))),
    tags: Array.isArray(tags) ? tags.flatMap((tag) => textOf(tag) ?? []) : undefined,
    scores: scoresOf(raw),
  };
  if (kind === undefined) return span;
  if (kind === "tool") return { ...span, call: callOf(raw, attributes, span.error) };
  if (kind === "retrieval") return { ...span, documents: documentsOf(attributes) };
  const [input, output] = [saidIn(raw, attributes), saidOut(raw, attributes)];
  return {
    ...span,
    ...usageOf(attributes),
    model: textOf(factOf(attributes, "model")),
    responseId: textOf(factOf(attributes, "responseId")),
    stopReason: kind === "model" ? stopReasonOf(raw, attributes) : undefined,
    input: input ?? asOpaque(factOf(attributes, "input"), "user"),
    output: output ?? asOpaque(factOf(attributes, "output"), "assistant"),
    opaque: { input: !input, output: !output },
    tools: toolsOf(attributes),
  };
}

export function maskSpan(span: Span, privacy: Privacy): Span {
  const text = (value: string | undefined): string | undefined => value && privacy.text(value);
  const speech = (said: Said): Said => ({
    ...said,
    text: privacy.text(said.text),
    reasoning: text(said.reasoning),
    answers: said.answers && privacy.id(said.answers),
    calls: said.calls?.map((call) => privacy.call(call)),
  });
  return {
    ...span,
    error: text(span.error),
    model: text(span.model),
    responseId: text(span.responseId),
    stopReason: text(span.stopReason),
    input: span.input?.map(speech),
    output: span.output?.map(speech),
    call: span.call && privacy.call(span.call),
    tools: privacy.value(span.tools),
    documents: privacy.passages(span.documents),
    session: text(span.session),
    version: text(span.version),
    tags: span.tags?.map((tag) => privacy.text(tag)),
    scores: privacy.scores(span.scores),
  };
}

function kindOf(attributes: Attributes): Span["kind"] {
  const declared = SPELLINGS.kind.flatMap((key) => (attributes.has(key) ? asText(attributes.get(key)) : []));
  const known = (["tool", "model", "retrieval", "other"] as const).find((kind) =>
    declared.some((name) => KINDS[kind].test(name)),
  );
  if (known) return known === "other" ? undefined : known;
  if (declared.length > 0) return "wrapper";
  const has = (...facts: Fact[]): boolean => facts.some((fact) => factOf(attributes, fact) !== undefined);
  if (attributes.has("gen_ai.tool.name")) return "tool";
  if (has("model", "inputTokens") || flattened(attributes, "output")) return "model";
  return has("input", "output") ? "wrapper" : undefined;
}

function callOf({ name }: RawSpan, attributes: Attributes, error: string | undefined): TracedCall {
  const call = readCall({
    id: factOf(attributes, "toolCallId"),
    name: factOf(attributes, "toolName") ?? name.replace(/^execute_tool /, ""),
    arguments: factOf(attributes, "toolArguments") ?? factOf(attributes, "input"),
  });
  return { ...call, result: structureOf(factOf(attributes, "toolResult") ?? factOf(attributes, "output")), error };
}

function documentsOf(attributes: Attributes): Passage[] {
  const listed = flattened(attributes, "documents")?.map((item) => Object(item).document);
  return parsePassages(
    listed ?? structureOf(attributes.get("gen_ai.retrieval.documents") ?? factOf(attributes, "output")),
  );
}

function toolsOf(attributes: Attributes): ToolDefinition[] | undefined {
  const tools = itemsOf(flattened(attributes, "tools") ?? factOf(attributes, "tools")).flatMap(
    (item): ToolDefinition[] => {
      const outer = Object(structureOf(Object(item.tool).json_schema ?? item));
      const { name, description, parameters, inputSchema, input_schema } = Object(outer.function ?? outer);
      const schema = structureOf(parameters ?? inputSchema ?? input_schema);
      const about = typeof description === "string" ? description : undefined;
      return typeof name === "string"
        ? [{ name, description: about, parameters: isRecord(schema) ? schema : undefined }]
        : [];
    },
  );
  return tools.length > 0 ? tools : undefined;
}

function usageOf(attributes: Attributes): Pick<Span, "usage" | "costUsd"> {
  const [used, cost] = ["usage", "cost"].map((what) =>
    Object(structureOf(attributes.get(`langfuse.observation.${what}_details`))),
  );
  const inputTokens = amountOf(
    factOf(attributes, "inputTokens") ?? used.input ?? used.input_tokens ?? used.prompt_tokens,
  );
  const outputTokens = amountOf(
    factOf(attributes, "outputTokens") ?? used.output ?? used.output_tokens ?? used.completion_tokens,
  );
  const cachedInputTokens = amountOf(factOf(attributes, "cachedTokens"));
  const isKnown = (inputTokens ?? outputTokens) !== undefined;
  return {
    usage: isKnown ? { inputTokens: inputTokens ?? 0, outputTokens: outputTokens ?? 0, cachedInputTokens } : undefined,
    costUsd: amountOf(factOf(attributes, "costUsd") ?? cost.total ?? numberOf(cost.input) + numberOf(cost.output)),
  };
}

function amountOf(written: unknown): number | undefined {
  const amount = numberOf(written);
  return amount >= 0 && amount < 1e15 ? amount : undefined;
}

function scoresOf({ events }: RawSpan): Span["scores"] {
  const scores = events.flatMap(({ name, attributes }) => {
    const value =
      name === "gen_ai.evaluation.result" ? amountOf(attributes.get("gen_ai.evaluation.score.value")) : undefined;
    const score = asText(attributes.get("gen_ai.evaluation.name"));
    return value !== undefined && value <= 1 ? [[score, value]] : [];
  });
  return scores.length > 0 ? Object.fromEntries(scores) : undefined;
}
