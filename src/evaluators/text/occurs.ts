import { isAscii, withoutTypography, withPlainNumbers } from "./fold.ts";
import {
  cutsDigits,
  endsInNumber,
  endsInWord,
  isInList,
  isTied,
  mayCutNumber,
  splitsWord,
  startsInNumber,
} from "./phrase-edges.ts";

/** How a phrase is searched for. All but `forbidden` are parameters of the checks. */
export interface SearchOptions {
  case_sensitive?: boolean;
  whole_words?: boolean;
  literal?: boolean;
  /** Finding a phrase fails the check, so whatever may be the phrase counts. Otherwise only what surely is. */
  forbidden: boolean;
}

/** How much of the text beside a match is read to tell whether its edges are sound. */
const WINDOW = 40;

/**
 * Whether a text holds a phrase. To ignore case, fold both first. Unless the search is `literal`, a wanted phrase does
 * not count as a piece of a number, as "30 days" is in "130 days". With `whole_words`, none counts as a piece of a word.
 */
export function occurs(text: string, phrase: string, { forbidden, literal, whole_words }: SearchOptions): boolean {
  const mustBeSure = !forbidden && !literal;
  return someMatch(text, phrase, (start) => {
    const end = start + phrase.length;
    if (mustBeSure && cutsDigits(text, start, end)) return false;
    const isStruckOut = text[end] === "~" && text[end + 1] === "~" && text[start - 1] === "~";
    if (mustBeSure && isStruckOut) return false;
    const mayBeInNumber = mustBeSure && mayCutNumber(text, start, end) && /[\p{L}\p{N}]/u.test(phrase);
    if (!mayBeInNumber && !whole_words) return true;
    // Bold marks do not part the two halves of **1**30.
    let before = plain(text.slice(Math.max(0, start - WINDOW), start)).replace(/([^*])\*\*$/, "$1");
    let after = plain(text.slice(end, end + WINDOW)).replace(/^\*\*(?!\*)/, "");
    if (mayBeInNumber && isInList(before, phrase, after))
      [before, after] = [before.replaceAll(",", ";"), after.replaceAll(",", ";")];
    const [fromStart, upToEnd] = [plain(phrase.slice(0, WINDOW)) + after, before + plain(phrase.slice(-WINDOW))];
    if (mayBeInNumber && (startsInNumber(before, fromStart) || endsInNumber(upToEnd, after))) return false;
    if (!whole_words) return true;
    if (splitsWord(before, fromStart) || endsInWord(upToEnd, after)) return false;
    return forbidden || !(isTied(before, fromStart) || isTied(upToEnd, after));
  });
}

function plain(text: string): string {
  if (isAscii(text)) return text;
  // A wide comma or colon is part of a number only among wide digits.
  const parted = text.replace(/(?<![０-９])[，：](?![０-９])/g, "、");
  return withPlainNumbers(withoutTypography(parted).replace(/[‒–]/g, "-"));
}

const LONG_PHRASE = 256;

/** Whether the phrase stands at some index that `accept` takes. */
function someMatch(text: string, phrase: string, accept: (at: number) => boolean): boolean {
  if (phrase.length <= LONG_PHRASE) {
    for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) if (accept(at)) return true;
    return false;
  }
  // A string search can take time in proportion to the product of the two lengths. A search in bytes is linear, as
  // long as its matches do not overlap.
  const [bytes, sought] = [Buffer.from(text), Buffer.from(phrase)];
  for (let from = 0, at = 0, found = bytes.indexOf(sought); found >= 0; ) {
    at += bytes.toString("utf8", from, found).length;
    if (accept(at)) return true;
    from = found;
    found = bytes.indexOf(sought, found + sought.length);
  }
  return false;
}
