import { type Concept, VOCABULARY } from "./vocabulary/index.ts";

const NAMES = [...Object.keys(VOCABULARY), "unknown"];

/** A set of up to 96 concepts, as bits: the search spends most of its time asking whether two sets intersect. */
export class Concepts {
  private low = 0;
  private middle = 0;
  private high = 0;

  static of(...names: Concept[]): Concepts {
    const set = new Concepts();
    for (const bit of names.map((name) => NAMES.indexOf(name))) {
      if (bit < 32) set.low |= 1 << bit;
      else if (bit < 64) set.middle |= 1 << (bit - 32);
      else set.high |= 1 << (bit - 64);
    }
    return set;
  }

  /** From the notation of the rules, `a|b`. */
  static parse(names: string): Concepts {
    return Concepts.of(...((names.match(/[a-z]+/gi) ?? []) as Concept[]));
  }

  add(other: Concepts): void {
    this.low |= other.low;
    this.middle |= other.middle;
    this.high |= other.high;
  }

  intersects(other: Concepts | undefined): boolean {
    return (
      other !== undefined && ((this.low & other.low) | (this.middle & other.middle) | (this.high & other.high)) !== 0
    );
  }
}
