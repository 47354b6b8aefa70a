import { z } from "zod";
import { SOVEREIGNTY_TIERS } from "../model/run.ts";
import type { Files } from "./files.ts";

const perMillion = z.number().nonnegative();

const PROVIDER_APIS = ["anthropic", "azure", "bedrock", "google", "mistral", "openai-responses"] as const;

/** The name of a provider's own API. */
export type ProviderApi = (typeof PROVIDER_APIS)[number];

/** A language model of the AI SDK, such as `anthropic("claude-sonnet-4-5")`. */
export interface ModelObject {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

const gatewaySchema = z
  .strictObject({
    base_url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("Without it, the provider of `api` is called as its usual variables say."),
    api: z
      .enum(["chat-completions", ...PROVIDER_APIS])
      .optional()
      .describe("The protocol. Defaults to chat-completions."),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), z.string())
      .optional()
      .describe("Sent with every request. A value may refer to variables."),
    api_key_env: z.string().optional().describe("The environment variable that holds the key."),
    keep_prefix: z.boolean().optional().describe("Send model names with this gateway's prefix still on them."),
  })
  .refine(
    ({ base_url, api = "chat-completions" }) => base_url !== undefined || api !== "chat-completions",
    "A gateway needs a base_url, or the api of a provider",
  );

const callsSchema = z.strictObject({
  timeout_ms: z.int().positive().max(86_400_000).default(120_000).describe("For each attempt at a model call."),
  retries: z
    .int()
    .min(0)
    .max(20)
    .default(4)
    .describe(
      "Further attempts after a server error or a lost connection. A throttled call gets five attempts for each, and one at 0.",
    ),
});

const exchangeRateSchema = z.strictObject({
  eur_per_usd: z.number().positive(),
  date: z.iso.date().optional().describe("The day of the rate, for the run's provenance."),
});

const modelSchema = z.strictObject({
  eur_per_million: z
    .strictObject({
      input: perMillion,
      output: perMillion,
      cached_input: perMillion.optional(),
      cache_write: perMillion.optional(),
    })
    .optional(),
  sovereignty: z.enum(SOVEREIGNTY_TIERS).optional(),
  params: z.record(z.string(), z.unknown()).optional().describe("Request fields sent with every call to this model."),
});

const webhookSchema = z.strictObject({
  url: z.url().optional(),
  url_env: z.string().optional().describe("The environment variable that holds the URL, where the URL is a secret."),
  secret_env: z.string().optional().describe("The environment variable that holds the signing secret."),
  format: z.enum(["standard", "slack"]).default("standard"),
});

/** `proofmark.yaml`. Subjects, MCP servers and evaluators are validated when one is used, by the code that runs it. */
export const configSchema = z.strictObject({
  gateways: z.record(z.string(), gatewaySchema).default({}),
  models: z.record(z.string(), modelSchema).default({}),
  local_models: z
    .record(z.string(), z.string().min(1))
    .default({})
    .describe("Names for local models, each `hf:ORG/NAME` or a folder. An uploaded Definition may use only these."),
  calls: callsSchema.prefault({}),
  exchange_rate: exchangeRateSchema.default({ eur_per_usd: 0.85, date: "2025-12-31" }),
  judge_model: z.string().optional(),
  subjects: z.record(z.string(), z.unknown()).default({}),
  mcp_servers: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("MCP servers by name, each with its `cmd` or `url`. An uploaded Definition may use only these."),
  evaluators: z.record(z.string(), z.unknown()).default({}),
  webhooks: z.record(z.string(), webhookSchema).default({}),
});

export interface Config extends z.output<typeof configSchema> {
  /** The folder of `proofmark.yaml`, where its own paths resolve. */
  files: Files;
  /** Set by a caller of the library. Every model then goes to this gateway, whatever `gateways` and the environment say. */
  gatewayOverride?: { baseUrl: string; apiKey?: string; cache?: boolean };
  /** The AI SDK models of an eval file, by the names that stand for them. They make their own requests. */
  modelObjects?: Map<string, ModelObject>;
}
