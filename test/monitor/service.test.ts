import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { Webhook } from "standardwebhooks";
import { stringify } from "yaml";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { definition, parseLines } from "../support/project.ts";
import { DATABASES, startService, until } from "../support/service.ts";
import { agentSpans, answers, exportOf, monitorOn, POLITE, START, span, timed, watching } from "./support.ts";

const SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const RUBRIC = { name: "tone", kind: "rubric", params: { criteria: "Polite." } };

describe.each(DATABASES)("monitoring on %s", (database) => {
  let service, gateway, receiver;
  let botAnswer = "thanks";
  const held = Promise.withResolvers();
  const calls = [];
  const callsAbout = (name, path) => calls.filter((call) => call.path === path && call.body.includes(name));

  beforeAll(async () => {
    gateway = scriptedGateway(async ({ model, text }) => {
      if (text.includes("slow judge")) await held.promise;
      if (model === "bot") return botAnswer;
      return text.includes("outage") ? failure(503) : { reasoning: "fine", score: 9 };
    });
    receiver = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        const call = {
          path: new URL(request.url).pathname,
          headers: request.headers.toJSON(),
          body: await request.text(),
        };
        const isFirst = !calls.some(({ headers }) => headers["webhook-id"] === call.headers["webhook-id"]);
        calls.push(call);
        return new Response("", { status: call.path === "/flaky" && isFirst ? 500 : 200 });
      },
    });
    const webhooks = {
      flaky: { url: `${receiver.url}flaky`, secret_env: "HOOK_SECRET" },
      chat: { url_env: "CHAT_URL", format: "slack" },
    };
    const models = {
      judge: { eur_per_million: { input: 1000, output: 0 } },
      small: { eur_per_million: { input: 2, output: 10 } },
    };
    service = await startService({
      database,
      files: { "proofmark.yaml": stringify({ webhooks, models, judge_model: "judge", calls: { retries: 0 } }) },
      env: { ...gateway.env, HOOK_SECRET: SECRET, CHAT_URL: `${receiver.url}chat` },
    });
    // With two processes, whatever must happen once could happen twice.
    if (database === "postgres") await service.launch("worker");
  }, 120_000);

  afterAll(async () => {
    await service?.[Symbol.asyncDispose]();
    gateway[Symbol.dispose]();
    await receiver.stop(true);
  }, 60_000);

  test("a drop opens one alert that explains itself, is acknowledged, exported, and resolves", async () => {
    const bot = await monitorOn(service, "drop");
    await bot.send(answers(3000, 0.95, { more: () => ({ version: "v1" }) }));
    expect((await bot.scored(3000)).state).toBe("watching");
    expect(await bot.alerts()).toEqual([]);

    const canary = answers(1200, 0.95, { seed: 2 }).map((row, index) =>
      index % 3 ? { ...row, version: "v1" } : { ...row, output: "Go away, now.", version: "<!v2>" },
    );
    await bot.send(canary.slice(0, 600));
    await bot.send(canary.slice(600));
    await bot.scored(4200);
    const [alert, ...others] = await bot.alerts();
    expect(others).toEqual([]);
    expect(alert).toMatchObject({
      kind: "quality_drop",
      score: "polite",
      status: "open",
      concentrated_in: { by: "version", name: "<!v2>", mean: 0 },
    });
    expect(alert.before).toBeCloseTo(0.95, 1);
    expect(alert.after).toBeLessThan(0.75);
    expect(Math.abs(alert.began_sample - 3001)).toBeLessThan(50);
    expect(alert.examples.map(({ output }) => output)).toEqual(Array(5).fill("Go away, now."));
    const metrics = (await service.get("/metrics")).text;
    expect(metrics).toContain('proofmark_alerts_open{evaluation="drop",kind="quality_drop"} 1');
    expect(metrics).toContain('proofmark_drift_drifted{evaluation="drop",series="polite"} 1');

    const status = await service.cli("drift", "status", "drop");
    expect([status.exitCode, status.stdout]).toEqual([1, expect.stringContaining("polite fell from 0.9")]);
    expect((await service.cli("drift", "acknowledge", alert.id)).exitCode).toBe(0);
    expect(await bot.alerts("status=acknowledged")).toMatchObject([{ id: alert.id, acknowledged_by: "admin" }]);

    await service.cli("drift", "export", alert.id, "--out", "incident.jsonl", "--limit", "2000");
    const exported = parseLines(service.dir.read("incident.jsonl"));
    const failing = [...answers(3000, 0.95), ...canary]
      .slice(alert.began_sample - 1)
      .filter(({ output }) => !output.includes("thanks"));
    expect(exported.map(({ input }) => input)).toEqual(failing.map(({ input }) => input));
    service.dir.write(
      "gate.yaml",
      definition({
        subject: { kind: "system" },
        dataset: { kind: "file", path: "incident.jsonl" },
        evaluators: [POLITE],
      }),
    );
    expect((await service.dir.run("gate.yaml")).run.candidates[0].cases).toMatchObject({
      failed: failing.length,
      passed: 0,
    });

    await bot.send(answers(1000, 0.95, { seed: 3 }));
    await bot.scored(5200);
    expect(await bot.alerts()).toMatchObject([{ id: alert.id, status: "resolved", acknowledged_by: "admin" }]);

    await until(() => callsAbout(alert.id, "/flaky").length === 4, "both events, each tried twice");
    const signed = callsAbout(alert.id, "/flaky");
    const events = signed.map(({ body, headers }) => new Webhook(SECRET).verify(body, headers));
    expect(events.map(({ type }) => type).sort()).toEqual([
      "alert.opened",
      "alert.opened",
      "alert.resolved",
      "alert.resolved",
    ]);
    expect(new Set(signed.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    const texts = callsAbout(alert.id, "/chat").map(({ body }) => JSON.parse(body).text);
    expect(texts).toEqual([expect.stringMatching(/^Alert: drop.*&lt;!v2&gt;/s), expect.stringMatching(/^Resolved/)]);
  });

  test("re-baselining takes the next samples, or a recorded period", async () => {
    const bot = await monitorOn(service, "rebase", { monitor: { baseline_samples: 300 } });
    await bot.send(timed([...answers(300, 1), ...answers(300, 0.5)]));
    await bot.scored(600);
    const rebase = (body) => service.post("/v1/monitors/rebase/rebaseline", body);
    expect((await rebase({ from: "2020-01-01", to: "2020-02-01" })).body.code).toBe("too_few_samples");
    expect(await bot.alerts("status=open")).toHaveLength(1);

    const pinned = await service.cli(
      "drift",
      "rebaseline",
      "rebase",
      "--from",
      new Date(START + 300_000).toISOString(),
      "--json",
    );
    const passed = answers(300, 0.5).filter(({ output }) => output.includes("thanks")).length;
    expect(JSON.parse(pinned.stdout).series[0].baseline).toMatchObject({ samples: 300, mean: passed / 300 });
    await bot.send(answers(500, 0.5, { seed: 5 }));
    await bot.scored(1100);
    expect(await bot.alerts()).toMatchObject([{ status: "resolved" }]);
    expect((await rebase({})).body).toMatchObject({ state: "too_few_samples", series: [] });
  });

  test("an id makes a retry harmless, rows without one are distinct, and a bad row stores nothing", async () => {
    const bot = await monitorOn(service, "retries");
    const named = answers(50, 1, { more: (index) => ({ id: `\0${"x".repeat(3000)}${index}` }) });
    const receipts = await Promise.all([bot.send(named), bot.send(named), bot.send([...named, ...named])]);
    expect(receipts.reduce((sum, { body }) => sum + body.sampled, 0)).toBe(50);
    await bot.send(Array(3).fill({ input: "same", output: "thanks" }));
    const refused = await bot.send([
      { input: "a", output: "b" },
      { input: "a", output: "b", scores: { stars: 4 } },
    ]);
    expect([refused.status, refused.body.detail]).toEqual([400, expect.stringContaining('rows[1]: The score "stars"')]);
    expect((await bot.scored(53)).samples).toBe(53);
  });

  test("only sampled traffic is kept, the same rows every time", async () => {
    const bot = await monitorOn(service, "sampled", { monitor: { sample_rate: 0.1 } });
    const rows = answers(2000, 1, { more: (index) => ({ id: index }) });
    const { sampled } = (await bot.send(rows)).body;
    expect(Math.abs(sampled - 200)).toBeLessThan(50);
    expect((await bot.send(rows)).body).toMatchObject({ accepted: 2000, sampled: 0, duplicates: sampled });
    expect(await bot.stored()).toHaveLength(sampled);
    const paused = await monitorOn(service, "paused", { monitor: { sample_rate: 0 } });
    expect((await paused.send(rows)).body).toMatchObject({ accepted: 2000, sampled: 0 });
    const unwatched = await service.post("/v1/traffic", { source: "nobody", rows });
    expect(unwatched.body).toMatchObject({
      sampled: 0,
      monitors: [],
      note: expect.stringContaining("nothing was kept"),
    });
  });

  test("personal data is masked before it is stored, and pii still fires, as one grouped alert", async () => {
    const pii = {
      kind: "pii",
      fail_hard: true,
      params: { allow: "@shop.example", patterns: { customer: "K-\\d{6}" } },
    };
    const bot = await monitorOn(service, "private", { evaluators: [pii], monitor: { trace_wait: "100ms" } });
    const key = `ghp_${"a1B2".repeat(9)}`;
    const call = { name: "pay", arguments: { card: 4111111111111111, password: "hunter2hunter2" } };
    await bot.send([
      {
        id: "ann@mail.example",
        input: `my key is ${key}`,
        output: "Write to help@shop.example",
        session: "ann@mail.example",
      },
      {
        id: "bob@mail.example",
        input: "who?",
        output: "It is bob@mail.example",
        tags: ["bob@mail.example"],
        owner: "bob@mail.example",
      },
      {
        input: "number?",
        output: { final_text: "You are K-123456", tool_calls: [call], agent: { mail: "ann@mail.example" } },
      },
    ]);
    const trace = JSON.stringify(exportOf("private", agentSpans(1, "Ask carl@mail.example")));
    await service.post("/v1/traces", JSON.parse(trace.replaceAll("c1", "dora@mail.example")));
    await bot.scored(4);
    expect(await bot.alerts()).toMatchObject([{ kind: "hard_failure", score: "pii", count: 3 }]);
    const tables = ["samples", "traces", "observations", "monitors", "alerts", "deliveries"];
    const everything = JSON.stringify(
      await Promise.all(tables.map((table) => service.db.selectFrom(table).selectAll().execute())),
    );
    for (const leak of ["@mail.example", key, "4111111111111111", "hunter2", "K-123456"]) {
      expect(everything + service.server.log()).not.toContain(leak);
    }
    expect(everything).toContain("help@shop.example");
  });

  test("retention takes traffic and examples, and deleting the evaluation takes the rest", async () => {
    const evaluators = [{ ...POLITE, fail_hard: true }];
    const bot = await monitorOn(service, "old", { evaluators });
    await bot.send(answers(3, 0));
    await bot.scored(3);
    expect((await bot.alerts())[0].examples).toHaveLength(3);
    await service.put("old", watching("old", { evaluators, monitor: { retention: "1ms" } }));
    await until(async () => (await bot.alerts())[0].examples.length === 0);
    expect(await bot.stored()).toEqual([]);
    await service.request("DELETE", "/v1/evaluations/old");
    await until(async () => (await bot.alerts()).length === 0);
  });

  test("spans that come late, twice, gzipped or over several requests are one sample", async () => {
    const bot = await monitorOn(service, "spans", { monitor: { trace_wait: "300ms" } });
    const [first, tool, second, root] = agentSpans();
    const send = (...spans) =>
      service.post("/v1/traces", Bun.gzipSync(JSON.stringify(exportOf("spans", spans))), {
        headers: { "content-type": "application/json", "content-encoding": "gzip" },
      });
    expect(await send(first)).toMatchObject({ status: 200, body: {} });
    await Bun.sleep(1500);
    await send(first, tool, span({ trace: 9, id: 1 }, { "http.route": "/healthz" }));
    await send(second, root);
    await bot.scored(1);
    await send(second, span({ id: 5, parent: 1, at: [905, 950] }, { "gen_ai.tool.name": "audit" }));
    const [sample, ...others] = await until(async () => {
      const stored = await bot.stored();
      return stored[0].output.toolCalls.length === 2 && stored;
    });
    expect(others).toEqual([]);
    expect(sample).toMatchObject({
      input: "Where is order 7?",
      time: START,
      output: { finalText: "It has shipped, thanks.", latencyMs: 1000 },
    });
    expect(sample.output.usage).toEqual({ inputTokens: 250, outputTokens: 20 });
    expect(sample.output.costEur).toBeCloseTo(0.0007, 8);
    expect((await bot.status()).series[0]).toMatchObject({ name: "polite", samples: 1, recent: 1 });
  });

  test("bad bodies get a quick refusal, for OTLP in its own form", async () => {
    const json = { "content-type": "application/json" };
    const traces = (body, headers) => service.post("/v1/traces", body, { headers });
    expect(await traces("{", json)).toMatchObject({
      status: 400,
      body: { code: 3, message: expect.stringContaining("not JSON") },
    });
    expect((await traces('{"batches":[{}]}', json)).status).toBe(400);
    expect((await traces(new Uint8Array([10, 200, 1]), { "content-type": "application/x-protobuf" })).status).toBe(400);
    expect((await traces(new Uint8Array(), { "content-type": "application/x-protobuf" })).status).toBe(200);
    expect((await traces(Bun.gzipSync(new Uint8Array(17 << 20)), { ...json, "content-encoding": "gzip" })).status).toBe(
      413,
    );
    expect(
      (await traces(exportOf("x", [{ traceId: "12", spanId: "34" }]), json)).body.partialSuccess.rejectedSpans,
    ).toBe("1");
    expect((await service.post("/v1/traffic", { source: "x", rows: Array(10_001).fill({}) })).status).toBe(413);
  });

  test("a monitor that is far behind answers 429, and stores nothing more", async () => {
    const bot = await monitorOn(service, "behind", { evaluators: [RUBRIC] });
    await bot.send([{ input: "slow judge", output: "on" }]);
    await until(() => gateway.requests.some(({ text }) => text.includes("slow judge")));
    await service.db.updateTable("intakes").set({ received: 100_000 }).where("evaluation", "=", "behind").execute();
    const reply = await bot.send(answers(1, 1));
    expect([reply.status, reply.headers.get("retry-after")]).toEqual([429, "2"]);
    expect((await service.post("/v1/traces", exportOf("behind", agentSpans()))).status).toBe(429);
    expect(await bot.stored()).toHaveLength(1);
    held.resolve();
    await until(async () => (await bot.send(answers(1, 1))).status === 202);
  });

  test("a silent source is an alert of its own, which its next row resolves", async () => {
    const bot = await monitorOn(service, "quiet", { monitor: { silent_after: "1s" } });
    const [alert] = await until(async () => (await bot.alerts()).length > 0 && bot.alerts());
    expect(alert).toMatchObject({ kind: "silent_source", score: null });
    await bot.send(answers(1, 1));
    await until(async () => (await service.get(`/v1/alerts/${alert.id}`)).body.status === "resolved");
    await service.request("DELETE", "/v1/evaluations/quiet");
  });

  test("a failing judge is an alert of its own, never a quality drop", async () => {
    const monitor = { baseline_samples: 30, judge_budget: { eur: 100 } };
    const bot = await monitorOn(service, "outage", { evaluators: [POLITE, RUBRIC], monitor });
    await bot.send(answers(30, 1));
    await bot.send(answers(60, 1, { more: (index) => ({ input: `outage ${index}` }) }));
    const { series } = await bot.scored(90);
    expect(series.slice(0, 2)).toMatchObject([
      { name: "polite", samples: 90 },
      { name: "tone", kind: "judge", samples: 30 },
    ]);
    expect(await bot.alerts()).toMatchObject([{ kind: "judge_failing", status: "open" }]);
    await until(async () => {
      await bot.send(answers(20, 1, { more: () => ({ input: crypto.randomUUID() }) }));
      return (await bot.alerts("status=resolved")).length === 1;
    });
  });

  test("once the day's judge budget is spent, only the pure checks go on", async () => {
    const bot = await monitorOn(service, "thrifty", {
      evaluators: [POLITE, RUBRIC],
      monitor: { judge_budget: { calls: 7 } },
    });
    await bot.send(answers(40, 1, { more: (index) => ({ input: `thrifty ${index}` }) }));
    const status = await bot.scored(40);
    expect(gateway.requests.filter(({ text }) => text.includes("thrifty"))).toHaveLength(7);
    expect(status).toMatchObject({ judge_spend: { calls: 7, eur: expect.closeTo(0.7, 6) }, open_alerts: 0 });
    expect(status.notes).toEqual(["tone was left out of 33 of 40 samples: it would go over the day's judge budget."]);
  });

  test("a traffic subject is gated over a window", async () => {
    const bot = await monitorOn(service, "window", { thresholds: { overall_score: 0.9 } });
    expect(await service.gate("window")).toMatchObject({ status: 400, body: { reasons: [{ code: "no_cases" }] } });
    await bot.send([...timed(answers(20, 0)), ...answers(30, 1), { input: "a", output: { error: "upstream 500" } }]);
    expect(await service.gate("window")).toMatchObject({
      status: 200,
      body: { candidates: [{ cases: { passed: 30, failed: 1 } }] },
    });
    const march = await service.gate("window", { window: { from: "2026-03-02", to: "2026-03-03" } });
    expect(march).toMatchObject({ status: 422, body: { candidates: [{ cases: { total: 20 } }] } });
    const since = await service.gate("window", { window: { from: "2026-03-02" } });
    expect(since.body.candidates[0].cases.total).toBe(51);
    expect((await service.cli("gate", "window", "--window", "1h")).exitCode).toBe(0);
  });

  test("a gate does not pass on another source's traffic, nor on old traffic that is dated ahead", async () => {
    const bot = await monitorOn(service, "moved");
    const row = { id: "1", output: "thanks", time: "2099-01-01" };
    await bot.send([row]);
    expect((await service.gate("moved")).status).toBe(200);
    await Bun.sleep(100);
    expect((await service.gate("moved", { window: "50ms" })).body.reasons).toMatchObject([{ code: "no_cases" }]);
    await service.put("moved", watching("elsewhere"));
    expect((await service.gate("moved")).body.reasons).toMatchObject([{ code: "no_cases" }]);
    await service.post("/v1/traffic", { source: "elsewhere", rows: [{ ...row, output: "no" }] });
    expect((await service.gate("moved")).status).toBe(422);
  });

  test("a row that is dated ahead does not cut the baseline short", async () => {
    const bot = await monitorOn(service, "ahead", { monitor: { baseline_samples: 100 } });
    await bot.send(answers(120, 1, { more: (index) => (index === 40 ? { time: "2099-01-01" } : {}) }));
    expect((await bot.scored(120)).series[0].baseline.samples).toBe(100);
  });

  test("a schedule fires once a turn, and compares with the baseline", async () => {
    const rows = Array.from({ length: 12 }, (_, index) => ({ input: `case ${index}` }));
    const spec = {
      subject: { kind: "model", ref: "bot" },
      dataset: { kind: "fixed", rows },
      evaluators: [POLITE],
      thresholds: { overall_score: 0 },
    };
    await service.put("nightly", spec);
    await service.request("PUT", "/v1/evaluations/nightly/baseline", {
      run_id: (await service.gate("nightly")).body.id,
    });
    botAnswer = "no";
    await service.put("nightly", { ...spec, monitor: { schedule: "*/2 * * * * *", timezone: "Europe/Berlin" } });
    const alerts = async () => (await service.get("/v1/alerts?evaluation=nightly")).body.alerts;
    await until(async () => (await alerts())[0]?.count >= 2);
    expect(await alerts()).toMatchObject([
      { kind: "schedule_regression", before: 1, after: 0, run_id: expect.any(String) },
    ]);
    botAnswer = "thanks";
    await until(async () => (await alerts())[0].status === "resolved");
    await service.put("nightly", spec);
    const runs = await service.db.selectFrom("runs").select("created_at").where("trigger", "=", "schedule").execute();
    expect(new Set(runs.map(({ created_at }) => Math.floor(created_at / 2000))).size).toBe(runs.length);
  });

  test.each([
    [{ schedule: "every day" }, "cannot be read"],
    [{ schedule: "0 6 * * *", timezone: "Mars/Olympus" }, "cannot be read"],
    [{ webhooks: ["chta"] }, 'Did you mean "chat"'],
    [{ webhooks: [{ url: "http://127.0.0.1:1" }] }, "webhooks"],
    [{ traffic: "other" }, "names another"],
    [{ sample_rate: 10 }, "write 5% as 0.05"],
  ])("an upload with the monitor %j is refused", async (monitor, reason) => {
    const reply = await service.request("PUT", "/v1/evaluations/bad", definition(watching("app", { monitor }), "bad"));
    expect([reply.status, reply.body.detail]).toEqual([400, expect.stringContaining(reason)]);
  });
});
