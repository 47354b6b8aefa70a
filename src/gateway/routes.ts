import type { Config, ModelObject, ProviderApi } from "../core/config/config.ts";
import { ProofmarkError } from "../core/errors.ts";
import { registerSecret } from "../core/util/redact.ts";
import type { Environment } from "./environment.ts";
import { fillHeaders, requireSendable } from "./headers.ts";
import { PROVIDERS } from "./providers/index.ts";

/** Where the calls to one model go. */
export interface Route {
  /** The model's name as the user wrote it. */
  model: string;
  /** The model's name as it is sent to the gateway. */
  remoteModel: string;
  /** Its path includes the API version, and has no trailing slash. */
  baseUrl: string;
  /** The provider's own API. Without one, the gateway speaks chat completions. */
  api?: ProviderApi;
  /** The only variable whose key may go to this URL. */
  keyVariable?: string;
  key?: string;
  /** Sent with every request, over our own. Names are in lower case. */
  headers?: Record<string, string>;
  /** The variables, for a provider that needs more of them than its key. */
  env?: Environment;
  /** An AI SDK model of the user's, which makes its requests itself. */
  object?: ModelObject;
}

type GatewayEntry = Config["gateways"][string];

const KONTINENT = { key: "KONTINENT_API_KEY", url: "KONTINENT_BASE_URL", defaultUrl: "https://api.kontinent.ai" };
const OPENAI = { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL", defaultUrl: "https://api.openai.com" };
const OPENAI_HOST = /^(\w+\.)?api\.openai\.com$/;

/** Azure's address for one deployment. It names no version in its path, and takes the key in a header of its own. */
export const AZURE_DEPLOYMENT = /\/openai\/deployments\/[^/]/;

/**
 * Registers every key and secret header, even an unused one, since a subject that prints its environment shows them
 * all.
 */
export function registerKeys(gateways: Config["gateways"], env: Environment): void {
  const variables = [
    KONTINENT.key,
    ...Object.values(PROVIDERS).flatMap(({ keyVariables, secretVariables = [] }) => [
      ...keyVariables,
      ...secretVariables,
    ]),
    ...Object.values(gateways).map((each) => each.api_key_env),
  ];
  for (const variable of variables) if (variable) registerSecret(env[variable] ?? "");
  for (const { headers } of Object.values(gateways)) fillHeaders(headers, env);
}

/** The longest name in `gateways` that is a prefix of the model's. */
export function gatewayPrefixOf(model: string, gateways: Config["gateways"]): string | undefined {
  return Object.keys(gateways)
    .filter((name) => name !== "default" && hasPrefix(model, name))
    .sort((a, b) => b.length - a.length)[0];
}

/** A gateway in proofmark.yaml wins over one in the environment, and either over the provider that a name starts with. */
export function findRoute(model: string, gateways: Config["gateways"], env: Environment): Route | undefined {
  const prefix = gatewayPrefixOf(model, gateways);
  const entry = gateways[prefix ?? "default"];
  if (entry) {
    const folder = prefix?.replace(/\/?$/, "/");
    const remoteModel = folder && model.startsWith(folder) && !entry.keep_prefix ? model.slice(folder.length) : model;
    const address = entryAddress(entry, env);
    return address && { ...address, model, remoteModel, headers: fillHeaders(entry.headers, env) };
  }
  const kontinent = pairAddress(KONTINENT, env);
  const gateway = kontinent ?? pairAddress(OPENAI, env);
  const api = apiOfName(model);
  // OpenRouter and LiteLLM name their models `anthropic/…` too. Only OpenAI itself is known to serve no such name.
  if (!api || kontinent || (gateway && !OPENAI_HOST.test(new URL(gateway.baseUrl).hostname))) {
    return gateway && { ...gateway, model, remoteModel: model };
  }
  const address = providerAddress(api, env);
  return address && { ...address, model, remoteModel: model.slice(model.indexOf("/") + 1) };
}

type Address = Omit<Route, "model" | "remoteModel">;

function entryAddress(
  { base_url: url, api, api_key_env: variable }: GatewayEntry,
  env: Environment,
): Address | undefined {
  const own = api === "chat-completions" ? undefined : api;
  if (url === undefined) return own && providerAddress(own, env, variable);
  const baseUrl = normalizeUrl(url, "base_url in proofmark.yaml", own);
  return { baseUrl, api: own, keyVariable: variable, key: valueIn(env, variable), env };
}

function pairAddress(pair: typeof KONTINENT, env: Environment): Address | undefined {
  const [key, url] = [valueIn(env, pair.key), valueIn(env, pair.url)];
  if (!key && !url) return undefined;
  return { baseUrl: normalizeUrl(url ?? pair.defaultUrl, pair.url), keyVariable: key && pair.key, key };
}

/** A provider at the address that its usual variables give, or `undefined` if they are not set. */
function providerAddress(api: ProviderApi, env: Environment, chosenVariable?: string): Address | undefined {
  const { keyVariables, urlVariable, defaultUrl } = PROVIDERS[api];
  const keyVariable = chosenVariable ?? keyVariables.find((name) => valueIn(env, name));
  const url = valueIn(env, urlVariable) ?? (keyVariable && defaultUrl(env));
  if (!url) return undefined;
  return { baseUrl: normalizeUrl(url, urlVariable, api), api, keyVariable, key: valueIn(env, keyVariable), env };
}

function apiOfName(model: string): ProviderApi | undefined {
  return (Object.keys(PROVIDERS) as ProviderApi[]).find((api) => model.startsWith(`${PROVIDERS[api].prefix}/`));
}

function valueIn(env: Environment, variable?: string): string | undefined {
  return (variable && env[variable]?.trim()) || undefined;
}

/** The route to the one gateway that a caller of the library has given for every model. */
export function overrideRoute(model: string, { baseUrl, apiKey }: NonNullable<Config["gatewayOverride"]>): Route {
  const key = apiKey?.trim() || undefined;
  return { model, remoteModel: model, baseUrl: normalizeUrl(baseUrl, "The gateway's baseUrl"), key };
}

/** The route to an AI SDK model. Only the model knows its address, so the name of its provider stands in for that. */
export function objectRoute(model: string, object: ModelObject): Route {
  return { model, remoteModel: object.modelId, baseUrl: `ai-sdk://${encodeURIComponent(object.provider)}`, object };
}

/** Returns the route, or throws if there is none, or if its key, a header or the model's name cannot be sent. */
export function usableRoute(model: string, route: Route | undefined, gateways: Config["gateways"]): Route {
  if (!route) throw noRouteError(model, gateways);
  if (route.keyVariable && !route.key) {
    // People paste the key itself into api_key_env, so only what looks like a variable's name is shown.
    const name = /^[A-Z][A-Z\d_]*$/.test(route.keyVariable) ? route.keyVariable : "the variable that api_key_env names";
    const hint = "Set it in the environment or in .env.";
    throw new ProofmarkError("no_gateway", `The key for "${model}" is missing: ${name} is not set`, { hint });
  }
  if (route.key && /[^ -~]/.test(route.key)) {
    const reason = `${route.keyVariable ?? "The gateway's apiKey"} holds a line break or a character that is not ASCII`;
    throw new ProofmarkError("bad_key", reason, { hint: "Copy the key again, without typographic quotes." });
  }
  // Some providers put the name into the request's path, where these would lead elsewhere.
  if (route.api && /^$|\.\.|[?#%\\\s]/.test(route.remoteModel)) {
    throw new ProofmarkError("unknown_model", `"${model}" cannot be the name of a model`);
  }
  requireSendable(route.headers);
  return route;
}

function noRouteError(model: string, gateways: Config["gateways"]): ProofmarkError {
  const configured = gateways[gatewayPrefixOf(model, gateways) ?? "default"]?.api as ProviderApi | undefined;
  const api = configured ?? apiOfName(model);
  const needs = api && (PROVIDERS[api].needs ?? PROVIDERS[api].keyVariables[0]);
  const otherwise = configured ? "" : " To go through a gateway, set KONTINENT_API_KEY or add it to proofmark.yaml.";
  const hint = needs && `Set ${needs}, in the environment or in .env.${otherwise}`;
  return new ProofmarkError("no_gateway", `No gateway is set up for the model "${model}"`, { hint });
}

/** The address to show in messages. It leaves out the query and the password, which may be secrets. */
export function addressOf({ baseUrl }: Route): string {
  const { protocol, host, pathname } = new URL(baseUrl);
  return `${protocol}//${host}${pathname.replace(/\/$/, "")}`;
}

/** `mistral` is a prefix of `mistral/small` and of `mistral-small`, but not of `mistralai/small`. */
function hasPrefix(model: string, prefix: string): boolean {
  if (!model.startsWith(prefix)) return false;
  const rest = model.slice(prefix.length);
  return /\W$/.test(prefix) || rest.startsWith("/") || /^([-:][^/]*)?$/.test(rest);
}

function normalizeUrl(text: string, source: string, api?: ProviderApi): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ProofmarkError("bad_gateway_url", `${source} is not an http:// or https:// URL`);
  }
  registerSecret(url.password);
  if (api) PROVIDERS[api].trimUrl?.(url);
  const path = url.pathname.replace(api ? /(\/messages|\/responses)?\/*$/ : /(\/chat\/completions)?\/*$/, "");
  // Some APIs have no version in their path. Their users give the whole address, or a version in its query.
  const isWhole = !api && (/\/chat\/completions\/*$/.test(url.pathname) || url.searchParams.has("api-version"));
  const hasVersion = isWhole || /\/v\d/.test(path) || AZURE_DEPLOYMENT.test(path);
  const version = api ? PROVIDERS[api].versionPath : "/v1";
  url.pathname = hasVersion ? path : path + version;
  url.hash = "";
  return url.href;
}
