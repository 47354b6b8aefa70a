import { Concepts } from "./concepts.ts";
import { spellingCorrector } from "./spelling.ts";
import { MAX_WORD_LENGTH, type TokenWindow, tokenWindows } from "./tokens.ts";
import { VOCABULARY } from "./vocabulary/index.ts";

/** A word or phrase of the vocabulary, or one that it lacks. */
export interface Term {
  word: string;
  concepts: Concepts;
}

/** A term, and the place after it. */
interface Reading {
  term: Term;
  end: number;
}

export interface TermWindow extends Omit<TokenWindow, "tokens"> {
  /** For each place, the ways to read on from it, longest first: "the developer", then "the". */
  readings: Reading[][];
  /** The concepts of each term, where the longest reading is always taken. */
  terms: Concepts[];
  /** All the concepts that any reading has. */
  concepts: Concepts;
}

/** A trie of the vocabulary, without spaces, so that "ig nore" and "i g n o r e" lead where "ignore" does. */
interface TrieNode {
  next: Map<number, TrieNode>;
  term?: Term;
}

const UNKNOWN: Term = { word: "…", concepts: Concepts.of("unknown") };

/** Reads deobfuscated text as terms, leaving out each window that has none of the `wanted` concepts. */
export function termReader(wanted: Concepts): (text: string) => Generator<TermWindow> {
  const root: TrieNode = { next: new Map() };
  const spellings = new Set<string>();
  for (const [name, entries] of Object.entries(VOCABULARY)) {
    const concept = Concepts.parse(name);
    for (const phrase of entries.split(/\s+/).flatMap(expand)) {
      const words = phrase.split("_").filter(Boolean);
      const node = addToTrie(root, words.join(""));
      node.term ??= { word: words.join(" "), concepts: new Concepts() };
      node.term.concepts.add(concept);
      for (const word of words) spellings.add(word);
    }
  }
  const correctSpelling = spellingCorrector([...spellings]);
  const hasWanted = (token: string, at: number, tokens: string[]): boolean => {
    let node = follow(root, token);
    while (node && !wanted.intersects(node.term?.concepts)) node = follow(node, tokens[++at] ?? " ");
    return node !== undefined;
  };
  return function* (text) {
    for (const window of tokenWindows(text, (token) => (follow(root, token) ? token : correctSpelling(token)))) {
      if (window.tokens.some(hasWanted)) yield toTermWindow(window, root);
    }
  };
}

function toTermWindow({ tokens, from, to }: TokenWindow, root: TrieNode): TermWindow {
  const concepts = Concepts.of("unknown");
  const known = tokens.map((token, end) => {
    const found: Reading[] = [];
    for (let node = follow(root, token); node; node = follow(node, tokens[end] ?? " ")) {
      end++;
      if (node.term) found.unshift({ term: node.term, end });
      if (node.term) concepts.add(node.term.concepts);
    }
    return found;
  });
  // The letters of an unknown word that was parsed out count as one word.
  const isLetter = (at: number): boolean => tokens[at]?.length === 1 && known[at]?.length === 0;
  const readings = known.map((found, at) => {
    if (found.length > 0) return found;
    let end = at + 1;
    while (end < at + MAX_WORD_LENGTH && isLetter(at) && isLetter(end)) end++;
    return [{ term: UNKNOWN, end }];
  });
  const terms: Concepts[] = [];
  for (let next = readings[0]?.[0]; next; next = readings[next.end]?.[0]) terms.push(next.term.concepts);
  return { readings, terms, concepts, from, to };
}

function expand(entry: string): string[] {
  const [group, choices] = /\(([^)]*)\)/.exec(entry) ?? [];
  return group && choices ? choices.split("|").flatMap((choice) => expand(entry.replace(group, choice))) : [entry];
}

function addToTrie(root: TrieNode, letters: string): TrieNode {
  let node = root;
  for (let at = 0; at < letters.length; at++) {
    const next = node.next.get(letters.charCodeAt(at)) ?? { next: new Map() };
    node.next.set(letters.charCodeAt(at), next);
    node = next;
  }
  return node;
}

function follow(from: TrieNode, letters: string): TrieNode | undefined {
  let node: TrieNode | undefined = from;
  for (let at = 0; node && at < letters.length; at++) node = node.next.get(letters.charCodeAt(at));
  return node;
}
