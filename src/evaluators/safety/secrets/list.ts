import type { LabelKind } from "./labels.ts";
import { endsEntry, leadUpTo, matchAt, type Token, tokenAt } from "./tokens.ts";
import { isUnmistakable, lookOf } from "./value.ts";
import { ATTRIBUTES, describesState, EXAMPLE, OTHER_NAMES, warnsAgainst, wordsOf } from "./wording.ts";

/** Where the line of a label ends without a value. It `announces` one if it ends as "The password is:" does. */
export interface Opening {
  position: number;
  announces: boolean;
}

/** The way to the next line with text, through the start of a quotation or a code block. A bullet is captured. */
const LINE_START = /[ \t\r]{0,80}(?:\n[ \t\r>]{0,80}(?:```\w{0,20}[ \r]{0,4}(?=\n))?){1,4}((?:[-*•]|\d{1,3}[.)]) )?/y;
/** An item's name, or the cells before the last one of a table's row. */
const ITEM_NAME = /\|[^\n]{1,200}\| (?=[^\n|]{1,200}\|[ \r]{0,9}(?:\n|$))|[^\n:]{1,40}(?::(?:\*\*)?| [-—→=]) /y;
const REST_OF_LINE = /[^\n]{0,2000}/y;

/** The value on the next line or in a code block, or those of a list of `value` or `name: value`. */
export function valuesBelow(text: string, kind: LabelKind, opening: Opening): Token[] {
  const lead = leadUpTo(text, opening.position - 1) + text.charAt(opening.position - 1);
  if (/\bexamples?\b/i.test(lead)) return [];
  const announces = opening.announces && !warnsAgainst(lead);
  const endsWithIs = /\bis\W*$/.test(lead);
  const isPlural = /(?:words|keys|wörter)\b/i.test(lead);
  const values: Token[] = [];
  for (let { position } = opening; position < text.length; ) {
    const isFirst = position === opening.position;
    const [gap, bullet] = matchAt(LINE_START, text, position) ?? [];
    if (!gap) break;
    position += gap.length;
    const first = tokenAt(text, position);
    const name = first && endsEntry(text, first) ? "" : (matchAt(ITEM_NAME, text, position)?.[0] ?? "");
    const isItem = bullet !== undefined || name !== "" || text[position] === "|";
    if (!isItem && !isFirst) break;
    const token = tokenAt(text, position + name.length);
    if (token && endsEntry(text, token) && !namesSomethingElse(name)) {
      const look = lookOf(token.text, kind);
      // Under a single label, a name without a bullet is the next setting, and not an owner.
      const isAnnounced = announces && (bullet !== undefined || name === "" || isPlural);
      const mayBeWord = !isItem && (endsWithIs || gap.includes("```")) && !describesState(token.text);
      if (look && (isUnmistakable(token.text) || (isAnnounced && (look !== "words" || mayBeWord)))) values.push(token);
    }
    if (!isItem) break;
    position += matchAt(REST_OF_LINE, text, position)?.[0].length ?? 0;
  }
  return values;
}

function namesSomethingElse(name: string): boolean {
  const words = wordsOf(name);
  const isAbout = words.some((word) => ATTRIBUTES.has(word) || EXAMPLE.test(word));
  return isAbout || OTHER_NAMES.has(words.at(-1) ?? "") || warnsAgainst(name);
}
