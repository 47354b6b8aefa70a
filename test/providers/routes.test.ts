// Nothing here sends to a provider's own address: those routes are only resolved.
import { expect, test } from "bun:test";
import { redact } from "../../src/core/util/redact.ts";
import { findRoute } from "../../src/gateway/routes.ts";
import { clientFor, errorOf } from "../gateway/connect.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { scopeAt } from "../support/grade.ts";
import { anthropic } from "./dialects/anthropic.ts";
import { bedrock } from "./dialects/bedrock.ts";
import { KEY, providerServer } from "./server.ts";

const KEYS = {
  OPENAI_API_KEY: "of-openai",
  ANTHROPIC_API_KEY: "of-anthropic",
  GEMINI_API_KEY: "of-google",
  MISTRAL_API_KEY: "of-mistral",
  AZURE_API_KEY: "of-azure",
  AZURE_RESOURCE_NAME: "shop",
  AWS_BEARER_TOKEN_BEDROCK: "of-bedrock",
  AWS_DEFAULT_REGION: "eu-west-1",
};
const MODELS = ["anthropic/m", "google/m", "azure/m", "bedrock/m", "openai/m", "mistral/m"];

function resolved(model, env, gateways = {}) {
  const route = findRoute(model, scopeAt(".", { gateways }).config.gateways, env);
  return route && [route.baseUrl, route.api, route.remoteModel, route.key];
}

test("each provider gets its own address and its own key", () => {
  expect([...MODELS, "gpt-5"].map((model) => resolved(model, KEYS))).toEqual([
    ["https://api.anthropic.com/v1", "anthropic", "m", "of-anthropic"],
    ["https://generativelanguage.googleapis.com/v1beta", "google", "m", "of-google"],
    ["https://shop.openai.azure.com/openai/v1", "azure", "m", "of-azure"],
    ["https://bedrock-runtime.eu-west-1.amazonaws.com/", "bedrock", "m", "of-bedrock"],
    ["https://api.openai.com/v1", "openai-responses", "m", "of-openai"],
    ["https://api.mistral.ai/v1", "mistral", "m", "of-mistral"],
    ["https://api.openai.com/v1", undefined, "gpt-5", "of-openai"],
  ]);
  expect(resolved("openai/m", { ...KEYS, OPENAI_BASE_URL: "https://eu.api.openai.com" })[0]).toBe(
    "https://eu.api.openai.com/v1",
  );
});

test.each([
  [{ OPENAI_BASE_URL: "https://openrouter.ai/api/v1" }, {}, "https://openrouter.ai/api/v1", "of-openai"],
  [{ OPENAI_BASE_URL: "http://localhost:4000", OPENAI_API_KEY: "" }, {}, "http://localhost:4000/v1", undefined],
  [{ KONTINENT_API_KEY: "of-kontinent" }, {}, "https://api.kontinent.ai/v1", "of-kontinent"],
  [{ KONTINENT_BASE_URL: "http://localhost:1" }, {}, "http://localhost:1/v1", undefined],
  [{}, { default: { base_url: "http://localhost:2" } }, "http://localhost:2/v1", undefined],
])("a gateway keeps every model, whatever keys are set: %j %j", (env, gateways, url, key) => {
  for (const model of MODELS)
    expect(resolved(model, { ...KEYS, ...env }, gateways)).toEqual([url, undefined, model, key]);
});

test.each([
  "",
  "/openai/",
  "/openai/v1/",
  "/openai/v1/responses",
  "/openai/responses?api-version=2025-04-01-preview",
  "/openai/deployments/bot/chat/completions?api-version=2025-01-01-preview",
])("Azure's endpoint may be pasted with the path %j", (path) => {
  const env = { ...KEYS, AZURE_OPENAI_ENDPOINT: `https://shop.openai.azure.com${path}` };
  expect(resolved("azure/m", env)[0]).toBe("https://shop.openai.azure.com/openai/v1");
});

test("an entry with only an api takes one provider past the gateway", () => {
  const env = { ...KEYS, KONTINENT_API_KEY: "of-kontinent" };
  const gateways = { claude: { api: "anthropic" } };
  expect(resolved("claude/m", env, gateways)).toEqual([
    "https://api.anthropic.com/v1",
    "anthropic",
    "m",
    "of-anthropic",
  ]);
  expect(() => scopeAt(".", { gateways: { claude: {} } })).toThrow("needs a base_url");
});

