import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { wyhash } from "../../core/util/hash.ts";
import { HashCounter } from "../../datasets/hash-counter.ts";

/**
 * Finds repeated case ids. Only recordings of different models or trials may share one. To save memory it keeps only
 * hashes.
 */
export class IdRegister {
  /** The ids of the recorded rows, by candidate and then by trial. */
  private readonly recordings = new Map<string | undefined, Map<number, HashCounter>>();
  private readonly rows = new HashCounter();
  private readonly unrecorded = new Set<bigint>();
  private readonly live: boolean;

  /** `live` is false if every row is a recording. The ids then need to be counted only for each model and trial. */
  constructor({ live }: { live: boolean }) {
    this.live = live;
  }

  /** Whether some model's recordings span several trials. */
  get hasTrials(): boolean {
    return this.recordings.values().some((trials) => trials.size > 1);
  }

  /**
   * Registers a row, and returns whether an earlier row already gives a live subject the same case. `owner` is the
   * candidate that a recorded row belongs to.
   */
  add({ id, output, trial = 1, at }: Case, owner: string | undefined): boolean {
    const hash = wyhash(id);
    const known = this.live && this.rows.add(hash) > 1;
    const clash = output ? this.counterOf(owner, trial).add(hash) > 1 || (known && this.unrecorded.has(hash)) : known;
    if (clash) throw new ProofmarkError("duplicate_id", `The id "${id}" repeats`, { at });
    if (!output) this.unrecorded.add(hash);
    return known;
  }

  private counterOf(owner: string | undefined, trial: number): HashCounter {
    const trials = getOrCreate(this.recordings, owner, () => new Map());
    return getOrCreate(trials, trial, () => new HashCounter());
  }
}
