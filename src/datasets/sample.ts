import type { Case } from "../core/model/case.ts";
import { xxHash64 } from "../core/util/hash.ts";

/**
 * Picks the `size` cases whose ids hash lowest under the seed, and every case that must pass. Row order plays no
 * part, the rows of one case stay together, and a new row displaces at most one pick.
 */
export async function pickSample(
  cases: AsyncIterable<Case[]>,
  size: number,
  seed: number,
): Promise<(testCase: Case) => boolean> {
  const rankOf = ({ id }: Case): number => Number(xxHash64(id, BigInt(seed)) >> 11n);
  const required = new Set<string>();
  let lowest = new Set<number>();
  let cutoff = Number.POSITIVE_INFINITY;
  const prune = (): void => {
    const kept = Float64Array.from(lowest).sort().subarray(0, size);
    lowest = new Set(kept);
    cutoff = kept[size - 1] ?? cutoff;
  };
  for await (const batch of cases) {
    for (const rank of batch.map(rankOf)) if (rank < cutoff) lowest.add(rank);
    for (const { id, mustPass } of batch) if (mustPass) required.add(id);
    if (lowest.size > 2 * size) prune();
  }
  prune();
  return (testCase) => rankOf(testCase) <= cutoff || required.has(testCase.id);
}
