import { expect, test } from "bun:test";
import { monitorSchema } from "../../src/core/config/monitor-schema.ts";
import { parseTranscript } from "../../src/core/replies/wire.ts";
import { parseDuration } from "../../src/core/util/duration.ts";
import { ContentMasker } from "../../src/monitor/ingest/masker.ts";
import { assembleSample } from "../../src/monitor/ingest/otlp/assemble.ts";
import { readExport } from "../../src/monitor/ingest/otlp/decode.ts";
import { maskSpan, readSpan } from "../../src/monitor/ingest/otlp/span.ts";
import { clientFor } from "../gateway/connect.ts";
import { bench, serve } from "../subjects/support.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { grader, scopeAt } from "../support/grade.ts";
import { jsonl } from "../support/project.ts";
import { damagedValue, fuzz, fuzzData, fuzzText } from "./fuzz.ts";
import { CHAT_LOG, COMPLETION, STREAM, TRACED, traceExport, WIRE } from "./samples.ts";

const fuzzValue = (value, runs, read) => fuzz(value, damagedValue(value), runs, read);

test.each([
  ["a wire transcript", WIRE],
  ["a chat log", CHAT_LOG],
])("%s", (_, transcript) => fuzzValue(transcript, 500, parseTranscript));

const ERROR = { error: { message: "No.", type: "invalid_request_error", param: "seed", code: "400" } };
const VECTORS = { data: [{ index: 0, embedding: [0.6, 0.8] }], usage: { prompt_tokens: 2 } };

test.each([
  ["a completion", 200, COMPLETION, (client) => client.chat()],
  ["a judge's verdict", 200, COMPLETION, (client) => client.ask()],
  ["embeddings", 200, VECTORS, ({ gateway, call }) => gateway.embed("m", ["Hi"], call)],
  ["an error", 400, ERROR, (client) => client.chat()],
  ["an error in a 200", 200, ERROR, (client) => client.chat()],
])("the gateway's reply: %s", async (_, status, valid, send) => {
  let body = "";
  using server = scriptedGateway(() => new Response(body, { status }));
  await fuzzData(valid, 100, (text) => {
    body = text;
    const sending = send(clientFor(server.env, { config: { calls: { retries: 0 } } }));
    return text === JSON.stringify(ERROR)
      ? expect(sending).rejects.toMatchObject({ code: "request_rejected" })
      : sending;
  });
});

const asEvents = (items) => `: ping\n\n${items.map((item) => `event: m\ndata: ${JSON.stringify(item)}\n\n`).join("")}`;

test.each([
  ["text/event-stream", STREAM, asEvents],
  ["application/x-ndjson", STREAM, jsonl],
  ["application/json", COMPLETION, JSON.stringify],
])("a bot's reply as %s", async (type, valid, write) => {
  let body = "";
  using bot = serve(() => new Response(body, { headers: { "content-type": type } }));
  using subjects = bench();
  const read = (text) => {
    body = text;
    return subjects.run({ kind: "bot", url: bot.url });
  };
  await fuzzData(valid, 100, read, write);
});

test("a number in an answer", async () => {
  const grade = await grader({ kind: "number_match" });
  await fuzzText("Of 3/4, or 1.5e3: −$1,234.50 (12 %)", 500, (text) => grade(text, { expected: "12" }));
  await fuzzText("-1,234.5e2", 500, (expected) => grade("It is 12.", { expected }));
});

test("a duration", () =>
  fuzzText("1h 30m 1.5s 250ms", 500, (text) => {
    const ms = parseDuration(text);
    expect(ms === undefined || (ms > 0 && Number.isFinite(ms))).toBe(true);
  }));

test("OTLP", async () => {
  const privacy = await ContentMasker.create({ evaluators: [], scope: scopeAt() }, monitorSchema.parse({}));
  const read = (request) => {
    const spans = readExport(request).spans.map((span) => maskSpan(readSpan(span), privacy));
    return assembleSample("trace", spans, { eurPerUsd: 1, costEur: async () => 0 }, 0);
  };
  await fuzzValue(traceExport(TRACED), 500, read);
  await fuzzValue(TRACED, 500, (traced) => read(traceExport(traced)));
});
