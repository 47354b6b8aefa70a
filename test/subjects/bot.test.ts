import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { project } from "../support/project.ts";
import { attempt, bench, caseOf, evaluate, events, refusal, serve } from "./support.ts";

const botAt = ({ url }, more = {}) => ({
  kind: "bot",
  url,
  request: { message: "{{ input }}" },
  response: { text: "$.reply" },
  ...more,
});
const turns = [{ input: "one" }, { input: "two" }];
const typed = (type, body) => new Response(body, { headers: { "content-type": type } });
const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });

test("paths find the reply, calls, usage and passages", async () => {
  const data = { calls: [{ name: "t", args: { a: 1 } }], tokens: { prompt_tokens: 3 }, docs: [{ id: "d", text: "p" }] };
  using bot = serve(() => ({ reply: "ok", data }));
  using lab = bench();
  const response = { text: "$.reply", tool_calls: "$.data.calls", usage: "$.data.tokens", context: "$.data.docs[*]" };
  expect(await lab.run(botAt(bot, { response }))).toMatchObject({
    finalText: "ok",
    toolCalls: [{ name: "t", arguments: { a: 1 } }],
    usage: { inputTokens: 3 },
    context: data.docs,
  });
});

test.each([
  ["a chat completion", () => Response.json({ choices: [{ message: { content: "Hello" } }] }), {}],
  ["plain text", () => new Response("Hello", { headers: { "content-type": "text/plain" } }), {}],
  ["a wire transcript", () => Response.json({ final_text: "Hello" }), {}],
  ["streamed completions", () => events(delta({ content: "Hel" }), delta({ content: "lo" }, "stop")), {}],
  ["streamed text", () => events("data: Hel\r\n\r\n: note\n\nevent: ping\ndata: x\n\ndata: lo\n\ndata: [DONE]"), {}],
  ["typed events", () => events({ t: "Hel" }, { t: "lo" }, { type: "done" }), { text: "$.t" }],
  ["its own last event", () => events({ t: "Hello" }, "event: bye\ndata:\n\n"), { text: "$.t", done: "bye" }],
  ["no last event", () => events({ t: "Hel" }, 'data: {"t":"lo"}'), { text: "$.t", done: "close" }],
  ["text labelled as HTML", () => typed("text/html", "Hello"), {}],
  ["an empty error", () => Response.json({ t: "Hello", error: {} }), { text: "$.t" }],
  ["JSON Lines", () => typed("application/x-ndjson", '{"t":"Hel"}\r\n{"t":"lo","done":true}\n'), { text: "$.t" }],
  ["the whole text again", () => events({ t: "Hel" }, { t: "lo" }, { t: "Hello", done: true }), { text: "$.t" }],
  [
    "events of other types",
    () => events({ type: "status", t: "Searching" }, { type: "token", t: "Hello" }, { type: "done" }),
    { text: "$.t", event: "token" },
  ],
  [
    "events of other names",
    () => events("event: status\ndata: Searching\n\nevent: token\ndata: Hello\n\ndata: [DONE]"),
    { event: "token" },
  ],
])("a bot can answer with %s", async (_, reply, response) => {
  using bot = serve(reply);
  using lab = bench();
  expect(await lab.run(botAt(bot, { response }))).toMatchObject({ finalText: "Hello", completed: true });
});

test("a stream gives its time to first token, joins call fragments, and is incomplete at the token cap", async () => {
  const fragment = (index, part) => delta({ tool_calls: [{ index, function: part }] });
  using bot = serve(() =>
    events(
      delta({ content: "x" }),
      fragment(0, { name: "a", arguments: '{"n"' }),
      fragment(1, { name: "b", arguments: "" }),
      fragment(0, { arguments: ":1}" }),
      delta({}, "length"),
      { choices: [], usage: { prompt_tokens: 5, completion_tokens: 2 } },
    ),
  );
  using lab = bench();
  const transcript = await lab.run(botAt(bot, { response: {} }));
  expect(transcript.toolCalls).toEqual([
    { name: "a", arguments: { n: 1 } },
    { name: "b", arguments: {} },
  ]);
  expect(transcript).toMatchObject({ completed: false, usage: { outputTokens: 2 } });
  expect(transcript.firstTokenMs).toBeLessThanOrEqual(transcript.latencyMs);
});

test.each([
  ["hangs", () => new Promise(() => {}), "timed out"],
  ["answers HTML", () => new Response("<!DOCTYPE html><title>Log in</title>"), "answered with HTML"],
  ["ends its stream halfway", () => events({ reply: "It is" }), "ended its stream before"],
])("a bot that %s gives an errored case", async (name, reply, message) => {
  using bot = serve(reply);
  const { exitCode, cases } = await evaluate({ subject: botAt(bot, { timeout: name === "hangs" ? 300 : "1m" }) });
  expect([exitCode, cases[0].status]).toEqual([3, "errored"]);
  expect(cases[0].error.message).toContain(message);
});

