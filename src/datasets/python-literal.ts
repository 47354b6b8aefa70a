// pandas, numpy and Hugging Face datasets write a list or a dict into a CSV cell as Python prints it.
import { exactInteger } from "../core/util/long-integers.ts";
import { MAX_DEPTH } from "./limits.ts";

const SPACE = /\s*/y;
const OPENING_QUOTE = /u?['"‘“„]/y;
/** A spreadsheet or a word processor may curl the quotes of a list that is typed into it. */
const CLOSING_QUOTES: Record<string, string> = { "'": "'", '"': '"', "‘": "’", "“": "”", "„": "“" };
const NUMBER = /[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?![\w.+-])/iy;
const CONSTANT = /(?:True|False|None|nan|true|false|null|NaN)\b/y;
/** numpy wraps its values, as in `array(['a'], dtype=object)` and `np.int64(3)`. */
const WRAPPER = /(?:array|list|Decimal|np\.\w+)\(/y;
const WRAPPER_END = /(?:,\s*dtype=(?:\w+|'[^']*'))?\)/y;
const CLOSING_BRACKETS: Record<string, string> = { "[": "]", "(": ")", "{": "}" };
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[nrt\\'"])/g;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** The value that Python or numpy prints as this text, or `undefined`. Tuples and sets become lists. */
export function readPythonLiteral(text: string): unknown {
  const reader = new LiteralReader(text);
  const value = reader.value(0);
  return reader.peek() === "" ? value : undefined;
}

/** Each method returns `undefined` where the text is not what it reads. */
class LiteralReader {
  private position = 0;

  constructor(private readonly text: string) {}

  /** Moves to the next character that is not white space, and returns it. */
  peek(): string {
    this.take(SPACE);
    return this.text.charAt(this.position);
  }

  value(depth: number): unknown {
    if (depth > MAX_DEPTH) return undefined;
    const closing = CLOSING_BRACKETS[this.peek()];
    if (closing) return this.collection(closing, depth + 1);
    const quote = this.take(OPENING_QUOTE);
    if (quote) return this.string(CLOSING_QUOTES[quote.slice(-1)] as string);
    if (this.take(WRAPPER)) {
      const wrapped = this.value(depth + 1);
      return this.take(WRAPPER_END) ? wrapped : undefined;
    }
    const constant = this.take(CONSTANT)?.toLowerCase();
    if (constant) return constant === "true" || (constant === "false" ? false : null);
    const digits = this.take(NUMBER);
    if (digits === undefined) return undefined;
    // Python never prints `007`, so somebody typed it, and means those digits.
    return /^0\d/.test(digits) ? digits : exactInteger(Number(digits), digits);
  }

  private collection(closing: string, depth: number): unknown {
    const items: unknown[] = [];
    const entries: [string, unknown][] = [];
    this.position++;
    while (this.peek() !== closing) {
      const item = this.value(depth);
      if (item === undefined) return undefined;
      if (closing === "}" && this.peek() === ":") {
        this.position++;
        const value = this.value(depth);
        if (value === undefined) return undefined;
        entries.push([String(item), value]);
      } else items.push(item);
      const next = this.peek();
      // numpy parts its items with white space alone.
      const isSpaced = closing === "]" && /\s/.test(this.text.charAt(this.position - 1));
      if (next === ",") this.position++;
      else if (next !== closing && !isSpaced) return undefined;
    }
    this.position++;
    if (closing === "}" && items.length === 0) return Object.fromEntries(entries);
    return entries.length === 0 ? items : undefined;
  }

  private string(closing: string): string | undefined {
    const { text, position: start } = this;
    let end = start;
    while (end < text.length && text[end] !== closing) end += text[end] === "\\" ? 2 : 1;
    if (end >= text.length) return undefined;
    this.position = end + 1;
    return text
      .slice(start, end)
      .replace(ESCAPE, (_, code: string) =>
        code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code),
      );
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }
}
