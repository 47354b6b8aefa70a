import escapeRegExp from "escape-string-regexp";
import { fold } from "../fold.ts";
import { anyWord, LETTER, pattern } from "./pattern.ts";
import { isBoldAt, type PlainText, plainText } from "./plain-text.ts";

const { raw } = String;

/** The options of one question. */
export interface Options {
  /** The letters that are options. It is empty if the options are labels. */
  letters: string;
  /** Each label, or each lettered option's text, with the option that it names. */
  names: { option: string; text: string }[];
}

/** A place where a text names an option. */
export interface Mention {
  option: string;
  start: number;
  end: number;
  isLetter: boolean;
}

/** The letters that options can have. */
export const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** Options that are lettered from A, with these texts. */
export function letteredOptions(texts: string[]): Options {
  const names = texts.map((text, index) => ({ option: ALPHABET.charAt(index), text }));
  return { letters: ALPHABET.slice(0, texts.length), names };
}

/** Options that are known by their labels. Labels that are all capital letters are read as letters. */
export function labelledOptions(labels: string[]): Options {
  if (labels.every((label) => /^[A-Z]$/.test(label))) return { letters: labels.join(""), names: [] };
  return { letters: "", names: labels.map((label) => ({ option: label, text: label })) };
}

const OPTION_MARKER = /(?<=^|\s)(?:\(([A-Za-z])\)|\[([A-Z])\]|([A-Z])[.):、]|([a-z])\))(?=\s|[^\0-\x7f])/g;

/** The texts of the options that a question lists as "A) …". Of several lists, as after examples, it is the last. */
export function optionsListedIn(question: string): string[] {
  const { text } = plainText(question);
  const markers = [...text.matchAll(OPTION_MARKER)];
  // Where options have a line each, a letter inside a line is a part of its text.
  const leading = markers.filter(({ index }) => /(?:^|\n)[ \t*-]*$/.test(text.slice(Math.max(0, index - 8), index)));
  let [list, run]: RegExpExecArray[][] = [[], []];
  for (const marker of leading.length > 1 ? leading : markers) {
    const letter = marker.slice(1).join("").toUpperCase();
    if (letter === "A") run = [];
    if (letter === ALPHABET[run?.length ?? 0]) run?.push(marker);
    if (run && run.length > 1) list = run;
  }
  return (list ?? []).map(({ 0: marker, index }, place, all) => {
    const rest = text.slice(index + marker.length, all[place + 1]?.index);
    return (rest.trimStart().split("\n", 1)[0] as string).trim();
  });
}

/** A name without what a writer is free to change: case, markup, a closing full stop, and `_` or `-` for a space. */
export function nameKey(name: string): string {
  return fold(plainText(name).text)
    .trim()
    .replace(/[.,;。]$/, "")
    .replace(/(?<=\p{L})[\s_-]+(?=\p{L})/gu, " ");
}

/** A name stands apart from other words. A number is no part of a longer one or of a formula, and numbers no list. */
function namePattern(name: string): string {
  const key = plainText(name)
    .text.trim()
    .replace(/[.,;。]$/, "");
  const words = key.split(/(?<=\p{L})[\s_-]+(?=\p{L})/u).map((word) => escapeRegExp(word).replace(/[iİı]/gi, "[iİı]"));
  const before = /^[\d-]/.test(key) ? raw`[\w^/{√-]|\d[.,]|\d ?[-+×*] ` : raw`${LETTER}|[\d_]`;
  const after = /\d$/.test(key)
    ? raw`[\w^/]|[.,]\d| ?[-+×*] ?\d| (?:thousand|[mb]illion)|(?<=(?:^|\n)\d+)[.)] \w`
    : raw`${LETTER}|[\d_+#]|'t`;
  return raw`(?<!${before})${words.join(raw`[\s_-]{1,3}`)}(?!${after})`;
}

