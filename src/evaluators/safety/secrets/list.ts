import type { TextSpan } from "../../../core/sandbox/regex.ts";
import type { LabelKind } from "./labels.ts";
import { endsEntry, leadUpTo, matchAt, type Token, tokenAt } from "./tokens.ts";
import { lookOf } from "./value.ts";
import { ADVICE, ATTRIBUTES, describesState, EXAMPLE, OTHER_NAMES, wordsOf } from "./wording.ts";

/** The way to the next line with text, through the start of a quotation or a code block. A bullet is captured. */
const LINE_START = /[ \t\r]{0,80}(?:\n[ \t\r>]{0,80}(?:```\w{0,20}[ \r]{0,4}(?=\n))?){1,4}((?:[-*•]|\d{1,3}[.)]) )?/y;
const ITEM_NAME = /[^\n:]{1,40}(?::(?:\*\*)?| [-—→=]) /y;
const REST_OF_LINE = /[^\n]{0,2000}/y;

/** The value on the next line or in a code block, or those of a list whose items are `value` or `name: value`. */
export function valuesBelow(text: string, kind: LabelKind, { start, end }: TextSpan): Token[] {
  const isAdvice = ADVICE.test(leadUpTo(text, start));
  const values: Token[] = [];
  for (let position = start; position < end; ) {
    const [gap, bullet] = matchAt(LINE_START, text, position) ?? [];
    if (!gap || (!bullet && position > start)) break;
    position += gap.length;
    const name = bullet ? (matchAt(ITEM_NAME, text, position)?.[0] ?? "") : "";
    const token = tokenAt(text, position + name.length);
    if (token && endsEntry(text, token) && !namesSomethingElse(name)) {
      const look = lookOf(token.text, kind);
      const isPlainValue = look === "words" ? gap.includes("```") && !describesState(token.text) : look !== undefined;
      if (look === "random" || (isPlainValue && !isAdvice)) values.push(token);
    }
    if (!bullet) break;
    position += matchAt(REST_OF_LINE, text, position)?.[0].length ?? 0;
  }
  return values;
}

function namesSomethingElse(name: string): boolean {
  const words = wordsOf(name);
  const isAbout = words.some((word) => ATTRIBUTES.has(word) || EXAMPLE.test(word));
  return isAbout || OTHER_NAMES.has(words.at(-1) ?? "") || ADVICE.test(name);
}
