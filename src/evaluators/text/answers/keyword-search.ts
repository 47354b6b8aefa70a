/** Finds the first keyword at or after an index, in any letter case. */
export type KeywordSearch = (text: string, from: number) => RegExpExecArray | null;

/**
 * A search of ASCII text for keywords of at least three characters. A regex tries every keyword at every index. This
 * looks each three characters up in a table, and tries the keywords only where one may start, in a third of the time.
 */
export function keywordSearch(keywords: string[]): KeywordSearch {
  const keywordHere = new RegExp(keywords.join("|"), "iy");
  const startsKeyword = new Uint8Array(1 << 15);
  for (const keyword of keywords) startsKeyword[[0, 1, 2].reduce((key, at) => withNext(key, keyword, at), 0)] = 1;
  return (text, from) => {
    let key = withNext(withNext(0, text, from), text, from + 1);
    for (let at = from + 2; at < text.length; at++) {
      key = withNext(key, text, at);
      if (startsKeyword[key] === 0) continue;
      keywordHere.lastIndex = at - 2;
      const found = keywordHere.exec(text);
      if (found) return found;
    }
    return null;
  };
}

/** A key holds the lowest five bits of each of three characters, which are the same for a letter in both cases. */
function withNext(key: number, text: string, index: number): number {
  return ((key << 5) | (text.charCodeAt(index) & 31)) & 0x7fff;
}
