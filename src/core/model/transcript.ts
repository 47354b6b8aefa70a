import type { Transcript } from "./schemas/transcript.ts";

export type { Message, Passage, ToolCall, ToolDefinition, Transcript, Usage } from "./schemas/transcript.ts";

export function textTranscript(finalText: string): Transcript {
  return { finalText, toolCalls: [], completed: true, error: null };
}

/** Whether the transcript has an error that comes from the infrastructure, and is not the subject's own failure. */
export function isOutage({ error, retryable }: Transcript): boolean {
  return error !== null && retryable !== false;
}

/** All that the subject said, in order, ending with its final text. */
export function repliesOf({ messages, finalText }: Transcript): string[] {
  if (!messages) return [finalText];
  const said = messages.filter(({ role, content }) => role === "assistant" && content !== "");
  const replies = said.map(({ content }) => content);
  return replies.at(-1) === finalText ? replies : [...replies, finalText];
}

/** How many of the user's turns the transcript holds. */
export function turnCount({ messages }: Transcript): number {
  return (messages?.at(-1)?.turn ?? 0) + 1;
}

/** One turn of a conversation as a transcript of its own, for the checks that belong to that turn. */
export function turnOf(transcript: Transcript, turn: number): Transcript {
  if (!transcript.messages) return turn === 0 ? transcript : { ...textTranscript(""), completed: false };
  const messages = transcript.messages.filter((message) => message.turn === turn);
  const answer = messages.findLast((message) => message.role === "assistant" && message.content !== "");
  return {
    ...transcript,
    finalText: answer?.content ?? "",
    toolCalls: transcript.toolCalls.filter((call) => (call.turn ?? 0) === turn),
    messages,
    steps: undefined,
    extra: transcript.extraByTurn ? transcript.extraByTurn[turn] : transcript.extra,
    completed: answer !== undefined,
  };
}