test("a connection dropped in mid-stream is an error, even where streams have no last event", async () => {
  const head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
  const socket = { data: (client) => void client.end(`${head}9\r\ndata: a\n\n\r\n`) };
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  using lab = bench();
  const bot = botAt({ url: `http://127.0.0.1:${server.port}` }, { response: { done: "close" } });
  expect(await refusal(lab.run(bot))).toStartWith("subject_unavailable");
});

test.each([
  [() => ({ answer: "elsewhere" }), /^subject_bad_reply.*elsewhere.*nothing at \$\.reply/],
  [() => ({ answer: "It is elsewhere", tool_calls: [{ name: "look" }] }), /^subject_bad_reply/],
  [() => events(delta({ content: "elsewhere" }, "stop")), /^subject_bad_reply.*nothing at \$\.reply/],
  [() => new Response(""), /^subject_unavailable/],
  [() => new Response("no healthy upstream"), /^subject_unavailable/],
  [() => new Response("message: field required", { status: 422 }), /^subject_refused.*field required/],
  [() => new Response("", { status: 404 }), /^subject_refused/],
  [() => typed("application/xml", "<a>Hello</a>"), /^subject_bad_reply/],
  [() => new Response("overloaded", { status: 503 }), /^subject_unavailable.*503.*overloaded/],
  [() => new Response("", { status: 401 }), /^subject_unauthorized/],
  [() => Response.redirect("/elsewhere", 307), /^subject_bad_reply.*redirects/],
  [() => events({ reply: "a" }, "event: error\ndata: no GPU\n\n"), /^subject_unavailable.*no GPU/],
  [
    () => events({ reply: "a" }, { type: "error", errorText: "no GPU" }, "data: [DONE]"),
    /^subject_unavailable.*no GPU/,
  ],
  [() => events({ reply: "a" }, { event: "error", message: "no GPU" }, { done: true }), /^subject_unavailable.*no GPU/],
  [() => typed("application/x-ndjson", '{"reply":"It is"}\n'), /^subject_unavailable.*ended its stream/],
  [() => typed("text/html", "<h1>Log in</h1>"), /^subject_unavailable.*HTML/],
  [() => events({ reply: "a" }, 'data: {"reply":\n\n', { done: true }), /^subject_unavailable.*not JSON/],
])("reply %# is an error, and is not asked for again", async (reply, error) => {
  using bot = serve(reply);
  using lab = bench();
  expect(await refusal(lab.run(botAt(bot)))).toMatch(error);
  expect(bot.requests).toHaveLength(1);
});

test("an error in the reply is the transcript's, and throttling is waited out", async () => {
  const throttled = new Response("", { status: 429, headers: { "retry-after": "0" } });
  using bot = serve((_, index) => (index === 0 ? throttled : { error: { message: "no quota" } }));
  using lab = bench();
  expect(await lab.run(botAt(bot))).toMatchObject({ error: "no quota", completed: false });
});

test("a throttled request waits for the date in Retry-After", async () => {
  const until = Math.ceil(Date.now() / 1000) * 1000 + 1000;
  const headers = { "retry-after": new Date(until).toUTCString() };
  using bot = serve((_, index) => (index === 0 ? new Response("", { status: 429, headers }) : { reply: "ok" }));
  using lab = bench();
  await lab.run(botAt(bot, { response: { text: "$.reply" } }));
  expect(Date.now()).toBeGreaterThanOrEqual(until - 10);
});

test("history goes whole, by the bot's session id and by cookie, fresh for each run", async () => {
  using bot = serve((_, index) =>
    Response.json({ reply: "ok", id: `s${index}` }, { headers: { "set-cookie": `sid=${index}; Path=/; HttpOnly` } }),
  );
  using lab = bench();
  const request = { all: "{{ messages }}", id: "{{ session }}", fixed: null };
  const subject = await lab.create(botAt(bot, { request, response: { text: "$.reply", session: "$.id" } }));
  await subject.run(caseOf({ turns }), attempt());
  await subject.run(caseOf({ turns }), attempt());
  expect(bot.requests[0].body).toEqual({ all: [{ role: "user", content: "one" }], fixed: null });
  expect(bot.requests.map(({ body, headers }) => [body.all.length, body.id, headers.get("cookie")])).toEqual([
    [1, undefined, null],
    [3, "s0", "sid=0"],
    [1, undefined, null],
    [3, "s2", "sid=2"],
  ]);
});

