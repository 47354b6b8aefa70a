import { expect, test } from "bun:test";
import { calcPrice } from "@pydantic/genai-prices";
import { completion, scriptedGateway } from "../support/gateway.ts";
import { clientFor, connect } from "./connect.ts";

const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 800 } };
const exchange_rate = { eur_per_usd: 0.5, date: "2026-01-01" };

async function costOf(model, reply, models = {}) {
  using link = connect(() => completion("Hi", reply), { config: { models, exchange_rate } });
  const { costEur } = await link.chat("", { model });
  expect(link.call.spend.eur).toBe(costEur ?? null);
  return costEur;
}

test("proofmark.yaml's price comes first, and cached tokens count once", async () => {
  const models = { "gpt-4o": { eur_per_million: { input: 2, cached_input: 0.5, output: 8 } } };
  expect(await costOf("gpt-4o", { usage: { ...usage, cost: 9 } }, models)).toBeCloseTo(0.0016, 12);
});

test("the gateway's cost comes before the price list", async () => {
  const ownKey = { cost: 1, is_byok: true, cost_details: { upstream_inference_cost: 5 } };
  expect(await costOf("gpt-4o", { usage: { ...usage, cost: 4 } })).toBe(2);
  expect(await costOf("gpt-4o", { usage: { ...usage, ...ownKey } })).toBe(3);
  expect(await costOf("gpt-4o", { usage, headers: { "x-litellm-response-cost": "8e-1" } })).toBe(0.4);
});

test("an unknown cost is never zero", async () => {
  expect(await costOf("m", { usage: { ...usage, cost: null } })).toBeUndefined();
  expect(await costOf("m", { usage, headers: { "x-litellm-response-cost": "0" } })).toBeUndefined();
  expect(await costOf("gpt-4o", { usage: null })).toBeUndefined();
  using link = echoing();
  for (const completion_tokens of [null, 0])
    expect(await link.costOf("gpt-4o", { usage: { completion_tokens } })).toBeUndefined();
});

test("cached tokens cost the same whether a gateway counts them in the prompt's or apart", async () => {
  using link = echoing({ m: { eur_per_million: { input: 10, cached_input: 1, cache_write: 20, output: 50 } } });
  const cache = { cache_read_input_tokens: 300, cache_creation_input_tokens: 100 };
  const costOf = (counts) => link.costOf("m", { usage: { ...cache, ...counts } });
  for (const prompt_tokens of [1000, 600])
    expect(await costOf({ prompt_tokens, total_tokens: 1100 })).toBeCloseTo(0.0133, 12);
  expect(await costOf({ prompt_tokens: 10, total_tokens: 110 })).toBeCloseTo(0.0074, 12);
});

test.each([
  ["gpt-4o", "openai", "gpt-4o"],
  ["gpt-4o-2024-08-06", "openai", "gpt-4o"],
  ["openai/gpt-4o-mini", "openai", "gpt-4o-mini"],
  ["mistral/mistral-large-latest", "mistral", "mistral-large"],
  ["claude-sonnet-4-5-20250929", "anthropic", "claude-sonnet-4-5"],
  ["gemini/gemini-2.5-pro", "google", "gemini-2.5-pro"],
  ["google/gemini-2.0-flash-001", "google", "gemini-2.0-flash"],
  ["bedrock/us.amazon.nova-pro-v1:0", "aws", "amazon.nova-pro-v1:0"],
  ["perplexity/sonar", "perplexity", "sonar"],
])("%s costs what the price list computes, at any prompt length", async (model, providerId, listed) => {
  const { gateway } = clientFor({}, { config: { exchange_rate } });
  for (const inputTokens of [1000, 200_000, 200_001]) {
    const tokens = { input_tokens: inputTokens, cache_read_tokens: 800, output_tokens: 100 };
    const eur = await gateway.costEur(model, { inputTokens, cachedInputTokens: 800, outputTokens: 100 });
    expect(eur).toBeCloseTo(calcPrice(tokens, listed, { providerId }).total_price / 2, 10);
  }
  expect(gateway.provenance()).toMatchObject({
    prices: { [model]: { source: "genai-prices", listedAs: `${providerId}/${listed}` } },
    exchangeRate: { eurPerUsd: 0.5, date: "2026-01-01" },
  });
});

