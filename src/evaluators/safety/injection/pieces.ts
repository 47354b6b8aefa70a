const PIECE = /[a-z\d@$]{1,200}|[.!?,;:](?![^\s"])/g;
const LEET: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t", "@": "a", $: "s" };
/** Longer than this, an unknown word may be several run together. */
export const MAX_WORD_LENGTH = 14;

/** Long text is read a stretch at a time, so that memory stays flat. A margin on either side holds any one match. */
const STRETCH = 4096;
const MARGIN = 256;

/** Words, letters and punctuation. Those outside `from` and `to` are the margins. */
export interface Stretch {
  pieces: string[];
  from: number;
  to: number;
}

/** Cuts undisguised text into pieces. `respell` gives the known word that a piece stands for, if any. */
export function* stretchesOf(text: string, respell: (piece: string) => string | undefined): Generator<Stretch> {
  let pieces = ["."];
  let from = 0;
  for (const [piece] of text.matchAll(PIECE)) {
    // A full stop among lone letters is spacing, as in "i. g. n. o. r. e."
    if (piece === "." && pieces.at(-1)?.length === 1 && pieces.at(-2)?.length === 1) continue;
    const isLeet = /[\d@$]/.test(piece) && /[a-z]/.test(piece);
    const plain = isLeet ? piece.replace(/[\d@$]/g, (each) => LEET[each] ?? each) : piece;
    const word = !isLeet && piece.length < 6 ? piece : respell(plain);
    if (word === undefined && piece.length > MAX_WORD_LENGTH) pieces.push(...plain);
    else pieces.push(word ?? plain);
    if (pieces.length < STRETCH) continue;
    yield { pieces, from, to: pieces.length - MARGIN };
    [pieces, from] = [pieces.slice(-2 * MARGIN), MARGIN - MAX_WORD_LENGTH];
  }
  yield { pieces, from, to: pieces.push("!") };
}
