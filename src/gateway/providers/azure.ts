import { openai } from "./openai.ts";
import type { Provider } from "./provider.ts";

/** The Responses API of an Azure OpenAI resource. A model's name is that of its deployment. */
export const azure: Provider = {
  prefix: "azure",
  keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
  urlVariable: "AZURE_OPENAI_ENDPOINT",
  defaultUrl: ({ AZURE_RESOURCE_NAME: name = "" }) =>
    /^[a-z\d-]+$/i.test(name) ? `https://${name}.openai.azure.com` : undefined,
  versionPath: "/openai/v1",
  // The portal shows the address of one operation, with a dated version that the v1 API refuses.
  trimUrl(url) {
    url.pathname = url.pathname.replace(/\/openai(\/(deployments\/.*|responses))?\/*$/, "");
    if (/^\d/.test(url.searchParams.get("api-version") ?? "")) url.searchParams.delete("api-version");
  },
  needs: "AZURE_OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT",
  async load(connection) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return createOpenAI({ ...connection, headers: { Authorization: "", "api-key": connection.apiKey } });
  },
  // A deployment's name does not tell whether it has reasoning to send back, so the resource keeps that between steps.
  adapt: (params) => openai.adapt({ store: true, ...params }),
};
