import { expect, test } from "bun:test";
import { faultOfResponse } from "../../src/gateway/http/faults.ts";
import { completion, failure } from "../support/gateway.ts";
import { clientFor, connect, errorOf, meteredCall, times, user } from "./connect.ts";

const flat = (status, fields) => Response.json({ object: "error", ...fields }, { status });
const never = () => new Promise(() => {});
const noRetries = { config: { calls: { retries: 0 } } };
const outcomeOf = (promise) => promise.then(({ text }) => text).catch(({ code }) => code);

test.each([
  ["bad_key", failure(401)],
  ["bad_key", new Response("Forbidden", { status: 403 })],
  ["bad_key", failure(200, { code: 401 })],
  ["unknown_model", failure(404, { code: "model_not_found" })],
  ["unknown_model", failure(404, { message: "The model `m` does not exist.", code: 404 })],
  ["unknown_model", flat(400, { message: "Invalid model: m", type: "invalid_model" })],
  ["unknown_model", Response.json({ error: "MODEL NOT FOUND", message: "m" }, { status: 422 })],
  ["unknown_model", failure(400, { message: "m is not a valid model ID" })],
  ["unknown_model", failure(400, { message: "model 'm' not found" })],
  ["bad_gateway_url", new Response("<html>Not Found</html>", { status: 404 })],
  ["quota_spent", failure(429, { type: "insufficient_quota" })],
  ["quota_spent", failure(429, { code: "insufficient_quota" }, { "retry-after": "1" })],
  ["quota_spent", failure(429, { code: "project_spend_limit_exceeded" })],
  ["quota_spent", failure(402)],
  ["quota_spent", failure(200, { code: 402 })],
  ["quota_spent", failure(422, { type: "budget_exceeded" })],
  ["parameter_refused", flat(422, { message: { detail: [{ type: "extra_forbidden", loc: ["body", "seed"] }] } })],
  ["parameter_refused", failure(400, { message: "Unsupported parameter: 'max_tokens'" })],
  ...[
    'Invalid JSON payload received. Unknown name "seed": Cannot find field.',
    "property 'store' is unsupported, did you mean 'stop'?",
    "unknown field `top_k` in request body",
    "Argument not supported on this model: presencePenalty",
    "Model m does not support parameter presencePenalty.",
    "seed: Extra inputs are not permitted",
    "Invalid 'temperature': decimal above maximum value.",
    "m does not support tools",
  ].map((message) => ["parameter_refused", failure(400, { message })]),
  ["parameter_refused", failure(500, { message: "tools param requires --jinja flag" })],
  ["parameter_refused", failure(500, { message: "Unsupported param: tools" })],
  ["parameter_refused", failure(404, { message: "No endpoints found that support tool use." })],
  ["unknown_model", failure(410, { message: "This model has been retired" })],
  ["request_rejected", failure(429, { message: "Request too large for m on tokens per min: Limit 30, Requested 35" })],
  ["request_rejected", failure(429, { message: "Rate limit reached for m: Limit 6000, Used 0, Requested ~9000." })],
  ["quota_spent", failure(429, { message: "Quota exceeded for metric: free_tier_requests, limit: 0, model: m" })],
  ["request_rejected", failure(200, { code: "context_length_exceeded" })],
  ["request_rejected", failure(200, { type: "invalid_request_error" })],
  ["request_rejected", failure(400, { message: "max_tokens must be smaller: the maximum context length is 8192" })],
  ["request_rejected", failure(413)],
  ["request_rejected", failure(501)],
  ["request_rejected", failure(400, { message: "This model's maximum context length is 8192 tokens" })],
  ["request_rejected", failure(400, { message: "Cannot read the prompt 'What temperature is it?'" })],
  ["request_rejected", failure(403, { message: "Your input was flagged" })],
  ["request_rejected", failure(500, { message: "input (902 tokens) is too large to process" })],
  ["gateway_error", failure(500, {}, { "x-should-retry": "false" })],
  ["constant_throttling", failure(429, {}, { "retry-after": "86400" })],
])("%s, with no second attempt (%#)", async (code, response) => {
  using link = connect(() => response);
  expect((await errorOf(link.chat())).code).toBe(code);
  expect(link.requests).toHaveLength(1);
});

