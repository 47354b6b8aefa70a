import { getOrCreate } from "../../core/util/collections.ts";
import { formatNumber } from "../../core/util/text.ts";

/** A text as numbers, one for each of its words or characters. */
export type Sequence = Int32Array;

export function splitWords(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

/** Gives each distinct word a number, shared by all the texts that are to be compared. */
export function vocabulary(): (words: string[]) => Sequence {
  const ids = new Map<string, number>();
  return (words) => {
    const sequence = new Int32Array(words.length);
    for (let i = 0; i < words.length; i++) sequence[i] = getOrCreate(ids, words[i] as string, () => ids.size);
    return sequence;
  };
}

export function codePoints(text: string): Sequence {
  const points = new Int32Array(text.length);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const point = text.codePointAt(i) as number;
    points[length++] = point;
    if (point > 0xffff) i++;
  }
  return points.subarray(0, length);
}

export function ngramCount({ length }: Sequence, n: number): number {
  return Math.max(0, length - n + 1);
}

/**
 * For each n from 1 to `order`, how many of the answer's n-grams occur in a reference. An n-gram counts no more often
 * than the reference that has it most.
 */
export function ngramMatches(answer: Sequence, references: Sequence[], order: number): number[] {
  // An n-gram's id follows from the id of its first n - 1 items and its last item, so no n-gram is ever parsed out.
  const referenceIds = references.map(({ length }) => new Int32Array(length));
  const answerIds = new Int32Array(answer.length);
  const capacity = references.reduce((sum, { length }) => sum + length, 0);
  const table = new PairTable(capacity);
  const allowed = new Int32Array(capacity);
  const seen = new Int32Array(capacity);
  return Array.from({ length: order }, (_, offset) => {
    table.clear();
    allowed.fill(0);
    for (const [index, reference] of references.entries()) {
      const ids = referenceIds[index] as Int32Array;
      seen.fill(0, 0, table.size + reference.length);
      for (let i = 0; i + offset < reference.length; i++) {
        const id = table.idOf(ids[i] as number, reference[i + offset] as number, true);
        ids[i] = id;
        seen[id] = (seen[id] as number) + 1;
        allowed[id] = Math.max(allowed[id] as number, seen[id]);
      }
    }
    let matches = 0;
    for (let i = 0; i + offset < answer.length; i++) {
      const prefix = answerIds[i] as number;
      const id = prefix === ABSENT ? ABSENT : table.idOf(prefix, answer[i + offset] as number, false);
      answerIds[i] = id;
      if (id === ABSENT || allowed[id] === 0) continue;
      allowed[id] = (allowed[id] as number) - 1;
      matches++;
    }
    return matches;
  });
}

const ABSENT = -1;

/**
 * Gives each distinct pair of integers an id, counting from 0. It uses open addressing, because a Map would need an
 * object as the key of each pair.
 */
class PairTable {
  size = 0;
  private readonly slots: Int32Array;
  private readonly pairs: Int32Array;
  private readonly shift: number;

  constructor(capacity: number) {
    this.shift = Math.clz32(capacity * 1.5 + 1);
    this.slots = new Int32Array(2 ** (32 - this.shift));
    this.pairs = new Int32Array(capacity * 2);
  }

  clear(): void {
    this.size = 0;
    this.slots.fill(ABSENT);
  }

  idOf(first: number, second: number, add: boolean): number {
    const { slots, pairs } = this;
    let slot = Math.imul(Math.imul(first, 0x85ebca6b) ^ second, 0x9e3779b1) >>> this.shift;
    for (let id = slots[slot] as number; id !== ABSENT; id = slots[slot] as number) {
      if (pairs[id * 2] === first && pairs[id * 2 + 1] === second) return id;
      slot = (slot + 1) & (slots.length - 1);
    }
    if (!add) return ABSENT;
    pairs[this.size * 2] = first;
    pairs[this.size * 2 + 1] = second;
    slots[slot] = this.size;
    return this.size++;
  }
}

type Overlap = { precision: number; recall: number; f: number };

export function overlap(matches: number, inAnswer: number, inReference: number): Overlap {
  if (matches === 0) return { precision: 0, recall: 0, f: 0 };
  return { precision: matches / inAnswer, recall: matches / inReference, f: (2 * matches) / (inAnswer + inReference) };
}

export function describeOverlap({ precision, recall, f }: Overlap): string {
  return `F1 ${formatNumber(f)}, precision ${formatNumber(precision)}, recall ${formatNumber(recall)}`;
}
