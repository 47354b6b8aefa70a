import type { Config } from "../../core/config/config.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import type { Route } from "../routes.ts";
import type { BilledUsage, PriceContext } from "./billing.ts";
import { findListing, type Listing } from "./price-list.ts";

type Rates = NonNullable<Config["models"][string]["eur_per_million"]>;

/** Turns usage into euros, and remembers which prices it used. */
export class Prices {
  private readonly listings = new Map<string, Promise<Listing | undefined>>();
  /** Each model's different prices, in the order of their first use. */
  private readonly used = new Map<string, Map<string, object>>();
  private converted = false;

  constructor(
    private readonly config: Config,
    private readonly routeOf: (model: string) => Route | undefined,
  ) {}

  /** Uses the price in proofmark.yaml, or else the cost that the gateway reported, or else the price list. */
  async costEur(model: string, usage?: BilledUsage, context: PriceContext = {}): Promise<number | undefined> {
    const eurPerMillion = this.config.models[model]?.eur_per_million;
    if (eurPerMillion && usage) {
      this.note(model, { source: "proofmark.yaml", eurPerMillion });
      return costAt(eurPerMillion, withinInput(usage));
    }
    if (context.reportedUsd !== undefined) {
      this.note(model, { source: "gateway" });
      return this.toEur(context.reportedUsd);
    }
    const cost = usage && (await this.listing(model, context.answeredBy))?.(withinInput(usage), context);
    if (!cost) return undefined;
    this.note(model, { source: "genai-prices", ...cost.price });
    return this.toEur(cost.usd);
  }

  /** Loads the price list while a first request is under way, instead of after its reply. */
  prepare(model: string): void {
    if (!this.config.models[model]?.eur_per_million) this.listing(model).catch(() => undefined);
  }

  provenance(): Record<string, unknown> {
    const { eur_per_usd: eurPerUsd, date } = this.config.exchange_rate;
    const prices = Array.from(this.used, ([model, used]) => {
      const [first, ...others] = used.values();
      return [model, { ...first, ...(others.length > 0 && { others }) }];
    });
    return {
      ...(prices.length > 0 && { prices: Object.fromEntries(prices) }),
      ...(this.converted && { exchangeRate: { eurPerUsd, date } }),
    };
  }

  private listing(model: string, answeredBy?: string): Promise<Listing | undefined> {
    const key = JSON.stringify([model, answeredBy]);
    return getOrCreate(this.listings, key, () => findListing(model, this.routeOf(model), answeredBy));
  }

  private note(model: string, price: object): void {
    getOrCreate(this.used, model, () => new Map()).set(JSON.stringify(price), price);
  }

  private toEur(usd: number): number {
    this.converted = true;
    return usd * this.config.exchange_rate.eur_per_usd;
  }
}

/** Cuts the counts of cached tokens down to the input that they are a part of. The price list throws at any excess. */
function withinInput(usage: BilledUsage): Required<BilledUsage> {
  const { inputTokens, outputTokens } = usage;
  const cachedInputTokens = Math.min(usage.cachedInputTokens ?? 0, inputTokens);
  const cacheWriteTokens = Math.min(usage.cacheWriteTokens ?? 0, inputTokens - cachedInputTokens);
  const hourCacheWriteTokens = Math.min(usage.hourCacheWriteTokens ?? 0, cacheWriteTokens);
  return { inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens, hourCacheWriteTokens };
}

function costAt(
  { input, output, cached_input = input, cache_write = input }: Rates,
  usage: Required<BilledUsage>,
): number {
  const { inputTokens, outputTokens, cachedInputTokens: read, cacheWriteTokens: written } = usage;
  const inputCost = (inputTokens - read - written) * input + read * cached_input + written * cache_write;
  return (inputCost + outputTokens * output) / 1e6;
}