test("a provider without its key is an error that names the key, and its model never goes to OpenAI", () => {
  const { gateway } = clientFor({ OPENAI_API_KEY: "of-openai", AZURE_API_KEY: "of-azure" });
  expect(() => gateway.requireRoute("anthropic/m")).toThrow("Set ANTHROPIC_API_KEY");
  expect(() => gateway.requireRoute("azure/m")).toThrow("AZURE_OPENAI_ENDPOINT");
  // An agent's candidate may have such a name, and needs no route.
  expect(gateway.sovereignty("azure/m")).toBe("unknown");
});

test.each(["google/../../files", "google/m?key=1", "google/%2e%2e/m", "bedrock/"])("%s is no model's name", (model) => {
  expect(() => clientFor(KEYS).gateway.requireRoute(model)).toThrow("cannot be the name of a model");
});

test.each(["anthropic", "google", "azure", "bedrock", "openai-responses", "mistral"])(
  "%s: another address gets its headers, no provider's key, and no redirect is followed",
  async (api) => {
    using elsewhere = scriptedGateway();
    const seen = [];
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch({ url, headers }) {
        seen.push({ url, ...headers.toJSON() });
        return Response.redirect(elsewhere.url, 307);
      },
    });
    const headers = { "X-Team": "billing", "X-Pass": `Key \${PROXY_PASS}` };
    const gateways = { default: { base_url: `${server.url}proxy?region=eu`, api, headers } };
    const { chat } = clientFor({ ...KEYS, PROXY_PASS: "pass-0123456789" }, { config: { gateways } });
    expect((await errorOf(chat())).code).toBe("bad_gateway_url");
    expect(seen).toMatchObject([
      { url: expect.stringMatching(/\/proxy\/.*\?region=eu$/), "x-team": "billing", "x-pass": "Key pass-0123456789" },
    ]);
    expect(Object.keys(seen[0]).filter((name) => /auth|key/.test(name))).toEqual([]);
    expect(elsewhere.requests).toEqual([]);
    expect(redact("billing pass-0123456789")).toBe("billing [redacted]");
  },
);

test("a header whose variable is not set is an error", () => {
  const gateways = { default: { base_url: "http://127.0.0.1:1", headers: { "x-pass": `\${UNSET_PASS}` } } };
  expect(() => clientFor({}, { config: { gateways } }).gateway.requireRoute("m")).toThrow("UNSET_PASS is not set");
});

test("the address of an Azure deployment is kept, and takes its key in api-key", async () => {
  using server = scriptedGateway();
  const base_url = `${server.url}/openai/deployments/bot/chat/completions?api-version=2024-10-21`;
  await clientFor({ KEY }, { config: { gateways: { default: { base_url, api_key_env: "KEY" } } } }).chat();
  expect(server.requests).toMatchObject([
    { path: "/openai/deployments/bot/chat/completions", headers: { "api-key": KEY } },
  ]);
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test.each([
  ["/chat/completions", "/chat/completions"],
  ["/models?api-version=2024-05-01-preview", "/models/chat/completions"],
  ["/models", "/models/v1/chat/completions"],
])("a gateway at %s is called at %s", async (given, path) => {
  using server = scriptedGateway();
  await clientFor({}, { config: { gateways: { default: { base_url: server.url + given } } } }).chat();
  expect(server.requests).toMatchObject([{ path }]);
});

test("Bedrock takes an API key too, and says which variable a signature lacks", async () => {
  using server = providerServer(bedrock, () => ({ text: "Paris" }));
  const chat = (env) =>
    clientFor({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.url, ...env }).chat("Hello", { model: bedrock.model });
  expect((await chat({ AWS_BEARER_TOKEN_BEDROCK: KEY })).text).toBe("Paris");
  expect(await errorOf(chat({ AWS_SECRET_ACCESS_KEY: KEY }))).toMatchObject({
    code: "no_gateway",
    message: expect.stringContaining("AWS_REGION"),
  });
});

test("a provider that cannot be reached is down", async () => {
  const server = providerServer(anthropic, () => ({ text: "Paris" }));
  server[Symbol.dispose]();
  const { chat } = clientFor(server.env, { config: { calls: { retries: 0 } } });
  expect((await errorOf(chat("Hello", { model: anthropic.model }))).code).toBe("gateway_down");
});
