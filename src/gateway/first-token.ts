/** A piece of a streamed text, and how long after the request it came. */
export interface TimedText {
  text: string;
  afterMs: number;
}

/** When the answer began. Reasoning in tags and blank lines may come before it, and a user sees neither. */
export function firstTokenOf(pieces: TimedText[], answer: string): number | undefined {
  const visible = answer.trim();
  if (visible === "") return undefined;
  const whole = pieces.map(({ text }) => text).join("");
  const start = whole.lastIndexOf(visible);
  let length = 0;
  for (const { text, afterMs } of pieces) {
    length += text.length;
    if (start >= 0 && length > start) return Math.round(afterMs);
  }
  return undefined;
}

/** When the first text of a turn came. The steps before it, which only called tools, are a part of the wait. */
export function firstTokenOfTurn(replies: { latencyMs: number; firstTokenMs?: number }[]): number | undefined {
  let waitedMs = 0;
  for (const { latencyMs, firstTokenMs } of replies) {
    if (firstTokenMs !== undefined) return waitedMs + firstTokenMs;
    waitedMs += latencyMs;
  }
  return undefined;
}