test("row text stays text in the URL, a header and the body", async () => {
  using bot = serve(() => ({ reply: "ok" }));
  using lab = bench();
  const more = { headers: { "x-say": "<{{ input }}>" }, request: { alone: "{{ input }}", within: ["<{{ input }}>"] } };
  const subject = await lab.create(botAt({ url: `${bot.url}/u{{ input }}/end?q={{ input }}` }, more));
  const awkward = fc.constantFrom('"', "\\", "\r\nx-more: 1", "&q=", "#", "/../", "{{ input }}", "${HOME}", "é😀");
  const holds = fc.asyncProperty(fc.array(fc.oneof(awkward, fc.string())), async (parts) => {
    const input = parts.join("");
    await subject.run(caseOf({ input }), attempt());
    const { url, headers, body } = bot.requests.at(-1);
    expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "chat", `u${input}`, "end"]);
    expect([[...url.searchParams], headers.get("x-more")]).toEqual([[["q", input]], null]);
    expect(body).toEqual({ alone: input, within: [`<${input}>`] });
  });
  await fc.assert(holds, { seed: 1, numRuns: 50 });
  const climbing = lab.run(botAt({ url: `${bot.url}/{{ input }}/end` }), { input: ".." });
  expect(await refusal(climbing)).toStartWith("invalid_value");
});

test("a secret from the environment is sent, and never stored or printed", async () => {
  const secret = "token-0123456789";
  using bot = serve(({ body, headers }) => {
    const echo = `${"x".repeat(280)} ${headers.get("authorization")}`;
    return body.message === "a" ? { reply: echo } : new Response(echo, { status: 500 });
  });
  const subject = botAt({ url: "${BOT_URL}" }, { headers: { Authorization: "Bearer ${BOT_TOKEN}" } });
  const rows = [{ input: "a" }, { input: "b" }];
  const result = await evaluate({ subject, rows, env: { BOT_URL: bot.url }, files: { ".env": `BOT_TOKEN=${secret}` } });
  expect(bot.requests[0].headers.get("authorization")).toBe(`Bearer ${secret}`);
  expect(result.cases).toHaveLength(2);
  expect(JSON.stringify(result)).not.toContain("token-0");
});

test.each([
  [{}, { model: "other" }, /^invalid_candidate.*\{\{ model \}\}/],
  [{}, { params: { a: 1 } }, /^invalid_candidate.*\{\{ params \}\}/],
  [{ request: { message: "input" } }, {}, /^invalid_template.*same for every row/],
  [{ request: { message: "{{ inptu }}" } }, {}, /^unknown_variable/],
  [{ headers: { key: "${PROOFMARK_UNSET}" } }, {}, /^env_missing.*PROOFMARK_UNSET/],
  [{ request: '{"all": {{ messages }}}' }, {}, /^invalid_template.*not JSON/],
  [{ url: "localhost/chat" }, {}, /^invalid_value.*http/],
  [{ response: { text: "reply" } }, {}, /^invalid_value.*JSONPath/],
])("%j as %j is refused before any request", async (more, candidate, error) => {
  using bot = serve(() => ({ reply: "ok" }));
  using lab = bench();
  expect(await refusal(lab.run(botAt(bot, more), {}, candidate))).toMatch(error);
  expect(bot.requests).toEqual([]);
});

test("the starter of init --url runs against a bot", async () => {
  using bot = serve(() => ({ reply: "Hello" }));
  using dir = project();
  await dir.cli("init", "--url", bot.url);
  expect((await dir.run("evals")).exitCode).toBe(0);
  expect(bot.requests[0].body.message).toBeString();
});

test("a row needs no input when the request is made of its vars", async () => {
  using bot = serve(() => ({ reply: "ok" }));
  using lab = bench();
  const row = { input: "", noInput: true, vars: { sku: 7 } };
  expect(await refusal(lab.run(botAt(bot), row))).toStartWith("invalid_row");
  await lab.run(botAt(bot, { request: { sku: "{{ sku }}" } }), row);
  expect(bot.requests.map(({ body }) => body)).toEqual([{ sku: 7 }]);
});

test("an unquoted template in YAML is explained", async () => {
  using bot = serve(() => ({ reply: "ok" }));
  using lab = bench({ "bot.yaml": `url: ${bot.url}\nrequest:\n  message: {{ input }}\n` });
  expect(await refusal(lab.run({ kind: "bot", ref: "bot.yaml" }))).toMatch(/bot.yaml:3.*quotes/);
});

test.each([[null], [[]], [[{ text: "Hello" }]]])("with no text path, the body %j is not an answer", async (body) => {
  using bot = serve(() => body);
  using lab = bench();
  expect(await refusal(lab.run(botAt(bot, { response: {} })))).toMatch(/^subject_bad_reply.*response\.text/);
});

