import { anyWord, pattern } from "./pattern.ts";

// Some things cannot be told from a number alone: which mark in 1.450 or 1,450 groups thousands, whether 1,2 is one
// number, and how much a billion or 300K is. The text's other numbers and its words decide.

const words = (list: string): (() => RegExp) => pattern(anyWord(list));

const ENGLISH = words("the|of|and|it|that|was|are|has|have|with|about|you|answer");
const GERMAN = "ist|sind|der|das|und|etwa|rund|beträgt|betragen|kostet|macht|ergibt|insgesamt|antwort|einwohner";
const DUTCH_AND_DANISH = "het|zijn|een|kost|bedraagt|antwoord|det|på|kroner";
const FRENCH = "est|sont|les|des|environ|soit|fait|coûte|réponse|d'euros|de dollars";
const ITALIAN_AND_PORTUGUESE = "è|sono|costa|circa|risposta|é|são|custa|resposta|reais";
const SPANISH = "el|los|las|son|cuesta|hay|respuesta";
const TURKISH_AND_INDONESIAN = "toplam|cevap|tl|adalah|rp|rupiah";

const POINT_GROUPS = words(
  [GERMAN, DUTCH_AND_DANISH, ITALIAN_AND_PORTUGUESE, SPANISH, TURKISH_AND_INDONESIAN].join("|"),
);
// Spanish is missing here, since much of Latin America groups with the comma.
const COMMA_IS_DECIMAL = pattern(
  `${anyWord([GERMAN, DUTCH_AND_DANISH, FRENCH, ITALIAN_AND_PORTUGUESE, TURKISH_AND_INDONESIAN].join("|"))}|[а-я]{3}`,
);
const LONG_SCALE = words([GERMAN, DUTCH_AND_DANISH, FRENCH, "billion euro"].join("|"));

const POINT_GROUPED_MONEY = /R\$|\.\d{3} ?(?:[€₫₺]|đồng|VND|Euro\b|kr\b)/;

const SHOWS_DECIMAL_POINT = /(?<![\d.])\d+\.(?:\d{1,2}|\d{4,})(?!\.?\d)|\d,\d{3}[,.]\d/;
const SHOWS_DECIMAL_COMMA = /\d\.\d{3}[,.]\d/;

/** Whether the mark in a number such as 1.450 or 1,450 groups thousands, in this text. */
export function groupsThousands(mark: string, text: string): boolean {
  if (SHOWS_DECIMAL_COMMA.test(text)) return mark === ".";
  if (ENGLISH().test(text) || SHOWS_DECIMAL_POINT.test(text)) return mark === ",";
  return mark === "." ? POINT_GROUPS().test(text) || POINT_GROUPED_MONEY.test(text) : !COMMA_IS_DECIMAL().test(text);
}

const USES_DECIMAL_POINT = /boxed|[\u3040-\u9fff가-힣]/;
const SHOWS_EUROPEAN = pattern(`${anyWord(SPANISH)}|[à-öø-ž]|\\{,\\}`);

/** Whether 1,2 may be two numbers in this text: it is English, East Asian or a formula, with no sign of another language. */
export function listsWithComma(text: string): boolean {
  if (!ENGLISH().test(text) && !USES_DECIMAL_POINT.test(text)) return false;
  return !COMMA_IS_DECIMAL().test(text) && !SHOWS_EUROPEAN().test(text);
}

/** The subjects in which a letter is a unit: kelvin, molar and tesla. */
const UNIT_SUBJECTS: Record<string, RegExp> = {
  K: /temperature|kelvin|celsius|°[CF]|\b(?:boil|melt|freez)/i,
  M: /concentration|molar|\bmol(?:es?)?\b|\bpH\b/i,
  T: /magnet|\bMRI\b|\bteslas\b/i,
};

/** Whether the letter after a number, as in 300K, is a unit in this text, and not a scale. */
export function isUnitLetter(letter: string, text: string): boolean {
  return UNIT_SUBJECTS[letter]?.test(text) ?? false;
}

/** Whether a billion is a million millions in this text, as in German and French. */
export function usesLongScale(text: string): boolean {
  return !ENGLISH().test(text) && LONG_SCALE().test(text);
}
