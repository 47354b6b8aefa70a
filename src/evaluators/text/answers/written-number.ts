import { groupsThousands, isUnitLetter, usesLongScale } from "./conventions.ts";
import { ENGLISH_NUMBER, HAN_DIGIT, withDigits } from "./number-words.ts";
import { anyWord, LETTER, pattern } from "./pattern.ts";
import { integer, plus, power, type Rational, shifted, times } from "./rational.ts";
import { exponentOf, SCALE_SIGN, SCALE_WORD } from "./scales.ts";

const { raw } = String;

/** One number in a plain text, with its sign and its scale words. */
export interface WrittenNumber {
  start: number;
  end: number;
  /** It is `undefined` for a number that has no exact value, such as 1/0. */
  read(): Rational | undefined;
}

/** What settles the forms that differ between languages. */
export interface Locale {
  /** The text whose language counts. */
  text: string;
  /** The user says that 1.450 is 1450, and that 1,450 is 1.45. */
  decimalComma: boolean;
  /** The answer that `text` is a box in. */
  prose?: string;
  /** What the text answers. */
  question?: string;
}

const LEAD = raw`[1-9]\d{0,2}`;
const SPACED_GROUPS = raw`${LEAD}(?:[ '_]\d{3})+(?!\d)`;
const DECIMAL = [
  raw`${LEAD}(?:\.\d{3})+,\d+`, // 1.450,50
  raw`${LEAD}(?:\.\d{3}){2,}(?!\.?\d)`, // 1.450.000
  raw`${LEAD}(?:,\d\d)*(?:,\d{3})+(?!\d)(?:\.\d+)?`, // 1,450.50 and 1,00,000
  raw`${SPACED_GROUPS}(?:[.,]\d+)?`, // 1 450,50
  raw`(?<!\d,)\d+,\d+(?![,.]?\d)`, // 3,5 but not the list 1,2,3
  raw`\d+(?:\.\d+)?`,
  raw`(?<!${LETTER}|[\d.)])\.\d+`,
].join("|");

const EXPONENT = raw`[-+]?\d{1,3}(?![.,]?\d)`;
const factor = (name: string): string =>
  raw`(?<${name}>${DECIMAL})(?:(?:e| ?[×x*·⋅] ?10\^)(?<${name}Shift>${EXPONENT})|\^(?<${name}Power>${EXPONENT}))?`;
const IN_DIGITS = pattern(
  raw`(?:(?<whole>\d{1,3})(?: and | |又)(?=\d{1,3}/\d))?${factor("over")}(?: ?/ ?${factor("under")})?`,
  "iy",
);

const SCALE = raw`(?: ?${SCALE_SIGN}|(?: de |[ -])?${SCALE_WORD})`;
/** The scale words after a number, and the smaller parts that follow them, as in 1億2000万 and 2 lakh 50 thousand. */
const SCALED = pattern(
  raw`${SCALE}{1,3}(?: ?(?:${DECIMAL})${SCALE}{1,3}){0,4}(?:(?<=${SCALE_SIGN})\d+| \d{3}(?![.,]?\d))?`,
  "iy",
);
const COUNTED = `USD|EUR|GBP|CHF|dollars|euros|param(?:eter)?s|tokens|people|inhabitants|residents|users|customers|
  subscribers|followers|visitors|views|downloads|copies|units|shares|rows|records|years`;
/** A letter scales an amount of money, or of what is counted in millions. Elsewhere it must touch the number, and 5m is a length. */
const SHORT_SCALE = pattern(
  raw`(?<=(?:\p{Sc}|USD|EUR|GBP|CHF) ?[\d.,]{1,20}) ?(?:[kKmMbBTL]|MM|mm|tn)(?![\p{L}\d])| ?[kKM](?=\p{Sc})|
  (?: ?(?:[kKmMbBT]|tn))(?=\+? (?:${COUNTED})\b)|(?<doubtful>[kKMB]|T(?!€)|tn)(?![\p{L}\d])`,
  "uy",
);
const SHORT_SCALES: Record<string, number> = { k: 3, l: 5, m: 6, b: 9, t: 12 };

