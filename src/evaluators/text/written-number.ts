/** A number held exactly, so that 0.1 + 0.2 and twenty-digit integers compare as they do on paper. */
export interface WrittenNumber {
  numerator: bigint;
  /** Always positive. */
  denominator: bigint;
  written: string;
}

const { raw } = String;

/** Thousands set off by a space of any width or an apostrophe. */
const GAP = raw`[ \u00a0\u2009\u202f'’]`;
const LEAD = raw`[1-9]\d{0,2}`;

const WITH_DECIMAL_COMMA = [
  raw`${LEAD}(?:(?:\.\d{3})+|(?:${GAP}\d{3})+),\d+`, // 1.450,50 and 1 450,50
  raw`${LEAD}(?:\.\d{3}){2,}(?!\.?\d)`, // 1.450.000
  raw`(?<!\d,)(?!${LEAD},\d{3}(?!\d))\d+,\d+(?![,.]?\d)`, // 3,5 but neither 1,450 nor the list 1,2,3
].join("|");

const WITH_DECIMAL_POINT = [
  raw`${LEAD}(?:(?:,\d\d)*(?:,\d{3})+|(?:${GAP}\d{3})+)(?!\d)(?:\.\d+)?`, // 1,450.50 and 1,00,000 and 1 450
  raw`\d+(?:\.\d+)?`,
  raw`(?<![\p{L}\d.])\.\d+`,
].join("|");

/** A dash that follows a word, a number or another dash joins them, as in NK-1042 and 10-12. */
const SIGN = raw`(?<![\p{L}\d)%°-])[-−–]|\bnegative |(?<![\d)%] )\bminus `;
const FRACTION = raw`(?<![\d/])(?:(?<whole>\d+) )?(?<over>\d+)/(?<under>[1-9]\d*)(?![/.,]?\d)`;
const DECIMAL = raw`(?:(?<comma>${WITH_DECIMAL_COMMA})|(?<point>${WITH_DECIMAL_POINT}))(?:e(?<exponent>[-+]?\d{1,3})\b)?`;
const SCALES: Record<string, number> = {
  thousand: 3,
  million: 6,
  millions: 6,
  millionen: 6,
  millones: 6,
  mio: 6,
  billion: 9,
  trillion: 12,
};
const NUMBER = raw`(?<sign>(?:${SIGN})(?:\\?\p{Sc} ?)?)?(?:${FRACTION}|${DECIMAL})(?: (?<scale>${Object.keys(SCALES).join("|")})\b)?`;

/** The power of a unit, as in m^2 and cm3, is not a number of its own. */
const UNIT_POWER = /(?<=[a-z}])\^\{?[23]\b|(?<=(?:\b|\d)[cdkm]?m)[23]\b/g;

const TIMES_TEN = /(?<=\d) ?(?:[×x*·]|\\times|\\cdot) ?10\^\{?(-?\d+)\}?/g;

const POWER = /(?<![\d.,])(\d{1,9})\^\{?(\d\d?)\b\}?/g;
/** A suffix such as k or m scales only an amount of money, since 5m may be a length and 4K a screen. */
const SHORT_AMOUNT = /(?<=\p{Sc} ?[\d.,]{1,20})(?:k|m|bn?)\b/giu;
const SHORT_SCALES: Record<string, string> = { k: " thousand", m: " million", b: " billion", bn: " billion" };

/** The zeros of the Arabic, Persian, Devanagari and full-width digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0xff10];

function withPlainDigits(text: string): string {
  return text
    .replace(/[٠-٩۰-۹०-९０-９]/g, (digit) =>
      String(digit.charCodeAt(0) - (ZEROS.findLast((zero) => zero <= digit.charCodeAt(0)) ?? 0)),
    )
    .replace(
      /[¼-¾⅐-⅞]/g,
      (fraction, at, all) =>
        (isDigit(all.charCodeAt(at - 1)) ? " " : "") + fraction.normalize("NFKD").replace("⁄", "/"),
    );
}

let numberPattern: RegExp | undefined;

/** Every number in a short text, in order. With `decimalComma`, "1.450" is 1450 and "1,450" is 1.45. */
function numbersIn(text: string, decimalComma = false): RegExpExecArray[] {
  numberPattern ??= new RegExp(NUMBER, "giu");
  const plain = text
    .replace(/(?<=\d)_(?=\d{3}(?!\d))/g, "'")
    .replace(SHORT_AMOUNT, (letters) => SHORT_SCALES[letters.toLowerCase()] as string)
    .replace(TIMES_TEN, "e$1")
    .replace(POWER, (_, base, power) => String(BigInt(base) ** BigInt(power)))
    .replace(UNIT_POWER, "")
    .replace(/\{,\}|\\,(?=\d)/g, ",")
    .replace(/\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, "$1/$2");
  return [...(decimalComma ? swapMarks(plain) : plain).matchAll(numberPattern)];
}

function swapMarks(text: string): string {
  return text.replace(/(?<=\d)[.,](?=\d)/g, (mark) => (mark === "." ? "," : "."));
}

function readNumber(match: RegExpExecArray): WrittenNumber {
  const { sign, whole = "0", over, under = "1", comma, point = "", exponent = "0", scale = "" } = match.groups ?? {};
  const [integer = "", decimals = ""] = comma ? comma.split(",") : point.split(".");
  const digits = over ? BigInt(whole) * BigInt(under) + BigInt(over) : BigInt(integer.replace(/\D/g, "") + decimals);
  const power = Number(exponent) + (SCALES[scale.toLowerCase()] ?? 0) - decimals.length;
  return {
    numerator: (sign ? -digits : digits) * 10n ** BigInt(Math.max(power, 0)),
    denominator: BigInt(under) * 10n ** BigInt(Math.max(-power, 0)),
    written: match[0],
  };
}

/** Only this many characters before the last digit are read, however long the text. */
const WINDOW = 300;

/** `undefined` when the text has no number, or ends in one too long to read. */
export function lastNumber(written: string, decimalComma: boolean): WrittenNumber | undefined {
  const text = withPlainDigits(written);
  let last = text.length - 1;
  while (last >= 0 && !isDigit(text.charCodeAt(last))) last--;
  const start = Math.max(0, last - WINDOW);
  const match = numbersIn(text.slice(start, last + " thousands".length + 1), decimalComma).at(-1);
  const mayBeCut = start > 0 && match !== undefined && match.index < 4;
  return match && !mayBeCut ? readNumber(match) : undefined;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** `undefined` unless the text holds exactly one number, as "$1,450" and "30 days" do. */
export function onlyNumber(text: string): WrittenNumber | undefined {
  const [match, ...others] = text.length <= WINDOW ? numbersIn(withPlainDigits(text)) : [];
  return match && others.length === 0 ? readNumber(match) : undefined;
}

export function isWithin(a: WrittenNumber, b: WrittenNumber, tolerance: WrittenNumber): boolean {
  const gap = a.numerator * b.denominator - b.numerator * a.denominator;
  return (gap < 0n ? -gap : gap) * tolerance.denominator <= tolerance.numerator * a.denominator * b.denominator;
}