test.concurrent.each([
  ["a 500", failure(500)],
  ["a proxy's error page", new Response("<html>Bad Gateway</html>", { status: 502 })],
  ["a 408", failure(408)],
  ["a 424", failure(424)],
  ["a 500 that mentions a field", failure(500, { message: "No temperature sensor is available" })],
  ["a 429 that suggests a shorter prompt", failure(429, { message: "Reduce the prompt length, or try again later" })],
  ["a 429 for a request that fits the limit", failure(429, { message: "Limit 6000, Used 5000, Requested 2000." })],
  ["a 429 for a minute's quota", failure(429, { message: "Quota exceeded for metric: requests, limit: 10, model: m" })],
  ["a 429", failure(429, { code: "rate_limit_exceeded" })],
  ["a 429 with a date", failure(429, {}, { "retry-after": new Date(0).toUTCString() })],
  ["a 402 that names a wait", failure(402, {}, { "retry-after": "0" })],
  ["an error inside a 200", failure(200, { code: 502 })],
  ["a generation that failed", completion("Par", { finish_reason: "error" })],
  ["a generation that vLLM aborted", completion("Par", { finish_reason: "abort" })],
  ["a generation that DeepSeek aborted", completion("Par", { finish_reason: "aborted" })],
  ["a generation that ran out of servers", completion("Par", { finish_reason: "insufficient_system_resource" })],
  ["no content, and no reason for it", completion({ content: null }, { finish_reason: null })],
  ["empty content, and no reason for it", completion("", { finish_reason: null })],
  ["an error whose code is an object", failure(200, { code: { toString: 1 } })],
  ["a body with no choices", Response.json({ choices: [] })],
  ["half a body", new Response('{"choices":[{"mess')],
  ["a 400 that asks for it", failure(400, {}, { "x-should-retry": "true" })],
])("%s is tried again", async (_, response) => {
  using link = connect((_, index) => (index === 0 ? response : "Paris"));
  expect((await link.chat()).text).toBe("Paris");
});

test("throttling holds back every call, and the wait is not latency", async () => {
  const arrivals = [];
  using link = connect(
    (_, index) => {
      arrivals.push(performance.now());
      return index === 0 ? failure(429, {}, { "retry-after": "1" }) : "Hi";
    },
    { concurrency: 1 },
  );
  const started = performance.now();
  const replies = await times(3, () => link.chat());
  const elapsed = performance.now() - started;
  expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(999);
  for (const { latencyMs } of replies) expect(latencyMs).toBeLessThanOrEqual(elapsed - 999);
});

