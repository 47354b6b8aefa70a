import { Pace } from "../core/util/pace.ts";

/**
 * Hands out items in parts, and lets requests in whenever the work on them has held the thread for a while.
 * Pausing at every part would instead make this work wait for all other work each time.
 */
export async function* paced<Item>(
  batches: Iterable<Item[]> | AsyncIterable<Item[]>,
  partSize: number,
): AsyncIterable<Item[]> {
  const pace = new Pace();
  for await (const items of batches) {
    for (let start = 0; start < items.length; start += partSize) {
      yield items.slice(start, start + partSize);
      // A tick comes after all pending promises, so the work that the part set off is on the clock by then.
      await new Promise((settled) => process.nextTick(settled));
      if (pace.due) await pace.pause();
    }
  }
}
