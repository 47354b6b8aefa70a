import type { Config } from "../../core/config/config.ts";
import type { Usage } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import type { Route } from "../routes.ts";
import { findListedPrice, type ListedPrice, type Rate, type Rates } from "./price-list.ts";

/** Turns usage into euros, and remembers which prices it used. */
export class Prices {
  private readonly listed = new Map<string, Promise<ListedPrice | undefined>>();
  private readonly used = new Map<string, object>();
  private converted = false;

  constructor(
    private readonly config: Config,
    private readonly routeOf: (model: string) => Route | undefined,
  ) {}

  /** Uses the price in proofmark.yaml, or else the cost that the gateway reported, or else the price list. */
  async costEur(model: string, usage: Usage | undefined, reportedUsd?: number): Promise<number | undefined> {
    const eurPerMillion = this.config.models[model]?.eur_per_million;
    if (eurPerMillion && usage) {
      this.used.set(model, { source: "proofmark.yaml", eurPerMillion });
      return costOf(usage, eurPerMillion);
    }
    if (reportedUsd !== undefined) {
      this.used.set(model, { source: "gateway" });
      return this.toEur(reportedUsd);
    }
    if (!usage) return undefined;
    const price = await this.listedPrice(model);
    const usd = price && costOf(usage, price.usdPerMillion);
    if (usd === undefined) return undefined;
    if (!this.used.has(model)) this.used.set(model, { source: "genai-prices", ...price });
    return this.toEur(usd + (price?.usdPerRequest ?? 0));
  }

  /** Loads the price list while a first request is under way, instead of after its reply. */
  prepare(model: string): void {
    if (!this.config.models[model]?.eur_per_million) this.listedPrice(model).catch(() => undefined);
  }

  provenance(): Record<string, unknown> {
    const { eur_per_usd: eurPerUsd, date } = this.config.exchange_rate;
    return {
      ...(this.used.size > 0 && { prices: Object.fromEntries(this.used) }),
      ...(this.converted && { exchangeRate: { eurPerUsd, date } }),
    };
  }

  private listedPrice(model: string): Promise<ListedPrice | undefined> {
    return getOrCreate(this.listed, model, () => findListedPrice(model, this.routeOf(model)));
  }

  private toEur(usd: number): number {
    this.converted = true;
    return usd * this.config.exchange_rate.eur_per_usd;
  }
}

function costOf({ inputTokens, outputTokens, cachedInputTokens = 0 }: Usage, rates: Rates): number | undefined {
  if (rates.output === undefined && outputTokens > 0) return undefined;
  const at = (rate: Rate): number =>
    typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => inputTokens > start)?.price ?? rate.base);
  const cached = Math.min(cachedInputTokens, inputTokens);
  const input = (inputTokens - cached) * at(rates.input) + cached * at(rates.cached_input ?? rates.input);
  return (input + outputTokens * at(rates.output ?? 0)) / 1e6;
}
