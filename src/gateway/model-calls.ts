import type { Config } from "../core/config/config.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { JsonAsker } from "./ask.ts";
import { AnswerCache } from "./cache.ts";
import { Embedder } from "./embed.ts";
import type { Gateway } from "./gateway.ts";
import { ModelClient } from "./http/client.ts";
import { JudgeCache } from "./judge-cache.ts";
import { Prices } from "./pricing/prices.ts";
import { addressOf, type Route } from "./routes.ts";

/** The part of a gateway that calls models and prices their calls. */
export type ModelCalls = Pick<Gateway, "chat" | "ask" | "embed" | "costEur" | "provenance">;

interface ModelCallOptions {
  config: Config;
  concurrency: number;
  cacheDir?: string;
  bypassCache?: boolean;
  routeOf(model: string): Route | undefined;
  requireRoute(model: string): Route;
}

export function createModelCalls({
  config,
  concurrency,
  cacheDir,
  bypassCache,
  routeOf,
  requireRoute,
}: ModelCallOptions): ModelCalls {
  const prices = new Prices(config, routeOf);
  const judgeCache = cacheDir ? new JudgeCache(new AnswerCache(cacheDir), !bypassCache) : undefined;
  const called = new Map<string, Route>();
  const routeOfCall = (model: string): Route => getOrCreate(called, model, requireRoute);
  const hosts = (): [string, string][] => Array.from(called, ([model, route]) => [model, addressOf(route)]);
  const client = new ModelClient(config, concurrency, prices, routeOfCall, judgeCache?.noteReply.bind(judgeCache));
  const asker = new JsonAsker(client, judgeCache);
  const workarounds = (): Record<string, unknown> => {
    const byModel = new Map<string, string[]>();
    for (const [model, name] of [...client.workaroundsUsed, ...asker.workarounds.used].sort()) {
      getOrCreate(byModel, model, () => []).push(name);
    }
    return byModel.size > 0 ? { workarounds: Object.fromEntries(byModel) } : {};
  };
  const embedders = new Map<string, Embedder>();

  return {
    chat: (request, call) => client.chat(request, call),
    ask: (question, call) => asker.ask(question, call),
    embed: (model, texts, call) => getOrCreate(embedders, model, () => new Embedder(client, model)).embed(texts, call),
    costEur: (model, usage, context) => prices.costEur(model, usage, context),
    provenance: () => ({
      ...prices.provenance(),
      ...(called.size > 0 && { hosts: Object.fromEntries(hosts().sort()) }),
      ...workarounds(),
      ...(asker.withoutTemperature.size > 0 && { judgesWithoutTemperature: [...asker.withoutTemperature].sort() }),
      ...(judgeCache?.changed.size ? { judgesChanged: [...judgeCache.changed].sort() } : {}),
    }),
  };
}