test.each([
  "claude-sonnet-4-5-distilled",
  "my-claude-3-haiku-clone",
  "gemini-2.5-pro-ultra",
  "gpt-4o-finetuned",
  "scaleway/mistral-small-latest",
  "local/gpt-4o",
  "not-openai/gpt-4o",
  "bedrock/eu.amazon.nova-pro-tuned-v1:0",
  "constructor",
])("%s does not get another model's price", async (model) => {
  expect(await clientFor({}).gateway.costEur(model, { inputTokens: 1, outputTokens: 1 })).toBeUndefined();
});

test("a provider's own host decides whose price applies", async () => {
  const listedAs = async (base_url, model) => {
    const { gateway } = clientFor({}, { config: { gateways: { default: { base_url } } } });
    await gateway.costEur(model, { inputTokens: 1, outputTokens: 1 });
    return gateway.provenance().prices?.[model].listedAs;
  };
  expect(await listedAs("https://openrouter.ai/api", "openai/gpt-4o")).toBe("openrouter/openai/gpt-4o");
  expect(await listedAs("https://api.scaleway.ai", "mistral-small-latest")).toBeUndefined();
});

const choices = [{ message: { content: "Hi" }, finish_reason: "stop" }];
const TOKENS = { input_tokens: 1000, output_tokens: 100 };
const listEur = (name, providerId, tokens = {}, options = {}) =>
  calcPrice({ ...TOKENS, ...tokens }, name, { providerId, ...options }).total_price / 2;

/** A client whose gateway answers with the fields that the prompt holds. */
function echoing(models = {}) {
  const reply = ({ text }) => {
    const { usage: more, ...fields } = JSON.parse(text);
    return Response.json({ choices, usage: { prompt_tokens: 1000, completion_tokens: 100, ...more }, ...fields });
  };
  const link = connect(reply, { config: { models, exchange_rate } });
  return { ...link, costOf: async (model, fields) => (await link.chat(JSON.stringify(fields), { model })).costEur };
}

test.each([
  ["mistral/mistral-large-latest", "mistral-large-4", "mistral/mistral-large-4"],
  ["openai/gpt-4o", "openai/gpt-4o-mini-2024-07-18", "openai/gpt-4o-mini"],
  ["support-bot", "gpt-4o-2024-08-06", "openai/gpt-4o"],
  ["openai/gpt-4o", "claude-sonnet-4-5", "anthropic/claude-sonnet-4-5"],
  ["gpt-4o", "a-name-of-the-gateway", "openai/gpt-4o"],
  ["groq/llama-3.3-70b-versatile", "gpt-4o", undefined],
  ["gpt-4o-mini", "gpt-99-pro", undefined],
  ["gpt-4o-mini", "ft:gpt-4o-mini-2024-07-18:shop::a1", undefined],
  ["gpt-4o-mini", "us.anthropic.claude-opus-4-1-20250805-v1:0", undefined],
  ["claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic/claude-sonnet-4-5"],
  ["mistral/mistral-small-latest", "mistral-small-9901", "mistral/mistral-small-latest"],
  ["gemini-2.5-flash-lite", "models/gemini-2.5-pro", "google/gemini-2.5-pro"],
  ["local/mine", "gpt-4o", undefined],
  ["scaleway/mistral-small-latest", "mistral-small-2603", undefined],
])("a call to %s that %s answers is priced as %s", async (model, answeredBy, listedAs) => {
  using link = echoing();
  const eur = await link.costOf(model, { model: answeredBy });
  expect(link.gateway.provenance().prices?.[model].listedAs).toBe(listedAs);
  expect(eur).toBe(listedAs && listEur(...listedAs.split("/").reverse()));
});

test("an alias that moves within a run has both prices on record", async () => {
  using link = echoing();
  for (const model of ["gpt-4o", "gpt-4o-mini", "gpt-4o"]) await link.costOf("bot", { model });
  expect(link.gateway.provenance().prices.bot).toMatchObject({
    listedAs: "openai/gpt-4o",
    others: [{ listedAs: "openai/gpt-4o-mini" }],
  });
});

