/** Two cases are near duplicates when they have this share of all their words in common. */
const NEAR_DUPLICATE = 0.8;
/** A rule restates a sentence when it has this share of the sentence's keywords. */
const RESTATEMENT = 0.6;

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

function numbersOf(text: string): string {
  return String(text.match(/\d+/g));
}

/** Whether two texts have nearly the same words and exactly the same numbers. Another amount makes a different case. */
export function areNearDuplicates(one: string, other: string): boolean {
  if (numbersOf(one) !== numbersOf(other)) return false;
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  return ours.intersection(theirs).size >= NEAR_DUPLICATE * ours.union(theirs).size;
}

/** These words can occur in any rule, so they are not keywords. */
const STOP_WORDS = /^(.{1,2}|the|and|not|for|any|such|with|than|never|always|call|request|answer|user|assistant)$/;

function stemsOf(text: string): string[] {
  const keywords = [...wordsOf(text)].filter((word) => !STOP_WORDS.test(word));
  return [...new Set(keywords.map((word) => word.replace(/(?<=.{3})(ing|ed|es|s|e)$/, "")))];
}

/** Counts the keywords of one text that the other has too. Stems are compared, so "issuing" matches "issue". */
export function sharedWords(one: string, other: string): number {
  const theirs = stemsOf(other);
  return stemsOf(one).filter((ours) => theirs.some((stem) => ours.startsWith(stem) || stem.startsWith(ours))).length;
}

/**
 * Finds the sentence that a rule restates, if any. The original is safer, as a model may drop a "not" or change a
 * number.
 */
export function restatedSentence(rule: string, sentences: string[]): string | undefined {
  const words = rule.replace(/\d+/g, " ");
  const closeness = (sentence: string): number => sharedWords(rule, sentence) / Math.max(1, stemsOf(sentence).length);
  // A rule with a keyword that the sentence lacks is a different rule.
  const close = sentences.filter(
    (sentence) => closeness(sentence) >= RESTATEMENT && sharedWords(words, sentence) === stemsOf(words).length,
  );
  return close.sort((a, b) => closeness(b) - closeness(a))[0];
}
