import type { Provider } from "./provider.ts";

/** Anthropic's Messages API. */
export const anthropic: Provider = {
  prefix: "anthropic",
  keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  urlVariable: "ANTHROPIC_BASE_URL",
  defaultUrl: () => "https://api.anthropic.com",
  versionPath: "/v1",
  async load({ apiKey, ...connection }, { keyVariable }) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const key = keyVariable === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
    return createAnthropic({ ...connection, ...key });
  },
  errors: [[400, /billing_error|reached your specified (workspace )?API usage limits/, "quota_spent"]],
};