test.each([
  [
    { prompt_tokens_details: { cached_tokens: 100, cache_write_tokens: 800 } },
    { cache_read_tokens: 100, cache_write_tokens: 800 },
  ],
  [
    {
      cache_creation_input_tokens: 800,
      prompt_tokens_details: { cache_creation_token_details: { ephemeral_1h_input_tokens: 500 } },
    },
    { cache_write_tokens: 800, cache_write_1h_tokens: 500 },
  ],
  [{ prompt_cache_hit_tokens: 600 }, { cache_read_tokens: 600 }],
  [
    { cached_tokens: 600, prompt_tokens_details: { cache_write_tokens: 5000 } },
    { cache_read_tokens: 600, cache_write_tokens: 400 },
  ],
])("the cache's tokens in %j are priced as their kind", async (usage, tokens) => {
  using link = echoing();
  expect(await link.costOf("claude-sonnet-4-5", { usage })).toBe(listEur("claude-sonnet-4-5", "anthropic", tokens));
});

test("proofmark.yaml's cache writes cost cache_write, or else as much as other input", async () => {
  const rates = { input: 2, output: 0 };
  using link = echoing({ plain: { eur_per_million: rates }, own: { eur_per_million: { ...rates, cache_write: 4 } } });
  const usage = { prompt_tokens_details: { cache_write_tokens: 500 } };
  expect([await link.costOf("plain", { usage }), await link.costOf("own", { usage })]).toEqual([0.002, 0.003]);
});

test("the tier that served a call decides its price", async () => {
  using link = echoing();
  const standard = await link.costOf("gpt-5-mini", { service_tier: "default" });
  expect(standard).toBe(listEur("gpt-5-mini", "openai"));
  expect(await link.costOf("gpt-5-mini", { service_tier: "flex" })).toBeCloseTo(standard / 2, 12);
});

test("each call has the price of its own hour", async () => {
  const { gateway } = clientFor({}, { config: { exchange_rate } });
  const at = (time) => gateway.costEur("deepseek/deepseek-v4-pro", { inputTokens: 1000, outputTokens: 100 }, { time });
  const offPeak = await at(Date.parse("2026-12-01T00:59:00Z"));
  expect(await at(Date.parse("2026-12-01T01:00:00Z"))).toBeCloseTo(2 * offPeak, 12);
});

test("a provider's own API is priced by the model that it names and by its cache writes", async () => {
  using server = scriptedGateway(() =>
    Response.json({
      type: "message",
      model: "claude-haiku-4-5-20251001",
      content: [{ type: "text", text: "Hi" }],
      stop_reason: "end_turn",
      usage: {
        input_tokens: 100,
        cache_creation_input_tokens: 800,
        cache_creation: { ephemeral_1h_input_tokens: 300 },
        cache_read_input_tokens: 100,
        output_tokens: 100,
      },
    }),
  );
  const { chat } = clientFor({ ANTHROPIC_BASE_URL: server.url }, { config: { exchange_rate } });
  const tokens = { cache_read_tokens: 100, cache_write_tokens: 800, cache_write_1h_tokens: 300 };
  expect((await chat("", { model: "anthropic/claude-sonnet-4-5" })).costEur).toBe(
    listEur("claude-haiku-4-5", "anthropic", tokens),
  );
});

test("an estimate's fractions of tokens are priced, and so is a model that writes none", async () => {
  const { gateway } = clientFor({});
  const usage = { inputTokens: 10.5, cachedInputTokens: 0.1, outputTokens: 0 };
  for (const model of ["gpt-4o", "openai/text-embedding-3-small"])
    expect(await gateway.costEur(model, usage)).toBeGreaterThan(0);
  expect(await gateway.costEur("openai/text-embedding-3-small", { ...usage, outputTokens: 1 })).toBeUndefined();
});

test("on Bedrock, a regional model costs more than a global one", async () => {
  const { gateway } = clientFor({});
  const costIn = (region) =>
    gateway.costEur(`bedrock/${region}.anthropic.claude-sonnet-4-5-20250929-v1:0`, {
      inputTokens: 1000,
      outputTokens: 100,
    });
  expect(await costIn("eu")).toBeCloseTo(1.1 * (await costIn("global")), 12);
});
