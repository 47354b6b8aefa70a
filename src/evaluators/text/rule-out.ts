// Quick tests for an ASCII text in which a plain search did not find a phrase. Rendering its Markdown can reveal the
// phrase only if the words follow each other, as in "two **years**", or if markup splits one, as in "**re**fund".

/** How many characters beside a word are compared before the answer is "maybe". */
const MAX_COMPARED = 24;

/**
 * Whether the phrase's words may follow each other in the text, with only marks and spaces between them. For a phrase
 * that is one word, the plain search has already said no.
 */
export function mayHoldWordsOf(text: string, phrase: string): boolean {
  // The phrase's longest word is searched for, and the rest of the phrase is compared on both sides of each match.
  let [start, length] = [0, 0];
  for (let at = 0, wordLength = 0; at < phrase.length && length < MAX_COMPARED; at++) {
    wordLength = isAlphanumeric(phrase.charCodeAt(at)) ? wordLength + 1 : 0;
    if (wordLength <= length) continue;
    length = wordLength;
    start = at + 1 - wordLength;
  }
  if (length === 0) return true;
  if (length === phrase.length) return false;
  const word = phrase.slice(start, start + length);
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (mayAgree(text, at + length, phrase, start + length, 1) && mayAgree(text, at - 1, phrase, start - 1, -1))
      return true;
  }
  return false;
}

/**
 * Whether the text may have the phrase's next letters and digits, read forwards (`step` 1) or backwards. At an HTML tag,
 * a link or an entity the answer is "maybe", because those hold letters that a reader does not see.
 */
function mayAgree(text: string, from: number, phrase: string, fromInPhrase: number, step: 1 | -1): boolean {
  let next = fromInPhrase;
  for (let at = from; Math.abs(at - from) < MAX_COMPARED; at += step) {
    while (next >= 0 && next < phrase.length && !isAlphanumeric(phrase.charCodeAt(next))) next += step;
    if (next < 0 || next >= phrase.length) return true;
    if (at < 0 || at >= text.length) return false;
    if (!isAlphanumeric(text.charCodeAt(at))) {
      if ((step > 0 ? "<]&" : ">);").includes(text.charAt(at))) return true;
    } else if (text[at] === phrase[next]) next += step;
    else return false;
  }
  return true;
}

const MARKS = ["*", "_", "`", "~", "\\", "[", "]", "<"];
const MARKUP = /(?:[*_`~\\[]|\]\((?:[^()\s]|\([^()\s]{0,100}\)){1,1000}\)|<\/?[a-z]{1,6}>){1,100}/iy;

/** The pairs of letters that only markup keeps apart, as "ef" in **re**fund. A search for each mark beats a regex. */
export function letterPairsSplitByMarkup(text: string): string[] {
  const pairs: string[] = [];
  for (const mark of MARKS) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
      if (!isAlphanumeric(text.charCodeAt(at - 1))) continue;
      MARKUP.lastIndex = at;
      if (!MARKUP.test(text) || !isAlphanumeric(text.charCodeAt(MARKUP.lastIndex))) continue;
      pairs.push(text.charAt(at - 1) + text.charAt(MARKUP.lastIndex));
    }
  }
  return pairs;
}

/** Whether a character's code is that of an ASCII letter or digit. */
function isAlphanumeric(code: number): boolean {
  return (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
}
