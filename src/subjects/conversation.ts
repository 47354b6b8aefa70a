import type { Case } from "../core/model/case.ts";
import type { Message, Transcript } from "../core/model/transcript.ts";
import { joinReasoning } from "../core/replies/reasoning.ts";
import { nextUserMessage } from "./simulated-user.ts";
import type { Attempt, Session, SubjectSetup, Utterance } from "./subject.ts";
import { totalsOf } from "./totals.ts";

/** Runs a case's turns, scripted or simulated, until they end or the subject fails to complete one. */
export async function converse(
  session: Session,
  testCase: Case,
  attempt: Attempt,
  setup: SubjectSetup,
): Promise<Transcript> {
  const { input, turns: script, user } = testCase;
  if (!script && !user) return session([{ role: "user", content: input }]);
  const written = script?.map((turn) => turn.input) ?? (input === "" ? [] : [input]);
  const history: Utterance[] = [];
  const turns: Transcript[] = [];
  while (turns.length < Math.max(written.length, user?.maxTurns ?? 0)) {
    const content = written[turns.length] ?? (await nextUserMessage(testCase, history, attempt.simulator, setup));
    if (content === undefined) break;
    history.push({ role: "user", content });
    const reply = await session([...history]);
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
    firstTokenMs: turns[0]?.firstTokenMs,
    messages: turns.flatMap((turn) => turn.messages ?? []),
    reasoning: joinReasoning(turns.map(({ reasoning }) => reasoning)),
    toolCalls: turns.flatMap((turn) => turn.toolCalls),
    // As with recorded rows, a reply of text alone made no call when another reply of the same subject shows its calls.
    toolCallsUnknown: unknown.includes("unread") ? "unread" : unknown.every(Boolean) ? "text_only" : undefined,
    tools: turns.some((turn) => turn.tools) ? distinct(tools, ({ name }) => name) : undefined,
    context: turns.some(({ context }) => context) ? distinct(passages, ({ id, text }) => `${id} ${text}`) : undefined,
  };
}

function distinct<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** Numbers a reply's messages and calls within the conversation. An agent's log may repeat the earlier turns. */
function asTurn(reply: Transcript, question: string, earlier: Transcript[]): Transcript {
  const turn = earlier.length;
  const repeated = turn > 0 ? turnInLog(reply.messages ?? [], question, earlier) : 0;
  const isNew = (item: { turn?: number }): boolean => (item.turn ?? repeated) >= repeated;
  const said = reply.messages?.filter(isNew).filter(({ role }) => role === "assistant" || role === "tool") ?? [];
  const answered = said.findLast(({ role }) => role === "assistant")?.content === reply.finalText;
  const answer: Message[] = answered ? [] : [{ role: "assistant", content: reply.finalText, turn }];
  const firstStep = 1 + Math.max(-1, ...earlier.flatMap(({ toolCalls }) => toolCalls.map(({ step = -1 }) => step)));
  const place = <Item extends { step?: number }>(item: Item): Item & { turn: number } => ({
    ...item,
    turn,
    step: item.step === undefined ? undefined : firstStep + item.step,
  });
  return {
    ...reply,
    steps: repeated > 0 ? said.filter(({ role }) => role === "assistant").length || undefined : reply.steps,
    messages: [{ role: "user", content: question, turn }, ...said.map(place), ...answer],
    toolCalls: reply.toolCalls.filter(isNew).map(place),
  };
}

/**
 * Where the present turn starts in an agent's own log. Counting its user messages is only the fallback, since some
 * agents send their tools' results in the user's role.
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
