import { z } from "zod";
import { LIMITS } from "../limits.ts";

const CURSOR = "The `next` of the previous page.";

export const pageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(LIMITS.page).default(100),
  cursor: z.string().optional().describe(CURSOR),
});

/** For lists whose cursor is a version or a position. */
export const numberedPageQuery = pageQuery.extend({
  cursor: z.coerce.number().pipe(z.int32().min(0)).optional().describe(CURSOR),
});

/** `list` has one key, the name under which the page holds its items. */
export function pageSchema<List extends z.ZodRawShape>(list: List) {
  return z.object({ ...list, next: z.string().nullable().describe("Null on the last page.") });
}

/** `found` must have been read with `limit + 1`, since the extra item tells whether there is another page. */
export function toPage<Item>(
  found: Item[],
  limit: number,
  cursorOf: (item: Item) => string | number,
): { items: Item[]; next: string | null } {
  const items = found.slice(0, limit);
  const last = items.at(-1);
  return { items, next: last && found.length > limit ? String(cursorOf(last)) : null };
}