test.each([
  [{ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "1.5s" }, 1500],
  [{ "x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "6m0s" }, 60_000],
  [{ "x-ratelimit-remaining-requests": "599", "x-ratelimit-reset-requests": "250ms" }, undefined],
  [{ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "9s", "retry-after": "2" }, 2000],
])("a 429 with %j asks for a wait of %p ms", (headers, waitMs) => {
  const response = { status: 429, headers: new Headers(headers), body: { error: "Slow down" }, latencyMs: 1 };
  expect(faultOfResponse(response).waitMs).toBe(waitMs);
});

test("concurrency shrinks to what the gateway takes, then recovers", async () => {
  const server = { capacity: 3, active: 0, peak: 0, refused: 0 };
  using link = connect(
    async () => {
      if (server.active >= server.capacity) {
        server.refused++;
        return failure(429, {}, { "retry-after-ms": "50" });
      }
      server.peak = Math.max(server.peak, ++server.active);
      await Bun.sleep(20);
      server.active--;
      return "Hi";
    },
    { concurrency: 16 },
  );
  await times(100, () => link.chat());
  expect(server.refused).toBeLessThan(60);
  server.capacity = Number.POSITIVE_INFINITY;
  await times(300, () => link.chat());
  expect(server.peak).toBe(16);
});

test("a gateway that only throttles is given up on", async () => {
  using link = connect(() => failure(429, {}, { "retry-after-ms": "1" }));
  expect((await errorOf(link.chat())).code).toBe("constant_throttling");
});

test("a refused connection is an outage", async () => {
  const link = connect(() => "Hi");
  link[Symbol.dispose]();
  expect(await errorOf(clientFor(link.env, noRetries).chat())).toMatchObject({
    code: "gateway_down",
    message: expect.stringContaining(link.url),
  });
});

test("different requests that all fail are an outage; one request that keeps failing is not", async () => {
  using link = connect(() => failure(500), noRetries);
  for (let trial = 0; trial < 10; trial++) expect(await outcomeOf(link.chat("same"))).toBe("gateway_error");
  for (const text of ["second", "third"]) expect(await outcomeOf(link.chat(text))).toBe("gateway_error");
  expect(await outcomeOf(link.chat("fourth"))).toBe("gateway_down");
});

test("quick failures are no outage while a slow answer may still come", async () => {
  const slow = Promise.withResolvers();
  using link = connect(({ text }) => (text === "slow" ? slow.promise : failure(500)), noRetries);
  const healthy = link.chat("slow");
  expect(await times(6, (index) => outcomeOf(link.chat(`bad ${index}`)))).toEqual(Array(6).fill("gateway_error"));
  slow.resolve("Hi");
  expect((await healthy).text).toBe("Hi");
});

test("a model that is down stops being retried, and the gateway's other models carry on", async () => {
  using link = connect(({ model }) => (model === "down" ? failure(503, {}, { "retry-after": "0" }) : "Hi"));
  for (let index = 0; index < 12; index++) {
    expect(await outcomeOf(link.chat(`${index}`))).toBe("Hi");
    expect(await outcomeOf(link.chat(`${index}`, { model: "down" }))).toBe("gateway_error");
  }
  expect(link.requests.filter(({ model }) => model === "down")).toHaveLength(4 * 5 + 8);
});

test.concurrent.each([
  ["no response", never],
  ["a body that stalls", () => new Response(new ReadableStream({ start: (body) => body.enqueue("{") }))],
])("%s times out, after one more attempt", async (_, handler) => {
  using link = connect(handler, { config: { calls: { timeout_ms: 300 } } });
  expect((await errorOf(link.chat())).code).toBe("gateway_timeout");
  expect(link.requests).toHaveLength(2);
});

test("a gateway that stays silent is found out at the first timeout", async () => {
  using link = connect(never, { config: { calls: { timeout_ms: 1000 } } });
  const calls = Array.from({ length: 4 }, (_, index) => outcomeOf(link.chat(`${index}`)));
  expect(await Promise.race(calls)).toBe("gateway_down");
  expect(link.requests.filter(({ text }) => text === "3")).toHaveLength(1);
  await Promise.all(calls);
});

test.each([
  ["in flight", never],
  ["backing off", () => failure(503, {}, { "retry-after": "200" })],
  ["throttled", () => failure(429, {}, { "retry-after": "200" })],
])("an abort ends calls that are %s or queued", async (_, handler) => {
  using link = connect(handler, { concurrency: 1 });
  const call = meteredCall(AbortSignal.timeout(200));
  const errors = await times(2, () => errorOf(link.gateway.chat({ model: "m", messages: user("Hi") }, call)));
  for (const error of errors) expect(error).toBe(call.signal.reason);
});

test("a queued call is admitted only after the one before it is paid for", async () => {
  using link = connect(() => "Hi", { concurrency: 1 });
  link.call.admit = () => {
    if (link.call.spend.calls >= 2) throw Object.assign(new Error(), { code: "spent" });
  };
  expect(await times(4, () => outcomeOf(link.chat()))).toEqual(["Hi", "Hi", "spent", "spent"]);
  expect(link.requests).toHaveLength(2);
});
