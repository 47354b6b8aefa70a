const ENDING = /(?:[ae]?s|[ae]?[nr]|ez|e?s?t|[ae])$/;

/**
 * Leads from a misspelling or another form to its word: shuffled inner letters, an l for an i, a letter held long,
 * a long word short of a letter, or another ending.
 */
export function spellingCorrector(words: string[]): (written: string) => string | undefined {
  const bySkeleton = new Map<number, string>();
  for (const word of words.filter(({ length }) => length >= 8)) {
    for (let at = 1; at < word.length - 1; at++)
      bySkeleton.set(shapeHash(word.slice(0, at) + word.slice(at + 1)), word);
  }
  for (const word of words) bySkeleton.set(shapeHash(word), word);
  const byStem = new Map(words.toReversed().map((word) => [word.replace(ENDING, ""), word]));
  return (written) => {
    const word = written.replace(/(.)\1\1+/g, "$1");
    const stem = word.replace(ENDING, "");
    return bySkeleton.get(shapeHash(word)) ?? (stem.length >= 5 ? byStem.get(stem) : undefined);
  };
}

/** A hash that stays the same when a word's inner letters are shuffled, or an l is taken for an i. */
function shapeHash(word: string): number {
  let hash = 0;
  for (let at = 0; at < word.length; at++) {
    const letter = word[at] === "l" ? "i".charCodeAt(0) : word.charCodeAt(at);
    const place = at === 0 ? 1 : at === word.length - 1 ? 2 : 3;
    const mixed = Math.imul(letter + 128 * place, 0x9e3779b1);
    hash = (hash + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) | 0;
  }
  return hash;
}
