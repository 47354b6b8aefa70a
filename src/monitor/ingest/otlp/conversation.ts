import { asText } from "../../../core/model/case.ts";
import type { Message, Transcript } from "../../../core/model/transcript.ts";
import { deepEqual } from "../../../core/util/collections.ts";
import type { Said, TracedCall } from "./messages.ts";
import type { Span } from "./span.ts";
import type { SpanTree } from "./tree.ts";

export function lastText(said: Said[] | undefined, role: Said["role"]): string | undefined {
  return said?.findLast((message) => message.role === role && message.text !== "")?.text;
}

/** What the models asked for, joined with the spans that ran it: a call that both report is one call. */
export function toolCallsOf(replies: Span[], tree: SpanTree): TracedCall[] {
  const asked = replies.flatMap(({ output = [], start }, step) =>
    output.flatMap(({ calls = [] }) =>
      calls.map((call) => ({ call: { ...call, step } as TracedCall, start, ran: false })),
    ),
  );
  const isRepeat = (span: Span): boolean => tree.ancestorsOf(span)[0]?.call?.name === span.call?.name;
  for (const { call, start } of tree.spans.filter((span) => span.call && !isRepeat(span)) as (Span & {
    call: TracedCall;
  })[]) {
    const waiting = asked.filter((each) => !each.ran && each.call.name === call.name);
    const match =
      waiting.find((each) => call.id !== undefined && each.call.id === call.id) ??
      waiting.find((each) => deepEqual(each.call.arguments, call.arguments)) ??
      waiting[0];
    if (match) Object.assign(match, { ran: true, call: { ...match.call, result: call.result, error: call.error } });
    else asked.push({ call, start, ran: true });
  }
  const answers = replies.flatMap(({ input = [] }) => input).filter(({ answers }) => answers !== undefined);
  const results = new Map(answers.map(({ answers, text }) => [answers, text]));
  return asked
    .sort((a, b) => a.start - b.start)
    .map(({ call }) => ({ ...call, result: call.result ?? results.get(call.id) }));
}

/** Tool calls of earlier turns, which the prompt repeats, belong to earlier traces. */
export function conversationOf(
  prompt: Said[],
  replies: Span[],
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
    const content = lastText(replies[step ?? -1]?.output, "assistant") ?? "";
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