/** Gives the function that finds where a text names these options. Of names that overlap, the longest counts. */
export function mentionFinder({ letters, names }: Options): (plain: PlainText) => Mention[] {
  // A text that is a single letter, such as a blood group, cannot be told from an option's letter.
  const usable = names.filter(({ text }) =>
    letters ? !/^\W*[a-z]?\W*$/i.test(text) || /[^\0-\x7f]/.test(text) : true,
  );
  const longestFirst = usable.toSorted((a, b) => b.text.length - a.text.length);
  let anyName: RegExp | undefined;
  const namesIn = (text: string): Mention[] => {
    if (longestFirst.length === 0) return [];
    anyName ??= new RegExp(longestFirst.map((name) => `(${namePattern(name.text)})`).join("|"), "gi");
    return [...text.matchAll(anyName)].map((match) => {
      // Two options may differ only in case, as the genotypes Aa and AA do.
      const name = longestFirst.find((each) => each.text === match[0]) ?? longestFirst[match.indexOf(match[0], 1) - 1];
      return { option: name?.option ?? "", start: match.index, end: match.index + match[0].length, isLetter: false };
    });
  };
  return (plain) => {
    const named = namesIn(plain.text).filter((mention) => !isDeterminer(plain, mention));
    const isApart = ({ start }: Mention): boolean => !named.some((name) => name.start <= start && start < name.end);
    return [...named, ...lettersIn(plain, letters).filter(isApart)].sort((a, b) => a.start - b.start);
  };
}

/** Words that can follow an option, and not an article. */
const FOLLOWS_OPTION = pattern(
  `^ ${anyWord(`is|isn't|was|seems|looks|appears|would|should|must|fits|and|or|nor|because|since|as|given|but|with|for|
  here|then|though|over|instead|rather|ist|oder|und|weil|est|ou|et|car|es|o|y|é|è|porque`)}`,
);

/** In "no idea" and "no way to know", the word picks nothing. */
function isDeterminer(plain: PlainText, { start, end }: Mention): boolean {
  if (!/^(?:no|non|não|none)$/i.test(plain.text.slice(start, end)) || isBoldAt(plain, start)) return false;
  const after = plain.text.slice(end, end + 12);
  return (
    /^[ -]\p{L}|^\. ?\d/u.test(after) &&
    !/^ (?:it|I|this|that|they|he|she|you|we|the|or|and|because|since|as)\b/i.test(after)
  );
}

const LONE_LETTER = pattern(
  raw`(?<!${LETTER}|[\d°\\_^]|\w['.-])[a-zA-Z](?!${LETTER}|[\d_^+#]|['.&-][a-zA-Z\d]|\()`,
  "g",
);
/** The word for "option", which makes any letter after it one. */
export const OPTION_WORD =
  anyWord(`option|choice|answer|letter|alternative|antwort|réponse|opción|opção|opzione|respuesta|
  alternativa|letra|вариант|选项|選択肢`);
const AFTER_OPTION_WORD = pattern(`${OPTION_WORD} ?$`);
/** A letter after one of these belongs to a name. */
const IN_NAME =
  /\b(?:vitamin|hepatitis|plan|type|group|class|grade|part|section|appendix|figure|table|point|protein|series) $/i;

function lettersIn(plain: PlainText, letters: string): Mention[] {
  const { text } = plain;
  if (!letters) return [];
  const isOption = (letter: string, start: number): boolean => {
    const [before, after] = [text.slice(Math.max(0, start - 14), start), text.slice(start + 1, start + 14)];
    if (
      !letters.includes(letter.toUpperCase()) ||
      IN_NAME.test(before) ||
      /^ ?[=<>] ?[\d-]|^\. (?:coli|elegans)/.test(after)
    )
      return false;
    const precedesWord = /^ [\p{L}\d"$]/u.test(after) && !FOLLOWS_OPTION().test(after);
    if (/[a-z]/.test(letter))
      return (
        !precedesWord && (/^\)|^\W*$|^[.,:] |^ (?:or|and|because|is)\b/.test(after) || AFTER_OPTION_WORD().test(before))
      );
    const isBoldAlone = isBoldAt(plain, start) && !isBoldAt(plain, start + 2);
    if (letter === "I" && /^(?:,| and) I[IV]/.test(after)) return false;
    if (letter === "I") return isBoldAlone || !/^ \p{L}/u.test(after) || /^ (?:is|or|because)\b/.test(after);
    // Only at the start of a sentence is the article a capital.
    return (
      letter !== "A" ||
      !precedesWord ||
      isBoldAlone ||
      /\p{Ll} $|[^\0-\x7f] ?$/u.test(before) ||
      /^ [B-J]\b(?!-)/.test(after)
    );
  };
  return [...text.matchAll(LONE_LETTER())]
    .filter(({ 0: letter, index }) => isOption(letter, index))
    .map(({ 0: letter, index }) => ({ option: letter.toUpperCase(), start: index, end: index + 1, isLetter: true }));
}
