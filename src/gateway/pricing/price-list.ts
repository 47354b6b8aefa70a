import type { MatchLogic, ModelPrice, PriceCalculation } from "@pydantic/genai-prices";
import { isProviderHost } from "../providers.ts";
import type { Route } from "../routes.ts";
import type { BilledUsage, PriceContext } from "./billing.ts";

type Library = typeof import("@pydantic/genai-prices");

/** What the price list makes of one call. */
export interface ListedCost {
  usd: number;
  price: { listedAs: string; usdPerMillion: Record<string, ModelPrice[string]>; usdPerRequest?: number };
}

/** Prices a call to one listed model. Gives `undefined` if the list has no price for its input or its output. */
export type Listing = (usage: BilledUsage, context: PriceContext) => ListedCost | undefined;

/** A name to look up, in one provider's list. */
interface Entry {
  providerId: string | undefined;
  name: string;
}

const PROVIDER_IDS = new Map([
  ["mistralai", "mistral"],
  ["gemini", "google"],
  ["xai", "x-ai"],
  ["ovh", "ovhcloud"],
  ["bedrock", "aws"],
  ["amazon-bedrock", "aws"],
]);

const RELEASE_SUFFIX = /[-@](latest|\d{8}|\d{4}-\d\d-\d\d|00\d)$/;
/** The region and the version around a model's name on Bedrock. */
const BEDROCK_AFFIXES = /^(global|regional|us|us-gov|eu|apac|au|ca|jp)\.|(-v\d+)?(:\d+)?$/g;

/** Looks up the model that answered, or else the one that was asked for, unless it was plainly another. */
export async function findListing(model: string, route?: Route, answeredBy?: string): Promise<Listing | undefined> {
  const library = await import("@pydantic/genai-prices");
  const entry = entriesFor(library, model, route, answeredBy?.toLowerCase()).find(({ providerId, name }) => {
    const found = providerId && library.calcPrice({}, name, { providerId });
    return found && isNamed(found, name);
  });
  return entry && ((usage, context) => costOf(library, entry, usage, context));
}

/** The provider is found from the gateway's host, or else the model's prefix, or else its name. */
function entriesFor(library: Library, model: string, route?: Route, answeredBy?: string): Entry[] {
  const host = route && library.findProvider({ providerApiUrl: route.baseUrl });
  const isHosted = route && (host || isProviderHost(route));
  // The AI SDK names a provider with its API, as in `anthropic.messages`.
  const written = route?.object ? `${route.object.provider.split(".")[0]}/${route.remoteModel}` : model;
  const asked = isHosted
    ? { providerId: host?.id, name: route.remoteModel.toLowerCase() }
    : entryOfName(library, written.toLowerCase());
  if (answeredBy === undefined) return [asked];
  const answered = entryOfName(library, answeredBy.replace(/^models\//, ""));
  // A gateway may hand a call to another maker's model. Whoever else serves a model has prices of their own for it.
  const mayChangeProvider = !isHosted && asked.providerId === library.findProvider({ modelId: asked.name })?.id;
  const hasUnknownPrefix = asked.providerId === undefined && written.includes("/");
  const follows = answered.providerId === asked.providerId || (mayChangeProvider && !hasUnknownPrefix);
  const isAnother = isOtherModel(library, answeredBy, asked.name);
  return [{ ...asked, name: answeredBy }, ...(follows ? [answered] : []), ...(isAnother ? [] : [asked])];
}

/** Whether a name is some maker's, and no release of the model asked for. A gateway's own name tells nothing. */
function isOtherModel({ findProvider }: Library, answered: string, asked: string): boolean {
  const stemOf = (name: string): string =>
    name
      .replace(/^.*\//, "")
      .replace(BEDROCK_AFFIXES, "")
      .replace(/^[a-z]+\./, "")
      .replace(RELEASE_SUFFIX, "")
      .replace(/-\d{4}$/, "")
      .replaceAll(".", "-");
  const stem = stemOf(answered);
  return stem !== stemOf(asked) && findProvider({ modelId: stem.replace(/^ft:/, "") }) !== undefined;
}

function entryOfName({ findProvider }: Library, name: string): Entry {
  const [prefix = "", ...rest] = name.split("/");
  if (rest.length === 0) return { providerId: findProvider({ modelId: name })?.id, name };
  const providerId = PROVIDER_IDS.get(prefix) ?? prefix;
  return { providerId: findProvider({ providerId })?.id === providerId ? providerId : undefined, name: rest.join("/") };
}

function costOf(
  { calcPrice }: Library,
  { providerId, name }: Entry,
  usage: BilledUsage,
  { time, serviceTier }: PriceContext,
): ListedCost | undefined {
  const tokens = {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_read_tokens: usage.cachedInputTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    cache_write_1h_tokens: usage.hourCacheWriteTokens,
  };
  const timestamp = new Date(time ?? Date.now());
  const priceContext = serviceTier === undefined ? undefined : { service_tier: serviceTier };
  const found = calcPrice(tokens, name, { providerId, timestamp, priceContext });
  if (!found) return undefined;
  const { input_mtok: input, output_mtok: output, requests_kcount, ...rates } = found.model_price;
  if (input === undefined || (output === undefined && usage.outputTokens > 0)) return undefined;
  return {
    usd: found.total_price,
    price: {
      listedAs: `${found.provider.id}/${found.model.id}`,
      usdPerMillion: { input, output, cached_input: rates.cache_read_mtok, cache_write: rates.cache_write_mtok },
      usdPerRequest: typeof requests_kcount === "number" ? requests_kcount / 1000 : undefined,
    },
  };
}

/**
 * The price list matches loosely, so that `claude-sonnet-4-5-distilled` would get Claude's price. We let only a release
 * differ.
 */
function isNamed({ model, provider }: PriceCalculation, name: string): boolean {
  const bare = (each: string): string => (provider.id === "aws" ? each.replace(BEDROCK_AFFIXES, "") : each);
  const names = [model.id, ...namesIn(model.match)].map((each) => bare(each.toLowerCase()));
  return names.includes(bare(name)) || names.includes(bare(name).replace(RELEASE_SUFFIX, ""));
}

function namesIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namesIn);
  if ("and" in match) return match.and.flatMap(namesIn);
  return "regex" in match ? [] : Object.values(match);
}
