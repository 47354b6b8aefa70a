/** A slot has three numbers: the two halves of a hash, and its count. */
const SLOT = 3;
const whole = new BigUint64Array(1);
const halves = new Uint32Array(whole.buffer);

/** Counts 64-bit hashes in one flat table: 25 MB for a million, a fraction of what a Map of them takes. */
export class HashCounter {
  private slots = new Uint32Array(SLOT * 1024);
  private used = 0;

  /** How often `hash` has been added, this time included. */
  add(hash: bigint): number {
    if (this.used * SLOT > 0.75 * this.slots.length) this.grow();
    whole[0] = hash;
    const count = this.put(halves[0] ?? 0, halves[1] ?? 0, 1);
    if (count === 1) this.used++;
    return count;
  }

  private put(low: number, high: number, times: number): number {
    const { slots } = this;
    let at = SLOT * (low & (slots.length / SLOT - 1));
    while (slots[at + 2] && (slots[at] !== low || slots[at + 1] !== high)) at = (at + SLOT) % slots.length;
    const count = (slots[at + 2] ?? 0) + times;
    slots[at] = low;
    slots[at + 1] = high;
    slots[at + 2] = count;
    return count;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Uint32Array(2 * old.length);
    for (let at = 0; at < old.length; at += SLOT) {
      const count = old[at + 2];
      if (count) this.put(old[at] ?? 0, old[at + 1] ?? 0, count);
    }
  }
}
