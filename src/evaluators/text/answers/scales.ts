import { LETTER, pattern } from "./pattern.ts";

const ENDING = `${LETTER}{0,4}`;

/** The words for each power of ten, with their inflections. The tests hold them against the platform's locale data. */
const WORDS: [exponent: number, words: string][] = [
  [2, "hundred|hundert|सौ"],
  [
    3,
    `thousands?|grand(?=[.,!]|$)|tausend|tsd|mille|mil|mila|duizend|tusen|tusind|tuhat(?:ta)?|tysi[ąę]c[ey]?|tys|tisíce?|tis|bin|ribu|
    nghìn|ngàn|mi[ei]|ezer|т[ыи]сяч${ENDING}|т[ыи]с|χιλιάδ${ENDING}|हज़?ार|हज़ार|হাজার|ألف|آلاف|الف|هزار|אלף|אלפים`,
  ],
  [5, "lakhs?|lacs?|लाख|লাখ"],
  [
    6,
    `mill?[ijy]?[oó]{1,2}[ae]?n(?:s|e|i|y|a|u|en|es|er|aa|ów|ů)?|milh(?:ão|ões)|millió|mio|mill(?=\\.|$)|ml?n|juta|triệu|
    м[иі]л[лиь]{1,2}й?он${ENDING}|млн|εκατομμύρι${ENDING}|मिलियन|مليون|ملايين|میلیون|מיליון`,
  ],
  [7, "crores?|cr|करोड़|करोड़|কোটি"],
  [
    9,
    `billions?|bn|bln|mill?[ij][aá]rd${ENDING}|millardos?|mil[iy]ar|bilh(?:ão|ões)|mrd|mia(?=\\.|$)|mld|mds?|tỷ|tỉ|
    м[иі]л[лиь]{1,2}[ая]рд${ENDING}|млрд|δισεκατομμύρι${ENDING}|अरब|बिलियन|مليارات|مليار|میلیارد|מיליארד`,
  ],
  [11, "खरब"],
  [
    12,
    `trillions?|trn|billione[nr]|bio|bill[oó]n(?:es)?|bili(?:ão|ões)|bil[ij]o[oe]?n${ENDING}|billió|trilh(?:ão|ões)|
    tril[iy][ou]a?ne?|трил[лиь]{1,2}й?он${ENDING}|трлн|τρισεκατομμύρι${ENDING}|تري?ليون|טריליון`,
  ],
  [15, "quadrillions?|billiarden?"],
  [18, "quintillions?|trillionen|trill[oó]n(?:es)?"],
];

/** These need no space before or after them. Before some units, 千 and 兆 are the prefixes kilo and mega. */
const SIGNS: [exponent: number, signs: string][] = [
  [1, "十|십"],
  [2, "百(?!分)|백"],
  [3, "千(?![克米瓦卡焦帕赫伏])|천|พัน"],
  [4, "万|萬|만(?!큼)|หมื่น"],
  [5, "แสน"],
  [6, "ล้าน"],
  [8, "亿|億|억"],
  [12, "兆(?![瓦帕赫字焦])|조(?![각건])"],
];

const sourceOf = (table: [number, string][]): string => table.map(([, source]) => source).join("|");

/** Matches a scale word of a script without spaces. */
export const SCALE_SIGN = `(?:${sourceOf(SIGNS)})`;
/** Matches any other scale word. */
export const SCALE_WORD = `(?:${sourceOf(WORDS)})(?!${LETTER}|[\u0621-\u064a\u05d0-\u05ea\u0900-\u0963])`;

const SCALES = [...WORDS, ...SIGNS].map(([exponent, source]) => ({ exponent, matcher: pattern(`^(?:${source})$`) }));

/** The power of ten that a scale word stands for. On the long scale, a billion is a million millions. */
export function exponentOf(word: string, isLongScale: () => boolean): number | undefined {
  if (/^[bt]r?illions?$/i.test(word) && isLongScale()) return /^b/i.test(word) ? 12 : 18;
  return SCALES.find(({ matcher }) => matcher().test(word))?.exponent;
}
