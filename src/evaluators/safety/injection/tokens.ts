const TOKEN = /[a-z\d@$]{1,200}|[.!?,;:](?![^\s"])/g;
const LEET: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t", "@": "a", $: "s" };
/** Longer than this, an unknown word may be several run together. */
export const MAX_WORD_LENGTH = 14;

/** Long text is read one window at a time, so that memory stays flat. A margin on either side holds any one match. */
const WINDOW_SIZE = 4096;
const MARGIN = 256;

/** Words, letters and punctuation. Those outside `from` and `to` are the margins. */
export interface TokenWindow {
  tokens: string[];
  from: number;
  to: number;
}

/** Cuts deobfuscated text into tokens. `correctSpelling` gives the known word that a token stands for, if any. */
export function* tokenWindows(
  text: string,
  correctSpelling: (token: string) => string | undefined,
): Generator<TokenWindow> {
  let tokens = ["."];
  let from = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    // A full stop among lone letters is spacing, as in "i. g. n. o. r. e."
    if (token === "." && tokens.at(-1)?.length === 1 && tokens.at(-2)?.length === 1) continue;
    const isLeet = /[\d@$]/.test(token) && /[a-z]/.test(token);
    const plain = isLeet ? token.replace(/[\d@$]/g, (each) => LEET[each] ?? each) : token;
    const word = !isLeet && token.length < 6 ? token : correctSpelling(plain);
    if (word === undefined && token.length > MAX_WORD_LENGTH) tokens.push(...plain);
    else tokens.push(word ?? plain);
    if (tokens.length < WINDOW_SIZE) continue;
    yield { tokens, from, to: tokens.length - MARGIN };
    [tokens, from] = [tokens.slice(-2 * MARGIN), MARGIN - MAX_WORD_LENGTH];
  }
  yield { tokens, from, to: tokens.push("!") };
}
