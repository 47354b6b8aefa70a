import type { Config } from "../core/config/config.ts";
import { ProofmarkError } from "../core/errors.ts";
import { registerSecret } from "../core/util/redact.ts";
import type { Environment } from "./environment.ts";

/** Where the calls to one model go. */
export interface Route {
  /** The model's name as the user wrote it. */
  model: string;
  /** The model's name as it is sent to the gateway. */
  remoteModel: string;
  /** Its path includes the API version, and has no trailing slash. */
  baseUrl: string;
  /** The only variable whose key may go to this URL. */
  keyVariable?: string;
  key?: string;
  /** Sent with every request, over our own. Names are in lower case. */
  headers?: Record<string, string>;
}

const VARIABLE_PAIRS = [
  { keyVariable: "KONTINENT_API_KEY", urlVariable: "KONTINENT_BASE_URL", defaultUrl: "https://api.kontinent.ai" },
  { keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL", defaultUrl: "https://api.openai.com" },
];

/**
 * Registers every gateway key as a secret, even an unused one, since a subject that prints its environment shows them
 * all.
 */
export function registerKeys(gateways: Config["gateways"], env: Environment): void {
  const variables = [
    ...VARIABLE_PAIRS.map((pair) => pair.keyVariable),
    ...Object.values(gateways).map((each) => each.api_key_env),
  ];
  for (const variable of variables) if (variable) registerSecret(env[variable] ?? "");
}

/** The longest name in `gateways` that is a prefix of the model's. */
export function gatewayPrefixOf(model: string, gateways: Config["gateways"]): string | undefined {
  return Object.keys(gateways)
    .filter((name) => name !== "default" && hasPrefix(model, name))
    .sort((a, b) => b.length - a.length)[0];
}

export function findRoute(model: string, gateways: Config["gateways"], env: Environment): Route | undefined {
  const prefix = gatewayPrefixOf(model, gateways);
  const entry = gateways[prefix ?? "default"];
  const keyIn = (variable?: string): string | undefined => (variable && env[variable]?.trim()) || undefined;
  if (entry) {
    const folder = prefix?.replace(/\/?$/, "/");
    const remoteModel = folder && model.startsWith(folder) && !entry.keep_prefix ? model.slice(folder.length) : model;
    const baseUrl = normalizeUrl(entry.base_url, "base_url in proofmark.yaml");
    return { model, remoteModel, baseUrl, keyVariable: entry.api_key_env, key: keyIn(entry.api_key_env) };
  }
  for (const { keyVariable, urlVariable, defaultUrl } of VARIABLE_PAIRS) {
    const [key, url] = [keyIn(keyVariable), env[urlVariable]?.trim()];
    if (!key && !url) continue;
    const baseUrl = normalizeUrl(url || defaultUrl, urlVariable);
    return { model, remoteModel: model, baseUrl, keyVariable: key && keyVariable, key };
  }
  return undefined;
}

/** The route to the one gateway that a caller of the library has given for every model. */
export function overrideRoute(model: string, { baseUrl, apiKey }: NonNullable<Config["gatewayOverride"]>): Route {
  const key = apiKey?.trim() || undefined;
  return { model, remoteModel: model, baseUrl: normalizeUrl(baseUrl, "The gateway's baseUrl"), key };
}

/** Returns the route, or throws if there is none or its key is missing or malformed. */
export function usableRoute(model: string, route: Route | undefined): Route {
  if (!route) throw new ProofmarkError("no_gateway", `No gateway is set up for the model "${model}"`);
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
  return route;
}

/** The address to show in messages. It leaves out the query and the password, which may be secrets. */
export function addressOf({ baseUrl }: Route): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname;
}

/** `mistral` is a prefix of `mistral/small` and of `mistral-small`, but not of `mistralai/small`. */
function hasPrefix(model: string, prefix: string): boolean {
  if (!model.startsWith(prefix)) return false;
  const rest = model.slice(prefix.length);
  return /\W$/.test(prefix) || rest.startsWith("/") || /^([-:][^/]*)?$/.test(rest);
}

function normalizeUrl(text: string, source: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ProofmarkError("bad_gateway_url", `${source} is not an http:// or https:// URL`);
  }
  registerSecret(url.password);
  const path = url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
  url.pathname = /\/v\d/.test(path) ? path : `${path}/v1`;
  url.hash = "";
  return url.href;
}
