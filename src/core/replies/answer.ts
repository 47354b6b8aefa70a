import type { Transcript } from "../model/transcript.ts";
import { joinReasoning, mayHoldMarker, splitReasoning } from "./reasoning.ts";

/** A tool call in the syntax of open models. A server without the right parser leaves it in the text. */
const CALL_IN_TEXT = /(?:^|\n)\s*(?:<tool_call>\s*[{<]|\[TOOL_CALLS\]|<function=\w|<\|python_tag\|>)/;

export function isBlankText(text: string): boolean {
  return !/[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text);
}

/**
 * Every transcript passes through here before a check reads it, whichever kind of subject gave it. This moves the
 * reasoning out of the answer, and marks the transcript incomplete if a reply has neither text nor tool calls.
 */
export function normalizeTranscript(transcript: Transcript): Transcript {
  if (!transcript.messages && transcript.reasoning === undefined && !mayHoldMarker(transcript.finalText)) {
    return hasBlankReply(transcript) ? { ...transcript, completed: false } : transcript;
  }
  const thoughts = new Set([transcript.reasoning]);
  const answerIn = (text: string): string => {
    const { answer, reasoning } = splitReasoning(text);
    thoughts.add(reasoning);
    return answer;
  };
  const messages = transcript.messages?.map((message) =>
    message.role === "assistant" ? { ...message, content: answerIn(message.content) } : message,
  );
  const finalText = transcript.structuredOutput === true ? transcript.finalText : answerIn(transcript.finalText);
  const completed = transcript.completed && !hasBlankReply({ ...transcript, finalText, messages });
  const reasoning = joinReasoning([...thoughts]);
  const hasUnparsedCall =
    CALL_IN_TEXT.test(finalText) || (reasoning?.includes("to=functions.") && transcript.toolCalls.length === 0);
  const toolCallsUnknown = hasUnparsedCall ? "unread" : transcript.toolCallsUnknown;
  return { ...transcript, finalText, messages, reasoning, toolCallsUnknown, completed };
}

/**
 * Whether any reply is blank where it should not be. One that calls tools may be blank, but not one that should answer
 * the user or follow a tool's result.
 */
function hasBlankReply({ finalText, toolCalls, messages }: Transcript): boolean {
  if (isBlankText(finalText) && toolCalls.length === 0) return true;
  if (!messages) return false;
  const lastTurn = messages.at(-1)?.turn;
  // The messages may leave out the final text.
  const isAnswered = !isBlankText(finalText) && !messages.some(({ content }) => content === finalText);
  return messages.some(({ role, content, turn, step }, index) => {
    if (role !== "assistant" || step !== undefined || !isBlankText(content)) return false;
    const [before, after] = [messages[index - 1], messages[index + 1]];
    const endsTurn = after ? after.role === "user" : !isAnswered;
    if (!endsTurn || before?.role === "assistant") return false;
    return before?.role === "tool" || !toolCalls.some((call) => (call.turn ?? lastTurn) === turn);
  });
}
