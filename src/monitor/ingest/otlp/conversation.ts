import { asText } from "../../../core/model/case.ts";
import type { Message, Transcript } from "../../../core/model/transcript.ts";
import { deepEqual } from "../../../core/util/collections.ts";
import type { TracedCall, TracedMessage } from "./messages.ts";
import type { TraceSpan } from "./span.ts";
import type { SpanTree } from "./tree.ts";

export function lastText(messages: TracedMessage[] | undefined, role: TracedMessage["role"]): string | undefined {
  return messages?.findLast((message) => message.role === role && message.text !== "")?.text;
}

/** A tool call that a model requested, that a span executed, or both. */
interface TimedCall {
  call: TracedCall;
  start: number;
  executed: boolean;
}

/** Joins the tool calls that the models requested with the spans that executed them, so that each call appears once. */
export function toolCallsOf(modelCalls: TraceSpan[], tree: SpanTree): TracedCall[] {
  const found = modelCalls.flatMap(({ output = [], start }, step) =>
    output.flatMap(({ calls = [] }) =>
      calls.map((call): TimedCall => ({ call: { ...call, step }, start, executed: false })),
    ),
  );
  for (const span of tree.spans) {
    const { call, start } = span;
    // Nested instrumentations report one execution twice, as a span inside a span for the same tool.
    if (!call || tree.ancestorsOf(span)[0]?.call?.name === call.name) continue;
    const waiting = found.filter((each) => !each.executed && each.call.name === call.name);
    const match =
      waiting.find((each) => call.id !== undefined && each.call.id === call.id) ??
      waiting.find((each) => deepEqual(each.call.arguments, call.arguments)) ??
      waiting[0];
    if (match) {
      match.executed = true;
      match.call = { ...match.call, result: call.result, error: call.error };
    } else found.push({ call, start, executed: true });
  }
  const toolMessages = modelCalls.flatMap(({ input = [] }) => input).filter(({ answers }) => answers !== undefined);
  const results = new Map(toolMessages.map(({ answers, text }) => [answers, text]));
  return found
    .sort((a, b) => a.start - b.start)
    .map(({ call }) => ({ ...call, result: call.result ?? results.get(call.id) }));
}

/**
 * The transcript's messages and tool calls. The prompt repeats the tool calls of earlier turns, and those are left out.
 */
export function conversationOf(
  prompt: TracedMessage[],
  modelCalls: TraceSpan[],
  calls: TracedCall[],
  answer: string,
): Pick<Transcript, "messages" | "toolCalls"> {
  const messages: Message[] = [];
  let turn = 0;
  for (const { role, text } of prompt.filter(({ role, text }) => role !== "tool" && text !== "")) {
    if (role === "user" && messages.at(-1)?.role === "assistant" && messages.some((each) => each.role === "user")) {
      turn++;
    }
    messages.push({ role, content: text, turn });
  }
  for (const [step, made] of Map.groupBy(calls, (call) => call.step)) {
    const content = lastText(modelCalls[step ?? -1]?.output, "assistant") ?? "";
    messages.push({ role: "assistant", content: content === answer ? "" : content, turn, step });
    for (const { name, result } of made) {
      if (result !== undefined) messages.push({ role: "tool", name, content: asText(result), turn });
    }
  }
  if (answer !== "") messages.push({ role: "assistant", content: answer, turn });
  const isPlain = messages.length <= 2 && calls.length === 0;
  return {
    messages: isPlain ? undefined : messages,
    toolCalls: calls.map(({ id: _, ...call }) => ({ ...call, turn })),
  };
}
