import { lazyRegex } from "../../../core/util/lazy-regex.ts";

/**
 * A regex that is compiled on first use, since most answers need few of them. In the source, a line break and the
 * indentation after it are layout.
 */
export function pattern(source: string, flags = "iu"): () => RegExp {
  return lazyRegex(source.replace(/\n */g, ""), flags);
}

/** The letters of the scripts that put spaces between words. A number or an option may touch any other letter. */
export const LETTER = "[a-zA-ZÀ-ÖØ-öø-ɏḀ-ỿΆ-ώЀ-ӿ]";

/** Any of the words, as a whole word. A word in a script without spaces may also stand inside a run of text. */
export function anyWord(words: string): string {
  const spaced = new RegExp(LETTER);
  const [apart, inside] = [true, false].map((wanted) =>
    words.split(/\|(?:\n *)?/).filter((w) => spaced.test(w) === wanted),
  );
  return `(?:${[`(?<!${LETTER})(?:${apart?.join("|")})(?!${LETTER})`, ...(inside ?? [])].join("|")})`;
}
