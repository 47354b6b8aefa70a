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
  /** The ids of all rows. They are counted only for a live subject. */
  private readonly allIds = new HashCounter();
  private readonly idsWithoutOutput = new Set<bigint>();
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
   * Registers a row, and returns whether an earlier row already gives a live subject the same case. `candidate` is the
   * candidate that a recorded row belongs to.
   */
  add({ id, output, trial = 1, at }: Case, candidate: string | undefined): boolean {
    const hash = wyhash(id);
    const isRepeatedCase = this.live && this.allIds.add(hash) > 1;
    const isDuplicate = output
      ? this.counterOf(candidate, trial).add(hash) > 1 || (isRepeatedCase && this.idsWithoutOutput.has(hash))
      : isRepeatedCase;
    if (isDuplicate) throw new ProofmarkError("duplicate_id", `The id "${id}" repeats`, { at });
    if (!output) this.idsWithoutOutput.add(hash);
    return isRepeatedCase;
  }

  private counterOf(candidate: string | undefined, trial: number): HashCounter {
    const trials = getOrCreate(this.recordings, candidate, () => new Map());
    return getOrCreate(trials, trial, () => new HashCounter());
  }
}
