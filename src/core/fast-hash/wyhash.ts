import { utf8 } from "./utf8.ts";
import { Word } from "./word.ts";

const SECRET_0 = Word.of(0xa0761d6478bd642fn);
const SECRET_1 = Word.of(0xe7037ed1a0b428dbn);
const SECRET_2 = Word.of(0x8ebc6af09c88c6e3n);
const SECRET_3 = Word.of(0x589965cc75374cc3n);
const INITIAL_STATE = mix(new Word().copy(SECRET_0), new Word().copy(SECRET_1));

// Every call reuses these, so that hashing allocates next to nothing.
const [a, b, state, lane2, lane3] = [new Word(), new Word(), new Word(), new Word(), new Word()];

/** Wang Yi's wyhash with seed 0, in the variant of Zig's standard library, which is what `Bun.hash` computes. */
export function wyhash(text: string): bigint {
  const { bytes, length } = utf8(text);
  state.copy(INITIAL_STATE);
  if (length <= 16) readShort(bytes, length);
  else readLong(bytes, length);
  a.xor(SECRET_1).multiplyWide(b.xor(state));
  a.low ^= length;
  return mix(a.xor(SECRET_0), b.xor(SECRET_1)).toBigInt();
}

function readShort(bytes: DataView, length: number): void {
  if (length >= 4) {
    const [last, step] = [length - 4, (length >> 3) << 2];
    a.set(bytes.getInt32(0, true), bytes.getInt32(step, true));
    b.set(bytes.getInt32(last, true), bytes.getInt32(last - step, true));
  } else {
    a.set(0, length && (bytes.getUint8(0) << 16) | (bytes.getUint8(length >> 1) << 8) | bytes.getUint8(length - 1));
    b.set(0, 0);
  }
}

function readLong(bytes: DataView, length: number): void {
  let offset = 0;
  lane2.copy(state);
  lane3.copy(state);
  for (; offset + 48 < length; offset += 48) {
    absorb(state, SECRET_1, bytes, offset);
    absorb(lane2, SECRET_2, bytes, offset + 16);
    absorb(lane3, SECRET_3, bytes, offset + 32);
  }
  state.xor(lane2).xor(lane3);
  for (; offset + 16 < length; offset += 16) absorb(state, SECRET_1, bytes, offset);
  a.read(bytes, length - 16);
  b.read(bytes, length - 8);
}

/** Mixes 16 bytes into `lane`. */
function absorb(lane: Word, secret: Word, bytes: DataView, offset: number): void {
  mix(lane.xor(b.read(bytes, offset + 8)), a.read(bytes, offset).xor(secret));
}

/** Folds the 128-bit product into `target`, and overwrites `factor`. */
function mix(target: Word, factor: Word): Word {
  return target.multiplyWide(factor).xor(factor);
}
