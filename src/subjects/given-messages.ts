// A row's conversation so far is given to the subject. It is no part of what the subject did, so a transcript leaves
// it out, and whoever needs the whole conversation puts it back.
import { type Case, type GivenMessage, textOf } from "../core/model/case.ts";
import type { Message, ToolCall, Transcript } from "../core/model/transcript.ts";
import { toToolCall } from "../core/replies/chat-log.ts";
import type { ContentPart } from "../gateway/gateway.ts";

/** Drops the given messages, and their calls, from a log that repeats them. The user's last message stays. */
export function withoutGivenMessages(transcript: Transcript, given: GivenMessage[]): Transcript {
  const { messages: log = [], toolCalls, finalText } = transcript;
  const start = questionInLog(log, given);
  const question = log[start];
  if (!question) return transcript;
  let end = start + 1;
  for (const message of given.slice(given.findLastIndex(isUsers) + 1)) if (isSame(log[end], message)) end++;
  const [repeated, added] = [log.slice(0, end), log.slice(end)];
  if (repeated.every((message) => message === question || message.role === "system")) return transcript;
  const repeatedSteps = new Set(repeated.flatMap(({ step }) => step ?? []));
  const isNew = ({ step, turn = question.turn }: ToolCall): boolean =>
    turn >= question.turn && (step === undefined || !repeatedSteps.has(step));
  const renumbered = <Item extends { turn?: number }>(item: Item): Item =>
    item.turn === undefined ? item : { ...item, turn: item.turn - question.turn };
  const calls = toolCalls.filter(isNew).map(renumbered);
  const says = ({ role, content }: Message): boolean => role === "assistant" && content === finalText;
  // The final text of a log is its last reply, which is a given one if the subject said nothing.
  const saidNothing = repeated.some(says) && !added.some(says);
  return {
    ...transcript,
    ...(saidNothing && { finalText: "", completed: transcript.completed && calls.length > 0 }),
    messages: [question, ...added].map(renumbered),
    toolCalls: calls,
    steps: added.filter(({ role }) => role === "assistant").length || undefined,
  };
}

/** The index of the user's last given message in a log, or -1. An agent may have reworded it, or added others. */
function questionInLog(log: Message[], given: GivenMessage[]): number {
  const questions = given.filter(isUsers);
  const question = questions.at(-1) as GivenMessage;
  const places = [...log.keys()].filter((index) => isSame(log[index], question));
  const askedBefore = questions.filter((each) => textOf(each).trim() === textOf(question).trim()).length - 1;
  const found = places[askedBefore] ?? places.at(-1);
  if (found !== undefined) return found;
  const lastReply = given.slice(0, given.lastIndexOf(question)).findLast(({ role }) => role === "assistant");
  const isAfterLastReply = (message: Message, index: number): boolean =>
    isUsers(message) && lastReply !== undefined && isSame(log[index - 1], lastReply);
  return log.findLastIndex(isAfterLastReply);
}

function isUsers({ role }: { role: string }): boolean {
  return role === "user";
}

function isSame(logged: Message | undefined, given: GivenMessage): boolean {
  return logged?.role === given.role && (given.role === "tool" || logged.content.trim() === textOf(given).trim());
}

/** The transcript with the row's conversation so far before it, as a judge should read it. */
export function withGivenMessages(transcript: Transcript, { messages: given, input }: Case): Transcript {
  if (!given) return transcript;
  const { messages: log = [], toolCalls } = withoutGivenMessages(transcript, given);
  const question = given.findLast(isUsers) as GivenMessage;
  const repeat = input === textOf(question) ? log.find((message) => isUsers(message) && message.turn === 0) : undefined;
  const isRepeated = (logged: Message): boolean =>
    (logged === repeat && isSame(logged, question)) ||
    (logged.role === "system" && given.some((each) => isSame(logged, each)));
  // A judge is shown tools' results either from the messages or from the calls, so the given ones follow the log's way.
  const showsResults = toolCalls.length === 0 || log.some(({ role }) => role === "tool");
  const earlier = given.map(
    (message, step): Message => ({
      role: message.role,
      content: textOf(message),
      turn: message === question ? 0 : -1,
      step: message.tool_calls && step,
    }),
  );
  const earlierCalls = given.flatMap(({ tool_calls = [] }, step) =>
    tool_calls.map(({ id, function: call }) => {
      const answer = given.find(({ tool_call_id }, index) => index > step && tool_call_id === id);
      return toToolCall({ ...call, result: answer && textOf(answer), turn: -1, step });
    }),
  );
  return {
    ...transcript,
    messages: [
      ...earlier.filter(({ role }) => showsResults || role !== "tool"),
      ...log.filter((each) => !isRepeated(each)),
    ],
    toolCalls: [...earlierCalls, ...toolCalls],
  };
}

/** The images and files in a conversation so far. */
export function mediaIn(messages: GivenMessage[] = []): ContentPart[] {
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  return parts.filter(({ type }) => type !== "text") as ContentPart[];
}
