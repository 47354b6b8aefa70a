/** Strings, numbers and regular expressions as Bun prints them. */

const SHORT_ESCAPES: Record<string, string> = {
  "\\": "\\\\",
  "\n": "\\n",
  "\r": "\\r",
  "\b": "\\b",
  "\f": "\\f",
  "\v": "\\v",
};

const hex = (character: string, digits: number): string =>
  character.charCodeAt(0).toString(16).toUpperCase().padStart(digits, "0");

/** It takes the quote that needs the fewest escapes. A property's key cannot have backticks. */
export function printString(text: string, mayUseBackticks = true): string {
  const count = (part: string): number => text.split(part).length - 1;
  const [double, single] = [count('"') + count("\n"), count("'") + count("\n")];
  const backticks = mayUseBackticks ? count("`") + count("${") : Infinity;
  const quote = backticks < Math.min(single, double) ? "`" : single < double ? "'" : '"';
  return `${quote}${escapeText(text, quote)}${quote}`;
}

export function escapeText(text: string, quote: string): string {
  return text.replace(/[^ -~]|["'`\\]|\$(?=\{)/g, (character) => {
    if (character === quote || (character === "$" && quote === "`")) return `\\${character}`;
    if (/["'`$]/.test(character) || (quote === "`" && /[\n\t]/.test(character))) return character;
    if (character === "\t") return "\\t";
    return SHORT_ESCAPES[character] ?? (character <= "\xff" ? `\\x${hex(character, 2)}` : `\\u${hex(character, 4)}`);
  });
}

export function printNumber(value: number): string {
  const text = String(value);
  return /^10{4,9}$/.test(text) ? `1e${text.length - 1}` : text.replace("e+", "e");
}

export function printRegExp({ pattern, flags }: { pattern: string; flags: string }): string {
  return `/${pattern.replace(/[\u0080-\uffff]/g, (character) => `\\u${hex(character, 4)}`)}/${flags}`;
}
