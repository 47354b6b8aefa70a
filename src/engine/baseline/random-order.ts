import { crc32 } from "node:zlib";
import type { Case } from "../../core/model/case.ts";
import { seededRandom, shuffle } from "../../stats/random.ts";

/** Most runs settle within the first round, so only this many cases are in memory. */
const FIRST_ROUND = 1024;

type Cases = () => AsyncIterable<Case[]>;

/** The ids of the cases in an order that depends on the seed alone, not on the order of the rows. */
export async function shuffledIds(cases: Cases, seed: string): Promise<string[]> {
  const ids = new Set<string>();
  for await (const batch of cases()) for (const { id } of batch) ids.add(id);
  return shuffle([...ids].sort(), seededRandom(crc32(seed)));
}

/** The rows of each case, in the order of `ids`. It reads the dataset once a round, and each round is twice the last. */
export async function* rowsInOrder(cases: Cases, ids: string[]): AsyncGenerator<Case[]> {
  for (let start = 0, size = FIRST_ROUND; start < ids.length; start += size, size *= 2) {
    const round = new Map(ids.slice(start, start + size).map((id): [string, Case[]] => [id, []]));
    for await (const batch of cases()) for (const row of batch) round.get(row.id)?.push(row);
    yield* round.values();
  }
}
