import { utf8 } from "./utf8.ts";
import { Word } from "./word.ts";

const PRIME32_1 = 0x9e3779b1;
const PRIME32_2 = 0x85ebca77;
const PRIME32_3 = 0xc2b2ae3d;
const PRIME32_4 = 0x27d4eb2f;
const PRIME32_5 = 0x165667b1;

/** Yann Collet's XXH32 with seed 0. */
export function xxHash32(text: string): number {
  const { bytes, length } = utf8(text);
  let offset = length - (length % 16);
  let hash = PRIME32_5;
  if (offset > 0) {
    const lane = (first: number, start: number): number => {
      let sum = start;
      for (let at = first; at < offset; at += 16) {
        sum = step32(sum + Math.imul(bytes.getInt32(at, true), PRIME32_2), 13, PRIME32_1);
      }
      return sum;
    };
    hash = rotate32(lane(0, PRIME32_1 + PRIME32_2), 1) + rotate32(lane(4, PRIME32_2), 7);
    hash += rotate32(lane(8, 0), 12) + rotate32(lane(12, -PRIME32_1), 18);
  }
  hash += length;
  for (; offset + 4 <= length; offset += 4) {
    hash = step32(hash + Math.imul(bytes.getInt32(offset, true), PRIME32_3), 17, PRIME32_4);
  }
  for (; offset < length; offset++) hash = step32(hash + Math.imul(bytes.getUint8(offset), PRIME32_5), 11, PRIME32_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME32_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME32_3);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function step32(value: number, bits: number, prime: number): number {
  return Math.imul(rotate32(value, bits), prime);
}

function rotate32(value: number, bits: number): number {
  return (value << bits) | (value >>> (32 - bits));
}

const PRIME64_1 = Word.of(0x9e3779b185ebca87n);
const PRIME64_2 = Word.of(0xc2b2ae3d27d4eb4fn);
const PRIME64_3 = Word.of(0x165667b19e3779f9n);
const PRIME64_4 = Word.of(0x85ebca77c2b2ae63n);
const PRIME64_5 = Word.of(0x27d4eb2f165667c5n);

// Every call reuses these, so that hashing allocates next to nothing.
const [hash, input, zero] = [new Word(), new Word(), new Word()];
const LANES = [
  { sum: new Word(), first: 0, start: new Word().copy(PRIME64_1).add(PRIME64_2), rotation: 1 },
  { sum: new Word(), first: 8, start: PRIME64_2, rotation: 7 },
  { sum: new Word(), first: 16, start: new Word(), rotation: 12 },
  { sum: new Word(), first: 24, start: Word.of(-PRIME64_1.toBigInt()), rotation: 18 },
];

/** Yann Collet's XXH64. */
export function xxHash64(text: string, seed = 0n): bigint {
  const { bytes, length } = utf8(text);
  let offset = length - (length % 32);
  hash.setBigInt(seed);
  if (offset > 0) absorbStripes(bytes, offset);
  else hash.add(PRIME64_5);
  hash.add(input.set(0, length));
  for (; offset + 8 <= length; offset += 8) {
    hash.xor(round(input.read(bytes, offset), zero));
    hash.rotateLeft(27).multiply(PRIME64_1).add(PRIME64_4);
  }
  if (offset + 4 <= length) {
    hash.xor(input.set(0, bytes.getInt32(offset, true)).multiply(PRIME64_1));
    hash.rotateLeft(23).multiply(PRIME64_2).add(PRIME64_3);
    offset += 4;
  }
  for (; offset < length; offset++) {
    hash.xor(input.set(0, bytes.getUint8(offset)).multiply(PRIME64_5));
    hash.rotateLeft(11).multiply(PRIME64_1);
  }
  return hash.xorShiftRight(33).multiply(PRIME64_2).xorShiftRight(29).multiply(PRIME64_3).xorShiftRight(32).toBigInt();
}

/** Runs the bytes up to `end` through four lanes. `hash` holds the seed before, and the merged lanes after. */
function absorbStripes(bytes: DataView, end: number): void {
  for (const { sum, first, start } of LANES) {
    sum.copy(start).add(hash);
    for (let offset = first; offset < end; offset += 32) sum.copy(round(input.read(bytes, offset), sum));
  }
  hash.set(0, 0);
  for (const { sum, rotation } of LANES) hash.add(input.copy(sum).rotateLeft(rotation));
  for (const { sum } of LANES) hash.xor(round(sum, zero)).multiply(PRIME64_1).add(PRIME64_4);
}

function round(value: Word, sum: Word): Word {
  return value.multiply(PRIME64_2).add(sum).rotateLeft(31).multiply(PRIME64_1);
}
