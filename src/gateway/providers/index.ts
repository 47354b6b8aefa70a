import type { ProviderApi } from "../../core/config/config.ts";
import { anthropic } from "./anthropic.ts";
import { azure } from "./azure.ts";
import { bedrock } from "./bedrock.ts";
import { google } from "./google.ts";
import { mistral } from "./mistral.ts";
import { openai } from "./openai.ts";
import type { Provider } from "./provider.ts";

/** Each provider, under the name that `api` has for it in proofmark.yaml. */
export const PROVIDERS: Record<ProviderApi, Provider> = {
  anthropic,
  azure,
  bedrock,
  google,
  mistral,
  "openai-responses": openai,
};
