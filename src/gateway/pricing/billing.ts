import type { Usage } from "../../core/model/transcript.ts";

/** A call's tokens, with the kinds that matter only to its price. */
export interface BilledUsage extends Usage {
  /** The part of `cacheWriteTokens` that is kept for an hour. */
  hourCacheWriteTokens?: number;
}

/** What decides a call's price besides its tokens, as far as it is known. */
export interface PriceContext {
  /** The model that the reply names. */
  answeredBy?: string;
  /** When the call was made, in milliseconds. The default is now. */
  time?: number;
  /** Such as OpenAI's `flex` or `priority`. */
  serviceTier?: string;
  /** The cost that the gateway itself reports. */
  reportedUsd?: number;
}
