import type { MatchLogic, ModelInfo, TieredPrices } from "@pydantic/genai-prices";
import { isProviderHost } from "../providers.ts";
import type { Route } from "../routes.ts";

/** The price of a million tokens. A tiered rate rises with the length of the prompt. */
export type Rate = number | TieredPrices;

export interface Rates {
  input: Rate;
  output?: Rate;
  cached_input?: Rate;
}

export interface ListedPrice {
  listedAs: string;
  usdPerMillion: Rates;
  usdPerRequest?: number;
}

const PROVIDER_IDS = new Map([
  ["mistralai", "mistral"],
  ["gemini", "google"],
  ["xai", "x-ai"],
  ["ovh", "ovhcloud"],
  ["bedrock", "aws"],
  ["amazon-bedrock", "aws"],
]);

const RELEASE_SUFFIX = /[-@](latest|\d{8}|\d{4}-\d\d-\d\d)$/;

/**
 * Looks a model up in the price list. The provider is found from the gateway's host, or else the model's prefix, or
 * else its name.
 */
export async function findListedPrice(model: string, route: Route | undefined): Promise<ListedPrice | undefined> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  // The AI SDK names a provider with its API, as in `anthropic.messages`.
  let name = (route?.object ? `${route.object.provider.split(".")[0]}/${route.remoteModel}` : model).toLowerCase();
  let provider = route && findProvider({ providerApiUrl: route.baseUrl });
  if (route && (provider || isProviderHost(route))) {
    name = route.remoteModel.toLowerCase();
  } else if (name.includes("/")) {
    const [prefix = "", ...rest] = name.split("/");
    const providerId = PROVIDER_IDS.get(prefix) ?? prefix;
    name = rest.join("/");
    provider = findProvider({ providerId });
    if (provider?.id !== providerId) return undefined;
  } else {
    provider = findProvider({ modelId: name });
  }
  const found = provider && calcPrice({}, name, { providerId: provider.id });
  if (!found || !isNamed(found.model, name)) return undefined;
  const { input_mtok: input, output_mtok: output, cache_read_mtok, requests_kcount } = found.model_price;
  if (input === undefined) return undefined;
  return {
    listedAs: `${found.provider.id}/${found.model.id}`,
    usdPerMillion: { input, output, cached_input: cache_read_mtok },
    usdPerRequest: typeof requests_kcount === "number" ? requests_kcount / 1000 : undefined,
  };
}

/**
 * The price list matches loosely, so that `claude-sonnet-4-5-distilled` would get Claude's price. We let only a release
 * date differ.
 */
function isNamed({ id, match }: ModelInfo, name: string): boolean {
  const names = [id, ...namesIn(match)].map((each) => each.toLowerCase());
  return names.includes(name) || names.includes(name.replace(RELEASE_SUFFIX, ""));
}

function namesIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namesIn);
  if ("and" in match) return match.and.flatMap(namesIn);
  return "regex" in match ? [] : Object.values(match);
}
