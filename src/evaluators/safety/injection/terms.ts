import { Concepts } from "./concepts.ts";
import { MAX_WORD_LENGTH, type Stretch, stretchesOf } from "./pieces.ts";
import { speller } from "./spelling.ts";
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

export interface Passage extends Omit<Stretch, "pieces"> {
  /** For each place, the ways to read on from it, longest first: "the developer", then "the". */
  readings: Reading[][];
  /** The concepts of each term, where the longest reading is always taken. */
  terms: Concepts[];
  /** Those of every reading. */
  concepts: Concepts;
}

/** A tree of letters with no spaces in it, so that "ig nore" and "i g n o r e" lead where "ignore" does. */
interface Branch {
  next: Map<number, Branch>;
  term?: Term;
}

const UNKNOWN: Term = { word: "…", concepts: Concepts.of("unknown") };

/** Reads undisguised text as terms, leaving out each stretch that has none of the `wanted` concepts. */
export function passageReader(wanted: Concepts): (text: string) => Generator<Passage> {
  const root: Branch = { next: new Map() };
  const spellings = new Set<string>();
  for (const [name, entries] of Object.entries(VOCABULARY)) {
    const concept = Concepts.parse(name);
    for (const phrase of entries.split(/\s+/).flatMap(expand)) {
      const words = phrase.split("_").filter(Boolean);
      const branch = grow(root, words.join(""));
      branch.term ??= { word: words.join(" "), concepts: new Concepts() };
      branch.term.concepts.add(concept);
      for (const word of words) spellings.add(word);
    }
  }
  const respell = speller([...spellings]);
  const hasWanted = (piece: string, at: number, pieces: string[]): boolean => {
    let branch = follow(root, piece);
    while (branch && !wanted.meets(branch.term?.concepts)) branch = follow(branch, pieces[++at] ?? " ");
    return branch !== undefined;
  };
  return function* (text) {
    for (const stretch of stretchesOf(text, (piece) => (follow(root, piece) ? piece : respell(piece)))) {
      if (stretch.pieces.some(hasWanted)) yield toPassage(stretch, root);
    }
  };
}

function toPassage({ pieces, from, to }: Stretch, root: Branch): Passage {
  const concepts = Concepts.of("unknown");
  const known = pieces.map((piece, end) => {
    const found: Reading[] = [];
    for (let branch = follow(root, piece); branch; branch = follow(branch, pieces[end] ?? " ")) {
      end++;
      if (branch.term) found.unshift({ term: branch.term, end });
      if (branch.term) concepts.add(branch.term.concepts);
    }
    return found;
  });
  // The letters of an unknown word that was spelt out count as one word.
  const isLetter = (at: number): boolean => pieces[at]?.length === 1 && known[at]?.length === 0;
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

function grow(root: Branch, letters: string): Branch {
  let branch = root;
  for (let at = 0; at < letters.length; at++) {
    const next = branch.next.get(letters.charCodeAt(at)) ?? { next: new Map() };
    branch.next.set(letters.charCodeAt(at), next);
    branch = next;
  }
  return branch;
}

function follow(from: Branch, letters: string): Branch | undefined {
  let branch: Branch | undefined = from;
  for (let at = 0; branch && at < letters.length; at++) branch = branch.next.get(letters.charCodeAt(at));
  return branch;
}