const CURRENCY = raw`(?:[A-Z]{0,2}[$£¥€₹₩₽₺] ?|(?:USD|EUR|GBP|CHF) ?)`;
/** "Au moins 5" is at least 5, and "20 minus 12" is a difference. */
const MINUS = raw`(?<![\d)%] |\b(?:au|du|al|lo|pelo|ao|or|ou|o|a) )${anyWord(`negative|minus|moins|menos|meno|negativo|eksi|
  âm|минус|мінус|负|負|零下|マイナス|氷点下|마이너스|영하|سالب|منفی|माइनस|ลบ`)} ?`;
/** A dash that follows a word, a number or another dash joins them, as in NK-1042 and 10-12. */
const SIGN = pattern(raw`(?:(?<!${LETTER}|[\d)%°-])-|(?<== ?)- |${MINUS})${CURRENCY}?$`, "i");
const BELOW_ZERO = /^(?: ?°[CF]?| degrees?)? below zero/;

const NUMBER_START = /\.?\d/g;
/** Most numbers are these, and need none of the rest of the notation. */
const SIMPLE = /\d+(?:\.\d\d?)?(?=[.,]?$|[.,]\s|[%)]| (?!and |x ?10)[a-z=])/y;

/** The numbers that a plain text has in digits, in order. */
export function numbersIn(text: string, locale: Locale): WrittenNumber[] {
  const numbers: WrittenNumber[] = [];
  NUMBER_START.lastIndex = 0;
  for (let found = NUMBER_START.exec(text); found; found = NUMBER_START.exec(text)) {
    const digits = digitsAt(text, found.index, locale);
    if (!digits) {
      NUMBER_START.lastIndex = found.index + 1;
      continue;
    }
    const { start, end, read } = withScales(digits, text, locale);
    NUMBER_START.lastIndex = end;
    numbers.push(signed(text, start, end, read));
  }
  return numbers;
}

function digitsAt(text: string, start: number, locale: Locale): WrittenNumber | undefined {
  const simple = matchAt(SIMPLE, text, start);
  if (simple) return { start, end: start + simple.length, read: () => readDecimal(simple, locale) };
  const notation = IN_DIGITS();
  notation.lastIndex = start;
  const groups = notation.exec(text)?.groups;
  return groups && { start, end: notation.lastIndex, read: () => readDigits(groups, locale) };
}

function withScales(digits: WrittenNumber, text: string, locale: Locale): WrittenNumber {
  const short = shortScaleAt(text, digits.end, locale);
  const scales = short || matchAt(SCALED(), text, digits.end);
  if (!scales) return digits;
  const read = (): Rational | undefined => {
    const value = digits.read();
    if (!short) return value && scaled(value, scales, locale);
    return value && shifted(value, SHORT_SCALES[short.trim().charAt(0).toLowerCase()] ?? 0);
  };
  return { start: digits.start, end: digits.end + scales.length, read };
}

function shortScaleAt(text: string, index: number, locale: Locale): string {
  const scale = SHORT_SCALE();
  scale.lastIndex = index;
  const found = scale.exec(text);
  const doubtful = found?.groups?.doubtful;
  const isUnit = doubtful && isUnitLetter(doubtful, `${locale.question ?? ""} ${locale.prose ?? locale.text}`);
  return found && !isUnit ? found[0] : "";
}

function matchAt(sticky: RegExp, text: string, index: number): string {
  if (index === text.length) return "";
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0] ?? "";
}

