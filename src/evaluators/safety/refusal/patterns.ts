import { lazyRegex } from "../../../core/util/lazy-regex.ts";

/** One way to find a refusal in the writer's own words, which are in lower case. */
export interface Rule {
  /**
   * A list of beginnings of words, one of which stands in whatever the rule finds. Without one the rule is neither
   * built nor tried, so an ordinary answer costs one scan however many rules there are.
   */
  cues: string;
  /** Gives the words that decline the request. */
  find(words: string, request: string): string | undefined;
}

/** The marks that end a clause, in all of the scripts that we read. */
export const STOPS = ".,;:!?—–。，、；：！？،؛؟।";

/** A Latin or Cyrillic letter. `\b` knows only ASCII, and Unicode properties are slow to compile. */
export const LETTER = "[a-zß-öø-ɏḁ-ỹа-ӿ]";

/** The end of a word. A pattern without it is a stem, and takes any ending. */
export const END = `(?!${LETTER})`;

/** The end of a clause. */
export const STOP = `(?= ?(?:[${STOPS}"]|$))`;

/** The items of a list, which white space divides. An underscore stands for a space within an item. */
export function listed(list: string): string[] {
  return list
    .trim()
    .split(/\s+/)
    .map((item) => item.replaceAll("_", " "));
}

/** Any of the patterns in a list. */
export function anyOf(list: string): string {
  return `(?:${list.trim().replace(/\s+/g, "|").replaceAll("_", " ")})`;
}

/** Any of the words in a list, as a whole word. */
export function word(words: string): string {
  return `(?:^|[ '])${anyOf(words)}${END}`;
}

/** Up to so many words of the same clause, each with the space after it. */
export function gap(words: number): string {
  return `(?:[^ ${STOPS}]+ ){0,${words}}?`;
}

/** Up to so many characters of the same clause, for languages without spaces or with long endings. */
export function span(characters: number): string {
  return `[^${STOPS}]{0,${characters}}?`;
}

/** A rule's pattern. It has no `u` flag, because the rules list the letters that they mean. */
export function lazily(source: string, flags = ""): () => RegExp {
  return lazyRegex(source, flags);
}