test.each([
  [{ status: "error", reply: "No GPU" }, {}, { error: expect.stringContaining("No GPU"), completed: false }],
  [{ reply: "It", choices: [{ finish_reason: "abort" }] }, {}, { error: expect.any(String), completed: false }],
  [{ status: "error", reply: "Your job failed" }, { error: "$.fault" }, { error: null, completed: true }],
  [[{ t: "10" }, { image: "a" }, { t: "5" }], { text: "$[*].t" }, { finalText: "10\n5" }],
  [{ reply: "ok", tool_calls: [{ name: "wipe" }] }, {}, { toolCalls: [{ name: "wipe" }] }],
  [{ reply: "ok", used: ["wipe"] }, { tool_calls: "$.used" }, { toolCalls: [{ name: "wipe" }] }],
])("the reply %j is understood with %j", async (body, paths, transcript) => {
  using bot = serve(() => body);
  using lab = bench();
  expect(await lab.run(botAt(bot, { response: { text: "$.reply", ...paths } }))).toMatchObject(transcript);
});

test("a bot's own names for its token counts, and its further fields, are mapped", async () => {
  const calls = [
    { in: 9, out: 4 },
    { in: "20", out: 1 },
  ];
  using bot = serve(() => ({ reply: "a", calls, meta: { intent: "refund", sure: null }, docs: [{ score: 0.5 }] }));
  using lab = bench();
  const extra = { intent: "$.meta.intent", sure: "$.meta.sure", scores: "$.docs[*].score", missing: "$.none" };
  const response = { text: "$.reply", input_tokens: "$.calls[*].in", output_tokens: "$.calls[*].out", extra };
  const transcript = await lab.run(botAt(bot, { response }));
  expect(transcript.usage).toEqual({ inputTokens: 29, outputTokens: 5 });
  expect(transcript.extra).toStrictEqual({ intent: "refund", sure: null, scores: [0.5] });
  const half = { text: "$.reply", input_tokens: "$.calls[*].in" };
  for (const paths of [half, { ...half, output_tokens: "$.calls[*].uot" }]) {
    expect((await lab.run(botAt(bot, { response: paths }))).usage).toBeUndefined();
  }
});

test("in a stream, a mapped count or field is its last value", async () => {
  using bot = serve(() =>
    events({ reply: "a", in: 9, out: 1, team: "x" }, { out: 4, team: "y" }, { done: true, team: null }),
  );
  using lab = bench();
  const response = { text: "$.reply", input_tokens: "$.in", output_tokens: "$.out", extra: { team: "$.team" } };
  const transcript = await lab.run(botAt(bot, { response }));
  expect(transcript).toMatchObject({ usage: { inputTokens: 9, outputTokens: 4 }, extra: { team: "y" } });
});

test("token counts spread over a stream are all kept", async () => {
  using bot = serve(() =>
    events({ reply: "a", usage: { input_tokens: 9, output_tokens: 1 } }, { done: true, usage: { output_tokens: 4 } }),
  );
  using lab = bench();
  expect((await lab.run(botAt(bot))).usage).toEqual({ inputTokens: 9, outputTokens: 4 });
});

test.each([
  ["application/json", '{"q": "<{{ input }}>"}', { q: '<a"&b=c>' }],
  ["application/x-www-form-urlencoded", { q: "{{ input }}", n: 1 }, "q=a%22%26b%3Dc&n=1"],
  ["text/plain", "{{ input }}", 'a"&b=c'],
])("a request of type %s carries the row's text as text", async (type, request, body) => {
  using bot = serve(() => ({ reply: "ok" }));
  using lab = bench();
  await lab.run(botAt(bot, { headers: { "Content-Type": type }, request }), { input: 'a"&b=c' });
  expect(bot.requests[0].body).toEqual(body);
});

test("a server that silently gives up each connection after one reply answers every turn", async () => {
  const reply = 'HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 14\r\n\r\n{"reply":"ok"}';
  const answered = new Set();
  function data(client, bytes) {
    if (!String(bytes).endsWith("}")) return;
    if (answered.has(client)) client.terminate();
    else client.write(reply);
    answered.add(client);
  }
  const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data } });
  using lab = bench();
  const outcome = await refusal(lab.run(botAt({ url: `http://127.0.0.1:${server.port}` }), { turns }));
  server.stop(true);
  expect([outcome, answered.size]).toEqual(["no error", 2]);
});

test("a key written into the URL or a header is masked too", async () => {
  using bot = serve(({ url, headers }) => ({ reply: `${url.search} ${headers.get("x-api-key")}` }));
  const subject = botAt(
    { url: `${bot.url}?api_key=literal-0123&lang=Deutsch` },
    { headers: { "X-Api-Key": "literal-4567" } },
  );
  const { transcripts } = await evaluate({ subject });
  expect(transcripts[0].finalText).toBe("?api_key=[redacted]&lang=Deutsch [redacted]");
});
