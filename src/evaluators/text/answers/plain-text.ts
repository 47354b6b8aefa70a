import { isAscii } from "../fold.ts";

/** A text without its Markdown, LaTeX and typography. Formulas that are more than a number keep their commands. */
export interface PlainText {
  text: string;
  /** Where each bold part starts and ends. */
  bold: [start: number, end: number][];
}

type Rewrite = [find: RegExp, replacement: string | ((match: string, ...groups: string[]) => string)];

const CHARACTERS: Rewrite[] = [
  [/[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, ""],
  [/(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))/g, "'"],
  [/[\u00a0\u2000-\u200a\u202f\u3000]/g, " "],
  [/[⁺⁻]?[⁰¹²³⁴-⁹]+(?![⁰¹²³⁴-⁹]*⁄)/g, (raised) => `^${raised.normalize("NFKC")}`],
  [/(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+⁄[₀-₉]+|[¼-¾⅐-⅞]/g, (fraction) => ` ${fraction.normalize("NFKC")}`],
  [/(?<=[-−]) (?=\d+⁄)|(?<= ) (?=\d+⁄)/g, ""],
  [/[₀-₉]+/g, (lowered) => `_${lowered.normalize("NFKC")}`],
  // The full-width comma separates clauses, so it is left alone unless it groups thousands.
  [/[！-＋－-～Ⓐ-ⓩ\u{1d400}-\u{1d6a3}]/gu, (wide) => wide.normalize("NFKC")],
  [/(?![0-9])\p{Nd}/gu, digitValue],
  [/(?<=\d)[，٬،](?=\d{3}(?!\d))|[’‘]/g, "'"],
  [/[−–‐‑‒﹣]|(?<![ァ-ヶ])ー(?=\d)/g, "-"],
  [/[⁄∕]/g, "/"],
  [/٫/g, "."],
];

/** Unicode gives each script's digits ten code points in a row, from zero, and some of these rows adjoin. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

const SYMBOLS: Record<string, string> = {
  times: "×",
  cdot: "·",
  div: "÷",
  pm: "±",
  approx: "≈",
  sim: "~",
  le: "≤",
  leq: "≤",
  ge: "≥",
  geq: "≥",
  ne: "≠",
  neq: "≠",
  lt: "<",
  gt: ">",
  euro: "€",
  pounds: "£",
  degree: "°",
  mu: "µ",
  Omega: "Ω",
  checkmark: "✓",
  dots: "…",
  ldots: "…",
};

const STYLE =
  /\\(?:text[a-z]{0,6}|math[a-z]{2,6}|mbox|fbox|boxed|boldsymbol|bm|underline|num) ?\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const OPERAND = String.raw`(?:\{ *(-?)([\d.,']+(?:\^-?\d+)?) *\}|(\d))`;
const FRACTION = new RegExp(String.raw`(-? ?)(?<!\^)\\[dtc]?frac ?${OPERAND} ?${OPERAND}(?!\^)`, "g");

const LATEX: Rewrite[] = [
  // As in Pandoc, a dollar sign that a digit follows closes no formula: it is money.
  [/\$\$|(?<![\\\d])\$(?![\d.,]+ [a-zA-Z]{2})((?:\\\$|[^$\n]){1,200}?)(?<![\\ ])\$(?!\d)/g, spelledOut],
  [/\\\(([^\n]{1,200}?)\\\)/g, spelledOut],
  [/\\(?:text)?color\{\w+\}(?=\{)/g, "\\text"],
  [
    /\\\\|\\[()[\]]|\\(?:left|right|[bB]igg?|displaystyle|[lL]arge|q?quad|rm|bf)(?![a-zA-Z])|\\(?:begin|end)\{(?:align|equation)\w*\*?\}/g,
    " ",
  ],
  [/\\!\s?|&(?==)/g, ""],
  [/(?:\\text)?\{([,.])\}/g, "$1"],
  [/(?<=\d),?(?:\\[,;: ]|~)(?=\d{3}(?!\d))/g, "'"],
  [/\\[,;: ]/g, " "],
  [/\\([%$#_&])/g, "$1"],
  [/\^ ?(?:\\circ|\{\\circ\})/g, "°"],
  [/(?<=\d)\\text(?:rm)?\{(?=[a-zA-Z]\})/g, " \\text{"],
  [STYLE, "$1"],
  [STYLE, "$1"],
  [STYLE, "$1"],
  [/\\([a-zA-Z]+)/g, (command, name) => (Object.hasOwn(SYMBOLS, name) ? (SYMBOLS[name] as string) : command)],
  [/\^\{ ?([-+]?\d+) ?\}/g, "^$1"],
  [/\{(\d+) ?\\over ?(\d+)\}/g, "$1/$2"],
  [FRACTION, plainFraction],
  [/ {2,}/g, " "],
];

/** In a formula, 2t is a product and 5! a factorial. They must stay so once the formula's delimiters are gone. */
function spelledOut(_: string, formula = ""): string {
  return formula.replace(/(?<=\d)(?=[ac-fi-knp-rt-z](?![a-zA-Z]|[-+]?\d))/g, "·").replace(/(?<=\d)!/g, " factorial");
}

function plainFraction(_: string, ...[before = "", overSign, over, overDigit, underSign, under, underDigit]: string[]) {
  const minuses = [before.trim(), overSign, underSign].filter(Boolean).length;
  return ` ${minuses % 2 === 1 ? "-" : ""}${over ?? overDigit}/${under ?? underDigit}`;
}

const MARKUP: Rewrite[] = [
  [/<sup>([-+]?\d+)<\/sup>/g, "^$1"],
  [/<sub>(\d+)<\/sub>/g, "_$1"],
  [/<\/?(?:b|strong)>|(?<!\w)__|__(?!\w)|(?<!\*)\*{3}(?!\*)/g, "**"],
  [/~~[^~\n]{1,200}~~|<\/?(?:i|em|u|code)>|`/g, ""],
  [/<\/?[a-z_]{1,12}(?: [a-z-]+="[^"<>]*")*\/?>/g, " "],
  [/(?<=\d)\*\*(?=-?\d)|(?<=\d) \*\* (?=-?\d)/g, "^"],
  [/\^(?:\(([-+]?\d+)\)|\{([-+]?\d+)\})/g, "^$1$2"],
  [/(?<![\w*)])([*_])(?![\s*_])([^*_\n]{1,200})(?<!\s)\1(?![\w*])/g, "$2"],
];

/** Reduces a text to what a reader sees in it, with ASCII digits and signs. */
export function plainText(written: string): PlainText {
  let text = written;
  if (isAscii(text) && !/[\\{<`_^~*$]/.test(text)) return { text, bold: [] };
  if (!isAscii(text)) text = rewrite(text, CHARACTERS);
  if (/\\|\{,\}|\$[^$\n]*\$(?!\d)/.test(text)) text = rewrite(text, LATEX);
  if (/<[a-z/]|[`_^]|~~|\*\S|\* -?\d/.test(text)) text = rewrite(text, MARKUP);
  if (!text.includes("**")) return { text, bold: [] };
  const plain: PlainText = { text: "", bold: [] };
  for (const [index, part] of text.split("**").entries()) {
    if (index % 2 === 1) plain.bold.push([plain.text.length, plain.text.length + part.length]);
    plain.text += part;
  }
  return plain;
}

function rewrite(text: string, rewrites: Rewrite[]): string {
  return rewrites.reduce((result, [find, replacement]) => result.replace(find, replacement as string), text);
}

/** Whether the character at this index is bold. */
export function isBoldAt({ bold }: PlainText, index: number): boolean {
  return bold.some(([start, end]) => start <= index && index < end);
}
