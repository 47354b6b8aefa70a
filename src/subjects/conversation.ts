import { type Case, type GivenMessage, textOf } from "../core/model/case.ts";
import type { Message, Transcript } from "../core/model/transcript.ts";
import { joinReasoning } from "../core/replies/reasoning.ts";
import { withoutGivenMessages } from "./given-messages.ts";
import { nextUserMessage } from "./simulated-user.ts";
import type { Attempt, ConversationMessage, SubjectSession, SubjectSetup } from "./subject.ts";

/** Runs a case's turns, scripted or simulated, until they end or the subject fails to complete one. */
export async function runConversation(
  session: SubjectSession,
  testCase: Case,
  attempt: Attempt,
  setup: SubjectSetup,
): Promise<Transcript> {
  const { input, messages: given, turns: script, user } = testCase;
  const answer: SubjectSession = given
    ? async (messages) => withoutGivenMessages(await session(messages), given)
    : session;
  if (!script && !user) return answer(given ?? [{ role: "user", content: input }]);
  const written = script?.map((turn) => turn.input) ?? (input === "" && !given ? [] : [input]);
  const history: GivenMessage[] = [];
  const turns: Transcript[] = [];
  while (turns.length < Math.max(written.length, user?.maxTurns ?? 0)) {
    const content =
      written[turns.length] ?? (await nextUserMessage(testCase, asUserSees(history), attempt.simulator, setup));
    if (content === undefined) break;
    if (given && turns.length === 0) history.push(...given);
    else history.push({ role: "user", content });
    const reply = await answer([...history]);
    turns.push(asTurn(reply, content, turns));
    if (!reply.completed || reply.error !== null) break;
    history.push({ role: "assistant", content: reply.finalText });
  }
  const passages = turns.flatMap(({ context = [] }) => context);
  const unknown = turns.map((turn) => turn.toolCallsUnknown);
  const tools = turns.flatMap((turn) => turn.tools ?? []);
  return {
    ...(turns.at(-1) as Transcript),
    ...totalsOf(turns),
    ...extraFieldsOf(turns),
    firstTokenMs: turns[0]?.firstTokenMs,
    messages: turns.flatMap((turn) => turn.messages ?? []),
    reasoning: joinReasoning(turns.map(({ reasoning }) => reasoning)),
    toolCalls: turns.flatMap((turn) => turn.toolCalls),
    // If any reply reports its calls, a reply of text alone is taken to have made none. Recorded rows follow the same
    // rule.
    toolCallsUnknown: unknown.includes("unread") ? "unread" : unknown.every(Boolean) ? "text_only" : undefined,
    tools: turns.some((turn) => turn.tools) ? distinct(tools, ({ name }) => name) : undefined,
    context: turns.some(({ context }) => context) ? distinct(passages, ({ id, text }) => `${id} ${text}`) : undefined,
  };
}

function asUserSees(messages: GivenMessage[]): ConversationMessage[] {
  return messages.flatMap((message) => {
    const [{ role }, content] = [message, textOf(message)];
    return role === "user" || (role === "assistant" && !message.tool_calls) ? [{ role, content }] : [];
  });
}

function extraFieldsOf(turns: Transcript[]): Pick<Transcript, "extraByTurn" | "extraLost"> {
  const lost = turns.flatMap(({ extraLost }) => (Array.isArray(extraLost) ? extraLost : []));
  return {
    extraByTurn: turns.some(({ extra }) => extra) ? turns.map(({ extra = {} }) => extra) : undefined,
    extraLost: lost.length > 0 ? [...new Set(lost)] : undefined,
  };
}

function distinct<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/**
 * Gives a reply's messages and calls their turn and step in the conversation, and drops the earlier turns that an
 * agent's log may repeat.
 */
function asTurn(reply: Transcript, question: string, earlier: Transcript[]): Transcript {
  const turn = earlier.length;
  const repeated = turn > 0 ? turnInLog(reply.messages ?? [], question, earlier) : 0;
  const isNew = (item: { turn?: number }): boolean => (item.turn ?? repeated) >= repeated;
  const newMessages = reply.messages?.filter(isNew).filter(({ role }) => role === "assistant" || role === "tool") ?? [];
  const answered = newMessages.findLast(({ role }) => role === "assistant")?.content === reply.finalText;
  const answer: Message[] = answered ? [] : [{ role: "assistant", content: reply.finalText, turn }];
  const firstStep = 1 + Math.max(-1, ...earlier.flatMap(({ toolCalls }) => toolCalls.map(({ step = -1 }) => step)));
  const numbered = <Item extends { step?: number }>(item: Item): Item & { turn: number } => ({
    ...item,
    turn,
    step: item.step === undefined ? undefined : firstStep + item.step,
  });
  return {
    ...reply,
    steps: repeated > 0 ? newMessages.filter(({ role }) => role === "assistant").length || undefined : reply.steps,
    messages: [{ role: "user", content: question, turn }, ...newMessages.map(numbered), ...answer],
    toolCalls: reply.toolCalls.filter(isNew).map(numbered),
  };
}

/**
 * The number of the current turn in an agent's own log. We look for the question's text first, because some agents log
 * their tools' results as user messages, which inflates the count.
 */
function turnInLog(log: Message[], question: string, earlier: Transcript[]): number {
  const asked = log.filter(({ role, content }) => role === "user" && content.trim() === question.trim());
  const askedBefore = earlier.filter(({ messages }) => messages?.[0]?.content === question).length;
  const lastAnswer = earlier.at(-1)?.finalText;
  const repeats = log.some(
    ({ role, content }) => role === "assistant" && content === lastAnswer && content !== log.at(-1)?.content,
  );
  return (asked[askedBefore] ?? asked.at(-1))?.turn ?? (repeats ? Math.min(earlier.length, log.at(-1)?.turn ?? 0) : 0);
}

type Totals = Pick<Transcript, "usage" | "costEur" | "latencyMs" | "steps">;

/** Adds up replies or turns. A total is unknown when any of its parts is. */
export function totalsOf(parts: Totals[]): Totals {
  const sum = (read: (part: Totals) => number | undefined): number | undefined => {
    const total = parts.reduce((subtotal, part) => subtotal + (read(part) ?? Number.NaN), 0);
    return Number.isNaN(total) ? undefined : total;
  };
  const inputTokens = sum(({ usage }) => usage?.inputTokens);
  const outputTokens = sum(({ usage }) => usage?.outputTokens) ?? 0;
  const cachedInputTokens = sum(({ usage }) => usage?.cachedInputTokens ?? 0) || undefined;
  const cacheWriteTokens = sum(({ usage }) => usage?.cacheWriteTokens ?? 0) || undefined;
  return {
    usage: inputTokens === undefined ? undefined : { inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens },
    costEur: sum((part) => part.costEur),
    latencyMs: sum((part) => part.latencyMs),
    steps: sum((part) => part.steps),
  };
}
