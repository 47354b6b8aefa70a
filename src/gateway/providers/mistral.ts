import { valueAt } from "../../core/util/collections.ts";
import type { Provider } from "./provider.ts";

/** Mistral's chat API. */
export const mistral: Provider = {
  prefix: "mistral",
  keyVariables: ["MISTRAL_API_KEY"],
  urlVariable: "MISTRAL_BASE_URL",
  defaultUrl: () => "https://api.mistral.ai",
  versionPath: "/v1",
  async load(connection) {
    const { createMistral } = await import("@ai-sdk/mistral");
    return createMistral(connection);
  },
  adapt: (params) => ({
    // Some of its models default to another `top_p`, and then refuse temperature 0.
    params: params.temperature === 0 ? { top_p: 1, ...params } : params,
    providerOptions: {
      mistral: { strictJsonSchema: valueAt(params, "response_format", "json_schema", "strict") === true },
    },
  }),
  needsShortCallIds: true,
};
