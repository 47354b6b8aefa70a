// Quick tests on ASCII text. Rendering can bring out a phrase only if its words follow each other in the text, or if
// markup splits one of them.

/** How many characters beside a word are compared before the answer is "maybe". */
const REACH = 24;

/**
 * Whether the phrase's words may follow each other in the text, with only marks and spaces between them. For a phrase
 * that is one word, the plain search has already said no.
 */
export function hasWordsOf(text: string, phrase: string): boolean {
  let [start, length] = [0, 0];
  for (let at = 0, run = 0; at < phrase.length && length < REACH; at++) {
    run = isAlphanumeric(phrase.charCodeAt(at)) ? run + 1 : 0;
    if (run <= length) continue;
    length = run;
    start = at + 1 - run;
  }
  if (length === 0) return true;
  if (length === phrase.length) return false;
  const word = phrase.slice(start, start + length);
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (goesOn(text, at + length, phrase, start + length, 1) && goesOn(text, at - 1, phrase, start - 1, -1))
      return true;
  }
  return false;
}

/** Whether the letters and digits agree in one direction, up to a tag, a link or an entity, whose own may not. */
function goesOn(text: string, from: number, phrase: string, fromInPhrase: number, step: 1 | -1): boolean {
  let next = fromInPhrase;
  for (let at = from; Math.abs(at - from) < REACH; at += step) {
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
export function pairsAcrossMarkup(text: string): string[] {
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
