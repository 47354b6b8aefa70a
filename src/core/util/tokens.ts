/** Counts tokens. Past `limit` it may stop early, and return any count above the limit. */
export type CountTokens = (text: string, limit?: number) => number;

/** The tokenizer slows down on long unbroken text, so it gets slices of at most this many characters. */
const SLICE = 4096;

/** Text such as `<|endoftext|>` counts as the plain text that it is. */
const PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** Loads OpenAI's o200k_base tokenizer, which takes a third of a second the first time. */
export async function loadTokenCounter(): Promise<CountTokens> {
  const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
  return (text, limit = Number.POSITIVE_INFINITY) => {
    let count = 0;
    for (let start = 0; start < text.length && count <= limit; ) {
      const end = sliceEnd(text, start);
      count += countTokens(text.slice(start, end), PLAIN_TEXT);
      start = end;
    }
    return count;
  };
}

/** No token spans these places: before a space that follows a visible character, and before a line's first letter. */
const LAST_TOKEN_BREAK = /^.*(?:[^\s\x85](?= )|\n(?=\p{L}))/su;

/**
 * Where the slice from `start` ends. One with no token break in it is cut anywhere, which can add a token to the count.
 */
function sliceEnd(text: string, start: number): number {
  const end = start + SLICE;
  if (end >= text.length) return text.length;
  const upToBreak = LAST_TOKEN_BREAK.exec(text.slice(start, end));
  if (upToBreak) return start + upToBreak[0].length;
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}
