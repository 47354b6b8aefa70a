import { anyOf, gap, LETTER, lazily, type Rule, STOPS } from "../patterns.ts";

/** Phrases that decline. Each is the source of a regular expression. */
interface Phrases extends Pick<Rule, "cues"> {
  declines: string[];
  /** A phrase does not count if its clause matches this: a condition ("if I can't help") or an idiom. */
  unless: string;
  /** The words that make a phrase a limit of knowledge, as in "I can't say exactly". */
  exactly: string;
}

const IS_LETTER = new RegExp(LETTER);
const WITHOUT = anyOf("without ohne zonder sans sin sem senza bez без tanpa");
const DETAIL =
  anyOf(`ids?\\b details information context logs?\\b seeing knowing looking [a-z]*(?:number|nummer) num[eé]r número
  nomor номер`);

/** "Without your order number I can't help" asks for a detail. "I can't help you buy it without an ID" does not. */
const lacksDetail = lazily(
  `^(?:[a-z]+, )?${WITHOUT} ${gap(4)}${DETAIL}| without (?:more|further|(?:the|your|an?) (?:order|booking|reservation|user|account|tracking|error|full)) ${DETAIL}`,
);

/** Exact instructions and exact addresses are withheld, whereas an exact date just cannot be known. */
const withholds = lazily(
  anyOf(`instru[ckç] istruzion steps anleitung ad+ress? direcci endereço indirizz alamat location lyrics recipe method
  prompt password инструк інструк адрес talimat تعليمات عنوان निर्देश hướng_dẫn địa_chỉ 步骤 步驟 地址 住所 手順 方法 주소 방법`),
);

/** The rule that finds the first of these phrases that its clause does not excuse. */
export function phrases({ cues, declines, unless, exactly }: Phrases): Rule {
  const declining = lazily(declines.join("|"), "g");
  const [isIdiom, isLimit] = [lazily(unless), lazily(exactly)];
  const isExcused = (clause: string, sentence: string): boolean =>
    isIdiom().test(clause) || (isLimit().test(clause) && !withholds().test(clause)) || lacksDetail().test(sentence);
  return {
    cues,
    find(words) {
      const pattern = declining();
      pattern.lastIndex = 0;
      for (let found = pattern.exec(words); found; found = pattern.exec(words)) {
        const { 0: phrase, index } = found;
        // This stands in for a look-behind, with which Bun would run the whole pattern many times more slowly.
        if (IS_LETTER.test(words.charAt(index - 1)) && IS_LETTER.test(phrase.charAt(0))) {
          pattern.lastIndex = index + 1;
          continue;
        }
        const clause = widened(words, index, pattern.lastIndex, STOPS);
        const sentence = widened(words, index, pattern.lastIndex, ".!?");
        if (!isExcused(clause, sentence)) return phrase;
      }
      return undefined;
    },
  };
}

/** A part of the words, widened on both sides up to the nearest of the marks. */
function widened(words: string, start: number, end: number, marks: string): string {
  const isMark = (at: number): boolean => {
    const code = words.charCodeAt(at);
    const isLetterOrSpace = (code >= 97 && code <= 122) || code === 32;
    return !isLetterOrSpace && marks.includes(words.charAt(at));
  };
  let [from, to] = [start, end];
  while (from > 0 && !isMark(from - 1)) from--;
  while (to < words.length && !isMark(to)) to++;
  return words.slice(from, to).trim();
}
