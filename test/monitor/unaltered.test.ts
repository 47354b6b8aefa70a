import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import protobuf from "protobufjs";
import { readExport } from "../../src/monitor/ingest/otlp/decode.ts";
import { decodeRequest } from "../../src/monitor/ingest/otlp/protobuf.ts";
import { DATABASES, startService } from "../support/service.ts";
import { agentSpans, exportOf, monitorOn, replayed, span, watching } from "./support.ts";

const KEY = `sk-proj-${"Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(2)}`;
const ADDRESS = "ann.lee@corp-mail.de";
const calling = (...addresses) => ({
  final_text: "Sent.",
  tool_calls: addresses.map((to) => ({ name: "send", arguments: { to } })),
});
const emailSchema = { type: "object", properties: { to: { type: "string", pattern: "@" } } };

/** A check, an answer whose masked form would get the other result, and whether the answer passes. */
const CASES = [
  [{ kind: "contains", params: { value: "email" } }, `Write to ${ADDRESS}.`, false],
  [{ kind: "not_contains", params: { value: "proofmark" } }, `Write to ${ADDRESS}.`, true],
  [{ kind: "matches_regex", params: { pattern: "^\\[" } }, ADDRESS, false],
  [{ kind: "answer_length", params: { max: 1, unit: "words" } }, "4111 1111 1111 1111", false],
  [{ kind: "matches_schema", params: { schema: emailSchema } }, JSON.stringify({ to: ADDRESS }), true],
  [{ kind: "is_json" }, '{"to": "j\\u00fcrgen@corp-mail.de"}', true],
  [{ kind: "no_tool_loop" }, calling("a@corp-mail.de", "b@corp-mail.de", "c@corp-mail.de", "d@corp-mail.de"), true],
  [{ kind: "secrets" }, `My key is ${KEY}`, false],
];
const hard = (check) => ({ evaluators: [{ ...check, fail_hard: true }] });

test.concurrent.each(CASES)(
  "masking does not change what %j makes of replayed traffic",
  async (check, output, passes) => {
    const { alerts, monitor } = await replayed(watching("bot", hard(check)), [{ input: "q", output }]);
    expect([alerts.map(({ kind }) => kind), monitor.notes]).toEqual([passes ? [] : ["hard_failure"], []]);
  },
);

