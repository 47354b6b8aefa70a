import type { Transcript, Usage } from "../../../core/model/transcript.ts";
import { normalizeTranscript } from "../../../core/replies/answer.ts";
import { joinReasoning } from "../../../core/replies/reasoning.ts";
import { earlyEndOf } from "../../../core/replies/stop-reason.ts";
import type { Gateway } from "../../../gateway/gateway.ts";
import type { TrafficSample } from "../sample.ts";
import { conversationOf, lastText, toolCallsOf } from "./conversation.ts";
import type { TraceSpan } from "./span.ts";
import { SpanTree } from "./tree.ts";

export interface Pricing extends Pick<Gateway, "costEur"> {
  eurPerUsd: number;
}

const STOPPED_FOR_CALLS = /^(tool[_-](calls?|use)|function_call)$/i;

/** Builds a sample from the spans of one trace, in any order. Returns `undefined` if no span has to do with a model. */
export async function assembleSample(
  id: string,
  spans: TraceSpan[],
  pricing: Pricing,
  received: number,
): Promise<TrafficSample | undefined> {
  const tree = new SpanTree(spans);
  const aiSpans = tree.spans.filter(({ kind }) => kind);
  const modelCalls = modelCallsOf(tree);
  const billed = withoutDuplicates(tree.innermost(({ usage, costUsd }) => (usage ?? costUsd) !== undefined));
  const hasActivity = aiSpans.some(({ output, call, error }) => output ?? call ?? error);
  if (modelCalls.length === 0 && billed.length === 0 && !hasActivity) return undefined;

  // The messages of the enclosing agent come first, because they are what the user wrote and saw. A model's input may
  // be a prompt built around the question, and its output may be an intermediate step.
  const wrappers = aiSpans.filter(
    (span) => span.kind === "wrapper" && modelCalls.every((call) => tree.contains(span, call)),
  );
  const wrappersWithMessages = (side: "input" | "output"): TraceSpan[] =>
    wrappers.filter((span) => span[side] && !span.opaque?.[side]);
  const prompt =
    [...wrappersWithMessages("input"), ...modelCalls, ...wrappers].find(({ input }) => lastText(input, "user"))
      ?.input ?? [];
  const answer =
    [...wrappersWithMessages("output"), ...modelCalls.toReversed(), ...wrappers]
      .map(({ output }) => lastText(output, "assistant"))
      .find(Boolean) ?? "";
  const toolCalls = toolCallsOf(modelCalls, tree);
  const error = errorOf(tree, modelCalls);
  // Without content, some instrumentations still record each message's role and stop reason.
  const hasNoText = answer === "" && !lastText(prompt, "user");
  const textless = hasNoText || aiSpans.every(({ output }) => output === undefined);
  const thoughts = modelCalls.flatMap(({ output = [] }) => output.map(({ reasoning }) => reasoning));
  const hidesCalls =
    toolCalls.length === 0 && modelCalls.some(({ stopReason = "" }) => STOPPED_FOR_CALLS.test(stopReason));
  const timed = tree.spans.filter(({ start, end }) => start > 0 && end >= start);
  const began = timed.reduce((least, { start }) => Math.min(least, start), Infinity);
  const models = new Set([...billed, ...modelCalls].flatMap(({ model }) => model ?? []));
  const documents = tree
    .innermost(({ documents }) => Boolean(documents?.length))
    .flatMap((span) => span.documents ?? []);
  const scores = tree.spans.flatMap((span) => Object.entries(span.scores ?? {}));

  const output: Transcript = {
    finalText: answer,
    reasoning: joinReasoning(thoughts),
    toolCallsUnknown: hidesCalls ? "unread" : undefined,
    ...conversationOf(modelCalls[0]?.input ?? prompt, modelCalls, toolCalls, answer),
    context: documents.length > 0 ? documents : undefined,
    tools: aiSpans.find(({ tools }) => tools)?.tools,
    usage: usageOf(billed),
    costEur: await costOf(billed, pricing),
    latencyMs:
      timed.length > 0 ? Math.round(timed.reduce((most, { end }) => Math.max(most, end), 0) - began) : undefined,
    steps: modelCalls.length || undefined,
    completed: error === null && earlyEndOf(modelCalls.at(-1)?.stopReason) === undefined,
    error,
  };
  return {
    id,
    input: lastText(prompt, "user") ?? "",
    vars: {},
    output: textless ? output : normalizeTranscript(output),
    tags: [...new Set(tree.spans.flatMap(({ tags = [] }) => tags))],
    time: timed.length > 0 ? Math.round(began) : received,
    model: models.size === 1 ? [...models][0] : undefined,
    version: tree.spans.find(({ version }) => version)?.version,
    session: tree.spans.find(({ session }) => session)?.session,
    scores: scores.length > 0 ? Object.fromEntries(scores) : undefined,
    textless: textless || undefined,
  };
}

/**
 * One span for each model call. Nested instrumentations report a call several times, and perhaps only one has its text.
 */
function modelCallsOf(tree: SpanTree): TraceSpan[] {
  return withoutDuplicates(tree.innermost(({ kind }) => kind === "model")).map((span) => {
    const around = [span, ...tree.ancestorsOf(span).filter(({ kind }) => kind === "model")];
    return {
      ...span,
      input: around.find(({ input }) => input)?.input,
      output: around.find(({ output }) => output)?.output,
      stopReason: around.find(({ stopReason }) => stopReason)?.stopReason,
    };
  });
}

/**
 * Two instrumentations side by side report one response twice. Such spans have the same response id and overlap in
 * time.
 */
function withoutDuplicates(spans: TraceSpan[]): TraceSpan[] {
  const ends = new Map<string, number>();
  return spans.filter(({ responseId, start, end }) => {
    if (responseId === undefined) return true;
    const isRepeat = start < (ends.get(responseId) ?? 0);
    ends.set(responseId, end);
    return !isRepeat;
  });
}

/**
 * A request failed if its last model call, or a span around that, failed. It has recovered from any earlier failure.
 */
function errorOf(tree: SpanTree, modelCalls: TraceSpan[]): string | null {
  const last = modelCalls.at(-1) ?? tree.spans.find(({ kind }) => kind);
  const deciding = last ? [last, ...tree.ancestorsOf(last)] : [];
  return deciding.find(({ error, kind }) => error !== undefined && kind !== "tool")?.error ?? null;
}

function usageOf(billed: TraceSpan[]): Usage | undefined {
  const used = billed.flatMap(({ usage }) => usage ?? []);
  const total = (key: keyof Usage): number => used.reduce((sum, usage) => sum + (usage[key] ?? 0), 0);
  if (used.length === 0) return undefined;
  return {
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    cachedInputTokens: total("cachedInputTokens") || undefined,
    cacheWriteTokens: total("cacheWriteTokens") || undefined,
  };
}

/** The total is unknown if the cost of any call is unknown. */
async function costOf(billed: TraceSpan[], pricing: Pricing): Promise<number | undefined> {
  let total = 0;
  for (const { model, answeredBy, start, usage, costUsd } of billed) {
    const eur =
      costUsd === undefined
        ? model && usage && (await pricing.costEur(model, usage, { answeredBy, time: start || undefined }))
        : costUsd * pricing.eurPerUsd;
    if (typeof eur !== "number") return undefined;
    total += eur;
  }
  return billed.length > 0 ? total : undefined;
}
