import type { Config } from "../core/config/config.ts";
import type { Scope } from "../core/config/scope.ts";
import { ProofmarkError } from "../core/errors.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { registerSecret } from "../core/util/redact.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import type { Gateway } from "./gateway.ts";
import type { LocalModels, LocalTask } from "./local/model.ts";
import { hasLocalName } from "./local/source.ts";
import type { ModelCalls } from "./model-calls.ts";
import { PROVIDERS_DATE, tierOf } from "./providers.ts";
import { findRoute, objectRoute, overrideRoute, type Route, registerKeys, usableRoute } from "./routes.ts";

interface GatewayOptions {
  config: Config;
  /** The most requests in flight to each gateway. */
  concurrency: number;
  /** The folder of the judges' cache. Without it, nothing is cached. */
  cacheDir?: string;
  /** Asks every question afresh and caches no answer, but still drops the cached ones that turn out to be stale. */
  bypassCache?: boolean;
  /** Streams the subjects' replies, to time their first token. */
  streams?: boolean;
  /** Used in place of the process's variables and `.env`. */
  env?: Environment;
}

/** The gateway of one run. The code that calls models is loaded at the first call, so a run without one starts faster. */
export function createGateway(options: GatewayOptions): Gateway {
  const { config, concurrency, bypassCache, env = readEnvironment(config.files.directory) } = options;
  const override = config.gatewayOverride;
  const cacheDir = override?.cache === false ? undefined : options.cacheDir;
  registerKeys(config.gateways, env);
  registerSecret(override?.apiKey ?? "");

  const routes = new Map<string, Route | undefined>();
  const routeOf = (model: string): Route | undefined =>
    getOrCreate(routes, model, () => {
      const object = config.modelObjects?.get(model);
      if (object) return objectRoute(model, object);
      return override ? overrideRoute(model, override) : findRoute(model, config.gateways, env);
    });

  const requireRoute = (model: string): Route => {
    if (!hasLocalName(model, config)) return usableRoute(model, routeOf(model), config.gateways);
    // Whoever names a local model counts on the text staying here.
    const hint = "For a gateway's model of this name, give the gateway the same prefix in proofmark.yaml.";
    throw new ProofmarkError("local_model_unusable", `The local model ${model} cannot be a subject or a judge`, {
      hint,
    });
  };
  const localModels = new Map<string, Promise<unknown>>();
  const localModelDigests = new Map<string, string>();

  let loaded: ModelCalls | undefined;
  let loading: Promise<ModelCalls> | undefined;
  const load = (): Promise<ModelCalls> => {
    loading ??= import("./model-calls.ts").then(({ createModelCalls }) => {
      loaded = createModelCalls({ config, concurrency, cacheDir, bypassCache, routeOf, requireRoute });
      return loaded;
    });
    return loading;
  };
  let usedSovereigntyTable = false;

  return {
    chat: async (request, call) =>
      (loaded ?? (await load())).chat(options.streams ? { ...request, stream: true } : request, call),
    ask: async (question, call) => (loaded ?? (await load())).ask(question, call),
    embed: async (model, texts, call) => (loaded ?? (await load())).embed(model, texts, call),
    costEur: async (model, usage, context) => (loaded ?? (await load())).costEur(model, usage, context),
    localModel<Task extends LocalTask>(model: string, task: Task, scope: Scope) {
      const key = JSON.stringify([model, task, scope.files.directory, scope.trusted]);
      return getOrCreate(localModels, key, async () => {
        const local = await (await import("./local/load.ts")).loadModel(model, task, scope, env);
        localModelDigests.set(model, local.digest);
        return local;
      }) as Promise<LocalModels[Task]>;
    },
    requireRoute: (model) => void requireRoute(model),
    sovereignty(model) {
      const declared = config.models[model]?.sovereignty;
      if (declared) return declared;
      const route = routeOf(model);
      const tier = route ? tierOf(route) : "unknown";
      usedSovereigntyTable ||= tier !== "unknown";
      return tier;
    },
    provenance: () => ({
      ...loaded?.provenance(),
      ...(localModelDigests.size > 0 && { localModels: Object.fromEntries([...localModelDigests].sort()) }),
      ...(usedSovereigntyTable && { sovereigntyTableDate: PROVIDERS_DATE }),
    }),
  };
}
