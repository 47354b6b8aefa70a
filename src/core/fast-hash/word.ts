const TWO_32 = 2 ** 32;
const converter = new DataView(new ArrayBuffer(8));

/**
 * An unsigned 64-bit integer in two 32-bit halves. Its methods change it in place and return it. A BigInt would be
 * allocated anew at each step, which makes a hash several times slower.
 */
export class Word {
  high = 0;
  low = 0;

  static of(value: bigint): Word {
    return new Word().setBigInt(value);
  }

  setBigInt(value: bigint): this {
    converter.setBigUint64(0, value, true);
    return this.read(converter, 0);
  }

  toBigInt(): bigint {
    converter.setInt32(0, this.low, true);
    converter.setInt32(4, this.high, true);
    return converter.getBigUint64(0, true);
  }

  set(high: number, low: number): this {
    this.high = high | 0;
    this.low = low | 0;
    return this;
  }

  copy(other: Word): this {
    return this.set(other.high, other.low);
  }

  /** Takes eight bytes in little-endian order. */
  read(bytes: DataView, offset: number): this {
    return this.set(bytes.getInt32(offset + 4, true), bytes.getInt32(offset, true));
  }

  xor(other: Word): this {
    return this.set(this.high ^ other.high, this.low ^ other.low);
  }

  add(other: Word): this {
    const low = (this.low >>> 0) + (other.low >>> 0);
    return this.set(this.high + other.high + (low >= TWO_32 ? 1 : 0), low);
  }

  /** `bits` is between 1 and 31. */
  rotateLeft(bits: number): this {
    const { high, low } = this;
    return this.set((high << bits) | (low >>> (32 - bits)), (low << bits) | (high >>> (32 - bits)));
  }

  /** `this ^= this >> bits`, where `bits` is between 1 and 63. */
  xorShiftRight(bits: number): this {
    const { high, low } = this;
    if (bits >= 32) return this.set(high, low ^ (high >>> (bits - 32)));
    return this.set(high ^ (high >>> bits), low ^ ((low >>> bits) | (high << (32 - bits))));
  }

  /** Keeps the lower 64 bits of the product. */
  multiply({ high, low }: Word): this {
    const upper = upperHalf(this.low, low) + Math.imul(this.low, high) + Math.imul(this.high, low);
    return this.set(upper, Math.imul(this.low, low));
  }

  /** Leaves the lower 64 bits of the product in this word, and the upper 64 bits in `other`. */
  multiplyWide(other: Word): this {
    const { high: a, low: b } = this;
    const { high: c, low: d } = other;
    const second = upperHalf(b, d) + lowerHalf(b, c) + lowerHalf(a, d);
    const third = Math.floor(second / TWO_32) + upperHalf(b, c) + upperHalf(a, d) + lowerHalf(a, c);
    other.set(Math.floor(third / TWO_32) + upperHalf(a, c), third);
    return this.set(second, Math.imul(b, d));
  }
}

/** The lower 32 bits of the product of two unsigned 32-bit integers. */
function lowerHalf(a: number, b: number): number {
  return Math.imul(a, b) >>> 0;
}

/** The upper 32 bits. As a float the product is off by less than 2^12, which the rounding removes. */
function upperHalf(a: number, b: number): number {
  return Math.floor(((a >>> 0) * (b >>> 0) - lowerHalf(a, b)) / TWO_32 + 0.5);
}
