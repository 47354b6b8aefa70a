import { z } from "zod";
import { numberOrUnknown, object } from "./fields.ts";

export const spendSchema = object({
  calls: z.number(),
  /** Replies that came from the cache. They count in no other field. */
  cachedCalls: z.number(),
  /** Both counts are `null` if any of the calls reported no usage. */
  inputTokens: numberOrUnknown,
  outputTokens: numberOrUnknown,
  /** The cost in euros, or `null` if any of the calls has no known price. */
  eur: numberOrUnknown,
  /** What a budget counts in place of an unknown `eur`, where that can be estimated. No gate reads it. */
  estimatedEur: z.number().optional(),
});

/** The calls, tokens and money that some model calls used. */
export interface Spend extends z.output<typeof spendSchema> {}
