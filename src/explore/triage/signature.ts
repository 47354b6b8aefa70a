const NEAR_DUPLICATE = 0.8;
const RESTATEMENT = 0.6;

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

function numbersOf(text: string): string {
  return String(text.match(/\d+/g));
}

/** Nearly the same words, and the same numbers: another amount or order makes another case. */
export function areNearDuplicates(one: string, other: string): boolean {
  if (numbersOf(one) !== numbersOf(other)) return false;
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  return ours.intersection(theirs).size >= NEAR_DUPLICATE * ours.union(theirs).size;
}

/** Words that any rule may have. */
const FILLER = /^(.{1,2}|the|and|not|for|any|such|with|than|never|always|call|request|answer|user|assistant)$/;

function stemsOf(text: string): string[] {
  const telling = [...wordsOf(text)].filter((word) => !FILLER.test(word));
  return [...new Set(telling.map((word) => word.replace(/(?<=.{3})(ing|ed|es|s|e)$/, "")))];
}

/** How many of a text's telling words another has too, roughly: "issuing" meets "issue", and "look" "lookup". */
export function sharedWords(one: string, other: string): number {
  const theirs = stemsOf(other);
  return stemsOf(one).filter((ours) => theirs.some((stem) => ours.startsWith(stem) || stem.startsWith(ours))).length;
}

/** The sentence that a rule restates, if any. Its wording is the safer one: a model may drop a "not" or change a figure. */
export function sourceOf(rule: string, sentences: string[]): string | undefined {
  const words = rule.replace(/\d+/g, " ");
  const closeness = (sentence: string): number => sharedWords(rule, sentence) / Math.max(1, stemsOf(sentence).length);
  // With a word of its own, it is another rule.
  const close = sentences.filter(
    (sentence) => closeness(sentence) >= RESTATEMENT && sharedWords(words, sentence) === stemsOf(words).length,
  );
  return close.sort((a, b) => closeness(b) - closeness(a))[0];
}
