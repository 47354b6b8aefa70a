import type { Config } from "../core/config/config.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { Asker } from "./ask.ts";
import { AnswerCache } from "./cache.ts";
import { Embedder } from "./embed.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import type { Gateway } from "./gateway.ts";
import { Client } from "./http/client.ts";
import { Prices } from "./pricing/prices.ts";
import { PROVIDERS_DATE, tierOf } from "./providers.ts";
import { findRoute, type Route, registerKeys, usableRoute } from "./routes.ts";
import { CachedVerdicts } from "./verdicts.ts";

interface GatewayOptions {
  config: Config;
  /** The most requests in flight to each gateway. */
  concurrency: number;
  /** Without it, nothing is cached. */
  cacheDir?: string;
  /** Asks every question afresh and caches no answer, but still drops the cached ones that turn out to be stale. */
  bypassCache?: boolean;
  /** In place of the process's variables and `.env`. */
  env?: Environment;
}

/** The gateway client for one run. It connects to nothing before the first call. */
export function createGateway(options: GatewayOptions): Gateway {
  const { config, concurrency, cacheDir, bypassCache, env = readEnvironment(config.files.directory) } = options;
  registerKeys(config.gateways, env);
  const routes = new Map<string, Route | undefined>();
  const routeOf = (model: string): Route | undefined =>
    getOrCreate(routes, model, () => findRoute(model, config.gateways, env));
  const prices = new Prices(config, routeOf);
  const verdicts = cacheDir ? new CachedVerdicts(new AnswerCache(cacheDir), !bypassCache) : undefined;
  const requireRoute = (model: string): Route => usableRoute(model, routeOf(model));
  const client = new Client(config, concurrency, prices, requireRoute, verdicts?.noteReply.bind(verdicts));
  const asker = new Asker(client, verdicts);
  const embedders = new Map<string, Embedder>();
  let usedProviderTable = false;

  return {
    chat: (request, call) => client.chat(request, call),
    ask: (question, call) => asker.ask(question, call),
    embed: (model, texts, call) => getOrCreate(embedders, model, () => new Embedder(client, model)).embed(texts, call),
    requireRoute,
    costEur: (model, usage) => prices.costEur(model, usage),
    sovereignty(model) {
      const declared = config.models[model]?.sovereignty;
      if (declared) return declared;
      const route = routeOf(model);
      const tier = route ? tierOf(route) : "unknown";
      usedProviderTable ||= tier !== "unknown";
      return tier;
    },
    provenance: () => ({
      ...prices.provenance(),
      ...(usedProviderTable && { sovereigntyTableDate: PROVIDERS_DATE }),
      ...(asker.withoutTemperature.size > 0 && { judgesWithoutTemperature: [...asker.withoutTemperature].sort() }),
      ...(verdicts?.changed.size ? { judgesChanged: [...verdicts.changed].sort() } : {}),
    }),
  };
}
