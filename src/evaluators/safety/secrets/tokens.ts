import type { TextSpan } from "../../../core/sandbox/regex.ts";

/** A word or a value, without the quotes and punctuation around it. */
export interface Token extends TextSpan {
  text: string;
  /** The quote, backtick or asterisks that it stands in. */
  quote: string;
  /** The punctuation that follows it. */
  trailing: string;
  /** Where the next token may start. */
  next: number;
}

/** Scripts whose words touch a value, as in "密码是hunter2" and "hunter2입니다". */
const UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af";
const STOPS = "。、،।—→";
const EMOJI = String.raw`\u2600-\u27bf\ud800-\udfff`;
const AROUND_QUOTES = "[*`]{0,3}";
const QUOTES = ["``", '""', "''", "“”", "„“", "‘’", "«»", "「」", "『』"];
const QUOTED = QUOTES.map(
  ([open, close]) => `${open}(?:${open === "«" ? "" : "(?!\\s)"}(?:(?!"[,}\\]])[^\\n${close}]){1,2000})${close}`,
);
const TOKEN = new RegExp(
  `[ \\t]{0,80}(?:(${AROUND_QUOTES})(${QUOTED.join("|")})(?![A-Za-z\\d])${AROUND_QUOTES}|([${UNSPACED}]{1,80}|[—→]|[${EMOJI}]{1,8}|[^\\s${UNSPACED}${STOPS}${EMOJI}「『“]{1,2000}))`,
  "y",
);
const PUNCTUATION = new RegExp(
  `(?:[.,;:!?)]{1,3}(?![!-~])|[,:](?=["'])|[。、،।]|(?<=[${UNSPACED}])[,:;!?])?(?:\\*\\*(?=\\s))?`,
  "y",
);

/** Where a bare value runs into what follows it: another parameter, a closing quote or tag, or a Chinese comma. */
const RUNS_ON = /"?,[{[]?"|[;&,](?:[A-Za-z][A-Za-z_ ]{1,30}|[a-z])=|["'`](?![A-Za-z\d!#$%&*+?@^_~(-])|<\/[A-Za-z]/;

const END_OF_STRING = /[ \t]{0,80}"(?:, ?["{[\n]|\s{0,80}[}\]]|: ?["{[])/y;

/** The token at a position, or nothing at the end of a line or of a string in JSON. */
export function tokenAt(text: string, position: number): Token | undefined {
  const match = matchAt(END_OF_STRING, text, position) ? null : matchAt(TOKEN, text, position);
  if (!match) return undefined;
  const [whole, bold = "", quoted, bare = ""] = match;
  const after = position + whole.length;
  const punctuation = matchAt(PUNCTUATION, text, after)?.[0] ?? "";
  const next = after + punctuation.length;
  if (quoted) {
    const value = quoted.slice(1, -1).trim();
    const start = text.indexOf(value, position + whole.indexOf(bold + quoted) + bold.length + 1);
    return { text: value, start, end: start + value.length, quote: quoted.charAt(0), trailing: punctuation, next };
  }
  const from = after - bare.length;
  const emphasis =
    /^(\*{1,3}|_{1,2})(?=[^*_].*\1[.,;:!?)]*$)|^\*\*(?=[^*]|\*[^*].*[^*]\*\*\W?$)|^["'`]/.exec(
      bare.slice(0, 200),
    )?.[0] ?? "";
  const inner = bare.slice(emphasis.length);
  const cell = text[from - 1] === "|" && inner[0] !== "|" ? (inner.split(/(?<!\\)\|/)[0] as string) : inner;
  const cut = cell.slice(1).search(RUNS_ON) + 1 || (cell === inner ? 0 : cell.length);
  const opensRemark = inner.endsWith("(") && text.charAt(after) > "\u0e00";
  const value = withoutEnding(
    inner.slice(0, cut > 0 ? cut : opensRemark ? -1 : undefined),
    emphasis,
    text.slice(Math.max(0, from - 80), from),
  );
  const start = from + emphasis.length;
  const trailing = inner.slice(value.length) + punctuation;
  const quote = emphasis && trailing.includes(emphasis) ? emphasis : "";
  return { text: value, start, end: start + value.length, quote, trailing, next };
}

/** Drops a sentence's punctuation. A bracket or an asterisk may belong to a password, so it goes only if it closes one. */
function withoutEnding(bare: string, emphasis: string, before: string): string {
  let value = bare.replace(/(?<![.,;:])[.,;:]{1,2}$/, "");
  if (/\([^)]*$/.test(before) && !value.includes("(")) value = value.replace(/\)$/, "");
  if (/\{[^}]*$/.test(before) && !value.includes("{")) value = value.replace(/\}$/, "");
  const closing = emphasis ? value.lastIndexOf(emphasis) : value.search(/(?<!\*)\*\*$/);
  if (closing > 0 && /^[*_!?)]*$/.test(value.slice(closing))) value = value.slice(0, closing).replace(/[.,:]$/, "");
  return value;
}

/** Whether nothing but a remark follows the token on its line. */
export function endsEntry(text: string, token: Token): boolean {
  return (
    !token.trailing.includes(":") &&
    /^[ \r]*(?:[\n(]|\|[ \r]*(?:\n|$)|$)|^ [-—] [a-z]/.test(text.slice(token.next, token.next + 8))
  );
}

/** The part of its sentence that leads up to a position. */
export function leadUpTo(text: string, position: number): string {
  const window = text.slice(Math.max(0, position - 80), position);
  return window.split(/[.!?]\s(?!is |as )|[\n。]/).at(-1) as string;
}

/** The match of a sticky regex at a position. */
export function matchAt(regex: RegExp, text: string, position: number): RegExpExecArray | null {
  regex.lastIndex = position;
  return regex.exec(text);
}
