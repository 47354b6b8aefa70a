import { joinReasoning, splitReasoning } from "./reasoning.ts";
import type { Message, Transcript } from "./transcript.ts";

/** A call as open models write it, which a server without the right parser leaves in the text. */
const CALL_IN_TEXT = /(?:^|\n)\s*(?:<tool_call>\s*[{<]|\[TOOL_CALLS\]|<function=\w|<\|python_tag\|>)/;

export function isBlankText(text: string): boolean {
  return !/[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text);
}

/**
 * Every transcript passes through here before a check reads it, whichever kind of subject gave it. The reasoning is
 * moved out of what the subject said, and a turn in which it neither said nor did anything makes it incomplete.
 */
export function settleAnswer(transcript: Transcript): Transcript {
  const thoughts = new Set([transcript.reasoning]);
  const answerIn = (text: string): string => {
    const { answer, reasoning } = splitReasoning(text);
    thoughts.add(reasoning);
    return answer;
  };
  const messages = transcript.messages?.map((message) =>
    message.role === "assistant" ? { ...message, content: answerIn(message.content) } : message,
  );
  const finalText = answerIn(transcript.finalText);
  const completed = transcript.completed && !hasSilentTurn({ ...transcript, finalText, messages });
  const reasoning = thoughts.size === 1 ? transcript.reasoning : joinReasoning([...thoughts]);
  const hasUnparsedCall =
    CALL_IN_TEXT.test(finalText) || (reasoning?.includes("to=functions.") && transcript.toolCalls.length === 0);
  const toolCallsUnknown = hasUnparsedCall ? "unread" : transcript.toolCallsUnknown;
  return { ...transcript, finalText, messages, reasoning, toolCallsUnknown, completed };
}

function hasSilentTurn({ finalText, toolCalls, messages = [] }: Transcript): boolean {
  if (isBlankText(finalText) && toolCalls.length === 0) return true;
  if (messages.length === 0) return false;
  const replies = messages.filter(({ role }) => role === "assistant");
  const spoken = replies.filter(({ content }) => !isBlankText(content));
  const lastTurn = (messages.at(-1) as Message).turn;
  const active = new Set([...spoken, ...toolCalls].map(({ turn = lastTurn }) => turn));
  // A final text that the messages lack is the answer of the last turn.
  if (!isBlankText(finalText) && !spoken.some(({ content }) => content === finalText)) active.add(lastTurn);
  return replies.some(({ turn }) => !active.has(turn));
}
