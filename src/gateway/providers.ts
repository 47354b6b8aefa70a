import type { Sovereignty } from "../core/model/run.ts";
import type { Route } from "./routes.ts";

/** When the table was last revised. */
export const PROVIDERS_DATE = "2027-01-02";

interface Provider {
  /** What Kontinent's model ids start with. */
  prefixes: string[];
  /** The provider's own API hosts. */
  hosts: string[];
  tier: Sovereignty;
}

const PROVIDERS: Provider[] = [
  { prefixes: ["mistral"], hosts: ["api.eu.mistral.ai"], tier: "strict" },
  { prefixes: ["scaleway"], hosts: ["api.scaleway.ai"], tier: "strict" },
  { prefixes: ["ovhcloud", "ovh"], hosts: ["oai.endpoints.kepler.ai.cloud.ovh.net"], tier: "strict" },
  { prefixes: ["ionos"], hosts: ["openai.inference.de-txl.ionos.com"], tier: "strict" },
  { prefixes: [], hosts: ["eu.api.openai.com"], tier: "eu_hosted" },
  // Mistral promises where it processes data only on its regional hosts.
  { prefixes: [], hosts: ["api.mistral.ai", "api.us.mistral.ai", "codestral.mistral.ai"], tier: "global" },
  { prefixes: ["openai"], hosts: ["api.openai.com"], tier: "global" },
  { prefixes: ["anthropic"], hosts: ["api.anthropic.com"], tier: "global" },
  { prefixes: ["google"], hosts: ["generativelanguage.googleapis.com"], tier: "global" },
  { prefixes: ["xai", "x-ai"], hosts: ["api.x.ai"], tier: "global" },
  { prefixes: ["deepseek"], hosts: ["api.deepseek.com"], tier: "global" },
  { prefixes: ["groq"], hosts: ["api.groq.com"], tier: "global" },
];

/**
 * The sovereignty tier of the provider that serves the model. On an unknown gateway it is unknown, since that may send
 * a model's name anywhere.
 */
export function tierOf({ baseUrl, remoteModel }: Route): Sovereignty {
  const { hostname } = new URL(baseUrl);
  const onKontinent = hostname.endsWith(".kontinent.ai");
  const serves = ({ prefixes, hosts }: Provider): boolean =>
    onKontinent ? prefixes.some((prefix) => remoteModel.startsWith(`${prefix}/`)) : hosts.includes(hostname);
  return PROVIDERS.find(serves)?.tier ?? "unknown";
}

export function isProviderHost({ baseUrl }: Route): boolean {
  return PROVIDERS.some(({ hosts }) => hosts.includes(new URL(baseUrl).hostname));
}