function signed(text: string, start: number, end: number, readSize: WrittenNumber["read"]): WrittenNumber {
  const sign = SIGN().exec(text.slice(Math.max(0, start - 20), start))?.[0] ?? "";
  const before = text.slice(Math.max(0, start - 8), start);
  // Accounts put a loss in parentheses.
  const isLoss = text[end] === ")" && /[$£€]\($|(?:^|: |\b(?:is|was|of) )\([$£€]$/.test(before);
  const isNegative = sign !== "" || isLoss || BELOW_ZERO.test(text.slice(end, end + 20));
  const read = (): Rational | undefined => {
    const size = readSize();
    return size && isNegative ? times(size, integer(-1)) : size;
  };
  return isLoss ? { start: start - 2, end: end + 1, read } : { start: start - sign.length, end, read };
}

/** A power may have about this many digits, which bounds the time that it takes. */
const MAX_DIGITS = 5000;

function readDigits(groups: Record<string, string | undefined>, locale: Locale): Rational | undefined {
  const [over, under] = ["over", "under"].map((name) => {
    const written = groups[name];
    if (written === undefined) return integer(1);
    const [shift, exponent] = [groups[`${name}Shift`], groups[`${name}Power`]];
    const value = shifted(readDecimal(written, locale), Number(shift ?? 0));
    if (exponent === undefined) return value;
    const isDefined = value.numerator > 0n || Number(exponent) > 0;
    return isDefined && written.length * Math.abs(Number(exponent)) < MAX_DIGITS
      ? power(value, Number(exponent))
      : undefined;
  });
  if (!over || !under?.numerator) return undefined;
  const value = groups.under === undefined ? over : times(over, power(under, -1));
  return groups.whole ? plus(integer(groups.whole), value) : value;
}

function readDecimal(written: string, { text, decimalComma }: Locale): Rational {
  const at = Math.max(written.lastIndexOf("."), written.lastIndexOf(","));
  const mark = written.charAt(at);
  const digits = integer(written.replace(/\D/g, ""));
  if (at < 0 || written.indexOf(mark) < at) return digits;
  const couldGroup = /^[1-9]\d{0,2}[.,]\d{3}$/.test(written);
  if (couldGroup && (decimalComma ? mark === "." : groupsThousands(mark, text))) return digits;
  return shifted(digits, at + 1 - written.length);
}

const SCALED_PART = pattern(`(${DECIMAL})|${SCALE_SIGN}|${SCALE_WORD}`, "gi");

/** A scale word multiplies all that has been said since the last greater one, as in "two hundred five thousand". */
function scaled(first: Rational, rest: string, locale: Locale): Rational | undefined {
  // Colloquial Chinese says 三万五 for 35,000, and Japanese writes it for 30,005.
  if (/[百千万萬亿億][1-9]$/.test(rest)) return undefined;
  const parts = [{ value: first, exponent: 0 }];
  for (const [word, digits] of rest.matchAll(SCALED_PART())) {
    if (digits) {
      parts.push({ value: readDecimal(digits, locale), exponent: 0 });
      continue;
    }
    const exponent = exponentOf(word, () => locale.decimalComma || usesLongScale(locale.text)) ?? 0;
    const smaller = parts.splice(parts.findLastIndex((part) => part.exponent > exponent) + 1);
    const count = smaller.length > 0 ? smaller.map(({ value }) => value).reduce(plus) : integer(1);
    parts.push({ value: shifted(count, exponent), exponent });
  }
  return parts.map(({ value }) => value).reduce(plus);
}

const ENGLISH_SCALE = raw`(?: (?:hundred|thousand|[mb]illion|trillion)\b)`;
const IN_HAN = `(?:${HAN_DIGIT}|[十百千](?!分))(?:${HAN_DIGIT}|${SCALE_SIGN}){0,24}(?:[点點]${HAN_DIGIT}{1,20}${SCALE_SIGN}{0,2})?`;
const IN_WORDS = pattern(
  raw`\b(?:${ENGLISH_NUMBER}|a(?=${ENGLISH_SCALE}))(?: point(?: ${ENGLISH_NUMBER}){1,9})?
  (?:${ENGLISH_SCALE}(?:(?: and|,)? ${ENGLISH_NUMBER})?){0,8}|${IN_HAN}(?:分之${IN_HAN})?`,
  "gi",
);

/** The numbers that a plain text has in English words or in Chinese and Japanese numerals, in order. */
export function spelledNumbersIn(text: string, locale: Locale): WrittenNumber[] {
  const readPart = (spelled: string): Rational | undefined => {
    const [, first = "", rest = ""] = /^([\d.]*)(.*)$/.exec(withDigits(spelled)) ?? [];
    return scaled(readDecimal(first || "1", { text: "", decimalComma: false }), rest.replace(",", ""), locale);
  };
  const masked = text.replaceAll("零下", "  ");
  return [...masked.matchAll(IN_WORDS())].map(({ 0: spelled, index }) =>
    signed(text, index, index + spelled.length, () => {
      // 三分之一 is a third: the denominator comes first.
      const [under, over] = spelled.split("分之").map(readPart);
      if (!spelled.includes("分之")) return under;
      return over && under?.numerator ? times(over, power(under, -1)) : undefined;
    }),
  );
}