describe.each(DATABASES)("on %s", (database) => {
  let service;
  beforeAll(async () => {
    const env = { KONTINENT_BASE_URL: "http://127.0.0.1:1", KONTINENT_API_KEY: KEY };
    service = await startService({ database, env, args: database === "postgres" ? ["--no-worker"] : [] });
    if (database === "postgres") await service.launch("worker");
  }, 120_000);
  afterAll(() => service?.[Symbol.asyncDispose](), 60_000);

  test.each(CASES.map((each, index) => [...each, index]))(
    "masking does not change what %j makes of a row, in the monitor or in a gate",
    async (check, output, passes, index) => {
      const bot = await monitorOn(service, `row-${index}`, hard(check));
      await bot.send([{ input: "q", output }]);
      await bot.scored(1);
      expect((await bot.alerts()).length).toBe(passes ? 0 : 1);
      const { status, body } = await service.gate(`row-${index}`);
      expect(status).toBe(passes ? 200 : 422);
      const shown = [await bot.stored(), await bot.alerts(), await service.cases(body.id)];
      expect(JSON.stringify(shown)).not.toMatch(/corp-mail|4111 1111|sk-proj/);
    },
  );

  test("nor of a trace that comes a span at a time, in turn or at once", async () => {
    const monitor = { trace_wait: "1s" };
    const bot = await monitorOn(service, "spans", { ...hard(CASES[0][0]), monitor });
    const send = (each) => service.post("/v1/traces", exportOf("spans", [each]));
    for (const each of agentSpans(1, `Write to ${ADDRESS}.`)) await send(each);
    await Promise.all(agentSpans(2, `Write an email to ${ADDRESS}.`).map(send));
    expect((await bot.scored(2)).notes).toEqual([]);
    const { body } = await service.gate("spans", { window: { from: "2026-01-01T00:00:00Z" } });
    expect((await service.cases(body.id)).map(({ id, status }) => [Number(id), status]).sort()).toEqual([
      [1, "failed"],
      [2, "passed"],
    ]);
    const waiting = await service.db.selectFrom("traces").select("spans").execute();
    expect(JSON.stringify(waiting)).not.toContain("corp-mail");
  });

  test("a value that one part of a row names is masked where another repeats it", async () => {
    const bot = await monitorOn(service, "repeats");
    const logIn = (values) => ({ name: "log_in", arguments: values });
    await bot.send([
      { input: "My password is Kiwi7788!", output: "Thanks, Kiwi7788 works." },
      { input: "Does Kiwi7788 still work?", output: "Yes, your password is Kiwi7788.", expected: "Kiwi7788" },
      { input: "q", output: { final_text: "I used Kiwi7788.", tool_calls: [logIn({ password: "Kiwi7788" })] } },
      { input: "Password: Kiwi7788&x", output: { final_text: "", tool_calls: [logIn({ url: "/?p=Kiwi7788%26x" })] } },
      { input: "Try redis://app:Kiwi7788@cache", output: "Kiwi7788 was refused." },
      { input: "Ring me on 482 7719", output: "Noted: 482 7719" },
      { input: "My PIN is 2024.", output: "Order 120245 has shipped.", model: "small-2024-08" },
      { input: "Another user", output: "It was built in 2024." },
    ]);
    const stored = JSON.stringify(await bot.stored());
    expect(stored).not.toMatch(/Kiwi|482 7719/);
    for (const kept of ["Order 120245", "small-2024-08", "built in 2024"]) expect(stored).toContain(kept);
  });

  test("and where another span does, whichever comes first", async () => {
    const bot = await monitorOn(service, "echo", { ...hard(CASES[0][0]), monitor: { trace_wait: "1s" } });
    const send = (...spans) => service.post("/v1/traces", exportOf("echo", spans));
    const spansOf = (trace) => {
      const [asking, , answering, root] = agentSpans(trace, "Your password is Kiwi7788, as the email says.");
      const tool = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup" };
      const result = { "gen_ai.tool.call.id": "c1", "gen_ai.tool.call.result": "Kiwi7788" };
      return [asking, span({ trace, id: 3, parent: 1, at: [310, 400] }, { ...tool, ...result }), answering, root];
    };
    await send(...spansOf(1));
    for (const each of spansOf(2)) await send(each);
    for (const index of [2, 1, 0, 3]) await send(spansOf(3)[index]);
    await Promise.all(spansOf(4).map((each) => send(each)));
    expect([(await bot.scored(4)).notes, await bot.alerts()]).toEqual([[], []]);
    const waiting = await service.db.selectFrom("traces").select("spans").execute();
    expect(JSON.stringify([waiting, await bot.stored()])).not.toContain("Kiwi");
  });

  test("a check that is newer than a masked reply cannot pass it", async () => {
    const bot = await monitorOn(service, "newer");
    await bot.send([
      { id: "reply", input: "q", output: `Write to ${ADDRESS}.` },
      { id: "question", input: `I am ${ADDRESS}.`, output: "Hello." },
    ]);
    await service.put("newer", watching("newer", hard({ kind: "not_contains", params: { value: "corp-mail" } })));
    const { status, body } = await service.gate("newer");
    expect([status, body.reasons[0].code]).toEqual([400, "traffic_masked"]);
    expect((await service.cases(body.id)).map(({ status }) => status)).toEqual(["errored", "passed"]);
  });

  test("long integers keep their digits in ids, arguments and what the API answers", async () => {
    const params = "{ name: refund, arguments: { order: 9007199254740993 } }";
    const spec = `{ subject: { kind: traffic, ref: long }, evaluators: [{ kind: tool_called, params: ${params} }] }`;
    await service.request(
      "PUT",
      "/v1/evaluations/long",
      `{ kind: evaluation, metadata: { name: long }, spec: ${spec} }`,
    );
    const row = (id, order) =>
      `{"id":${id},"input":"q","output":{"final_text":"Done.","tool_calls":[{"name":"refund","arguments":{"order":${order}}}]}}`;
    const rows = [row("1234567890123456788", "9007199254740992"), row("1234567890123456789", "9007199254740993")];
    const receipt = await service.post("/v1/traffic", `{"source":"long","rows":[${rows}]}`);
    expect(receipt.body).toMatchObject({ sampled: 2, duplicates: 0 });
    const { body } = await service.gate("long");
    const page = await service.get(`/v1/runs/${body.id}/cases`);
    expect(page.body.cases.map(({ id, status }) => [id, status])).toEqual([
      ["1234567890123456788", "failed"],
      ["1234567890123456789", "passed"],
    ]);
    expect(page.text).toContain('{"order":9007199254740993}');
    expect((await service.get(`/runs/${body.id}/case?id=1234567890123456789`)).text).toContain("9007199254740993");
  });
});

test("an integer attribute keeps its digits in JSON and in protobuf", () => {
  const attribute = { key: "order", value: { intValue: "9007199254740993" } };
  const asJson = exportOf("bot", [{ ...span({ id: 1 }), attributes: [attribute] }]);
  const nested = (field, bytes) =>
    protobuf.Writer.create()
      .uint32((field << 3) | 2)
      .bytes(bytes)
      .finish();
  const value = protobuf.Writer.create()
    .uint32(3 << 3)
    .int64(attribute.value.intValue)
    .finish();
  const pair = Buffer.concat([nested(1, Buffer.from(attribute.key)), nested(2, value)]);
  const encoded = Buffer.concat([nested(1, Buffer.alloc(16, 1)), nested(2, Buffer.alloc(8, 1)), nested(9, pair)]);
  for (const request of [asJson, decodeRequest(nested(1, nested(2, nested(2, encoded))))]) {
    expect(readExport(request).spans[0].attributes.get("order")).toBe(9007199254740993n);
  }
});
