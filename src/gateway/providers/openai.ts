import { valueAt } from "../../core/util/collections.ts";
import type { Provider } from "./provider.ts";

/** OpenAI's Responses API. */
export const openai = {
  prefix: "openai",
  keyVariables: ["OPENAI_API_KEY"],
  urlVariable: "OPENAI_BASE_URL",
  defaultUrl: () => "https://api.openai.com",
  versionPath: "/v1",
  async load(connection) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return createOpenAI(connection);
  },
  adapt({ store, ...params }) {
    const options = {
      // Unlike chat completions, this API would keep every request by default.
      store: store ?? false,
      strictJsonSchema: valueAt(params, "response_format", "json_schema", "strict") === true,
      // The package knows reasoning models by their names, and a deployment or an alias may have any name.
      forceReasoning: params.reasoning_effort === undefined ? undefined : true,
      // OpenAI refuses to summarise reasoning for an organisation that is not verified.
      reasoningSummary: null,
    };
    return { params, providerOptions: { openai: options } };
  },
} satisfies Provider;
