import { expect, test } from "bun:test";
import { completion, failure } from "../support/gateway.ts";
import { clientFor, connect, errorOf } from "./connect.ts";

const noRetries = { config: { calls: { retries: 0 } } };
const json = (status, body) => Response.json(body, { status });
const text = (status, body) => new Response(body, { status });
const page = (status, title) =>
  text(status, `<!DOCTYPE html><style>${".model { margin: 0 } ".repeat(50)}</style><title>${title}</title>`);
const mistral = (finding) => json(422, { object: "error", message: { detail: [finding] } });
const openRouter = (error) =>
  failure(400, { message: "Provider returned error", code: 400, metadata: { raw: JSON.stringify(error) } });

test.each([
  ["bad_key", "HTTP 401, Unauthorized.", json(401, { message: "Unauthorized", request_id: "1" })],
  ["bad_key", "HTTP 400, API key not valid.", json(400, [{ error: { code: 400, message: "API key not valid" } }])],
  ["unknown_model", "MODEL NOT FOUND: no m here", json(422, { error: "MODEL NOT FOUND", message: "no m here" })],
  ["unknown_model", "HTTP 404, model 'm' not found.", json(404, { error: "model 'm' not found" })],
  ["parameter_refused", "seed", json(400, { error: "BAD REQUEST", message: "Unsupported parameter: seed" })],
  [
    "parameter_refused",
    "HTTP 422, body.seed: Extra inputs are not permitted (extra_forbidden).",
    mistral({ type: "extra_forbidden", loc: ["body", "seed"], msg: "Extra inputs are not permitted", input: 1 }),
  ],
  [
    "request_rejected",
    "HTTP 422, body.messages.0: Not a string.",
    mistral({ loc: ["body", "messages", 0], msg: "Not a string", input: "Why is my invalid API key refused?" }),
  ],
  ["request_rejected", "Cannot read", failure(400, { message: "Cannot read 'What is my credit balance?'" })],
  ["quota_spent", "too low", failure(400, { message: "Your credit balance is too low" })],
  ["quota_spent", "(insufficient_quota)", failure(429, { message: null, type: "insufficient_quota" })],
  ["request_rejected", "Provider returned error: One image at most.", openRouter({ error: "One image at most" })],
  ["request_rejected", '{"reason":"odd"}', json(400, { reason: "odd" })],
  ["bad_gateway_url", "HTTP 404, Not Found.", json(404, { detail: "Not Found" })],
  ["bad_gateway_url", 'a web page titled "No such deployment"', page(404, "No such deployment")],
  ["proxy_refused", 'HTTP 403, a web page titled "Blocked"', page(403, "Blocked")],
  ["bad_gateway_url", "HTTP 300, a redirect.", text(300, "")],
  ["gateway_error", 'HTTP 502, a web page titled "Bad Gateway"', page(502, "Bad Gateway")],
  ["gateway_error", 'no reply in it: a web page titled "Sign in"', page(200, "Sign in")],
  ["gateway_error", "HTTP 500, no body", text(500, "\n")],
  ["gateway_error", "an empty body", text(200, "")],
  ["request_rejected", "HTTP 400, model-model", text(400, "model-".repeat(1e6))],
  ["quota_spent", "HTTP 429, long", failure(429, { message: "long ".repeat(1e4), type: "insufficient_quota" })],
])("%s: %s", async (code, said, response) => {
  using link = connect(() => response, noRetries);
  const error = await errorOf(link.chat());
  expect(error).toMatchObject({ code, message: expect.stringContaining(said) });
  expect(error.message.length).toBeLessThan(700);
});

test("a judge drops the temperature that a provider behind OpenRouter refuses", async () => {
  const refusal = { error: { message: "`temperature` is deprecated for this model." } };
  using link = connect((request) => ("temperature" in request ? openRouter(refusal) : { reasoning: "Fine", score: 9 }));
  expect((await link.ask()).score).toBe(9);
});

test("call ids are shortened for a Mistral model behind OpenRouter", async () => {
  const refusal = { object: "error", message: "Bad id", code: "3280" };
  using link = connect(({ messages }) => (messages[0].tool_call_id.length === 9 ? "Hi" : openRouter(refusal)));
  const messages = [{ role: "tool", toolCallId: "call_0123456789", content: "ok" }];
  expect((await link.chat("", { messages })).text).toBe("Hi");
});

test.each([
  [200, "gateway_error", "the reply is over 32 MiB"],
  [401, "bad_key", "HTTP 401, xxx"],
])("a %d without end is not read to its end", async (status, code, said) => {
  const chunk = Buffer.alloc(1 << 20, "x");
  const pull = (body) => Bun.sleep(1).then(() => body.enqueue(chunk));
  using link = connect(() => new Response(new ReadableStream({ pull }), { status }), noRetries);
  expect(await errorOf(link.chat())).toMatchObject({ code, message: expect.stringContaining(said) });
});

test("a compressed reply is read, and its limit counts the unpacked bytes", async () => {
  const bodies = [await completion("Grüße").bytes(), Buffer.alloc(33 << 20, " ")];
  const headers = { "content-encoding": "gzip" };
  using link = connect((_, index) => new Response(Bun.gzipSync(bodies[index]), { headers }), noRetries);
  expect((await link.chat()).text).toBe("Grüße");
  expect((await errorOf(link.chat())).message).toContain("over 32 MiB");
});

test.each([
  [200, "gateway_error", "the connection broke"],
  [401, "bad_key", "HTTP 401, its body broke off"],
  [429, "constant_throttling", "asked to wait 86400 s"],
])("a %d that breaks off is a %s", async (status, code, said) => {
  using server = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: {
      data(socket) {
        socket.write(`HTTP/1.1 ${status} X\r\nretry-after: 86400\r\ncontent-length: 500\r\n\r\n{"error":{"mess`);
        setTimeout(() => socket.end(), 100);
      },
    },
  });
  const client = clientFor({ KONTINENT_BASE_URL: `http://127.0.0.1:${server.port}` }, noRetries);
  expect(await errorOf(client.chat())).toMatchObject({ code, message: expect.stringContaining(said) });
});
