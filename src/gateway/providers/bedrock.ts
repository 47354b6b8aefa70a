import type { JSONObject } from "@ai-sdk/provider";
import { ProofmarkError } from "../../core/errors.ts";
import { valueAt } from "../../core/util/collections.ts";
import type { Environment } from "../environment.ts";
import type { Provider } from "./provider.ts";
import { SETTING_NAMES } from "./setting-names.ts";

/** Converse ignores a field that it does not know, so every other field goes to the model, which checks it. */
const CONVERSE_FIELDS = ["guardrailConfig", "performanceConfig", "promptVariables", "requestMetadata"];

const regionIn = (env: Environment): string | undefined =>
  [env.AWS_REGION, env.AWS_DEFAULT_REGION].map((name) => name?.trim()).find((name) => /^[a-z\d-]+$/.test(name ?? ""));

/** Amazon Bedrock's Converse API. Credentials come from variables alone: no profile or metadata service is asked. */
export const bedrock: Provider = {
  prefix: "bedrock",
  keyVariables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
  secretVariables: ["AWS_SESSION_TOKEN"],
  urlVariable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
  defaultUrl: (env) => regionIn(env) && `https://bedrock-runtime.${regionIn(env)}.amazonaws.com`,
  versionPath: "",
  needs: "AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY",
  async load(connection, { keyVariable, env }) {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    if (keyVariable !== "AWS_SECRET_ACCESS_KEY") return createAmazonBedrock(connection);
    const [region, accessKeyId] = [regionIn(env), env.AWS_ACCESS_KEY_ID?.trim()];
    if (!region || !accessKeyId) {
      const reason = "Bedrock needs AWS_REGION and AWS_ACCESS_KEY_ID beside AWS_SECRET_ACCESS_KEY";
      throw new ProofmarkError("no_gateway", reason, { hint: "Set them in the environment or in .env." });
    }
    return createAmazonBedrock({
      ...connection,
      apiKey: "",
      region,
      accessKeyId,
      secretAccessKey: connection.apiKey,
      sessionToken: env.AWS_SESSION_TOKEN?.trim() || undefined,
    });
  },
  adapt({ additionalModelRequestFields, ...given }) {
    const [params, converse, model]: [JSONObject, JSONObject, JSONObject] = [{}, {}, {}];
    for (const [name, value] of Object.entries(given)) {
      // Converse has neither `top_k` nor a JSON mode without a schema.
      const isModelField = name === "top_k" || (name === "response_format" && valueAt(value, "type") === "json_object");
      const isSetting = Object.hasOwn(SETTING_NAMES, name) && !isModelField;
      (isSetting ? params : CONVERSE_FIELDS.includes(name) ? converse : model)[name] = value;
    }
    Object.assign(model, additionalModelRequestFields);
    if (Object.keys(model).length > 0) converse.additionalModelRequestFields = model;
    return { params, providerOptions: { amazonBedrock: converse } };
  },
  signsRequests: true,
  refusesBlankResults: true,
  errors: [
    [400, /model identifier is invalid|on-demand throughput|doesn.t support the model that you/, "unknown_model"],
    [400, /doesn.t support (tool use|system messages|the \S+ field)/, "parameter_refused"],
    [429, /Too many \w+ per day/, "quota_spent"],
  ],
};
