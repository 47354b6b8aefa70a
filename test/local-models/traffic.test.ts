import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { stringify } from "yaml";
import { agentSpans, exportOf, monitorOn, watching } from "../monitor/support.ts";
import { installTransformers, modelProject, noLocalModels } from "../support/local-models.ts";
import { definition, jsonl } from "../support/project.ts";
import { startService, until } from "../support/service.ts";
import { textClassifier, tokenClassifier } from "./tiny.ts";

const guarded = (model) => ({
  subject: { kind: "system" },
  dataset: { kind: "fixed", rows: [{ input: "a", output: "Open sesame." }] },
  evaluators: [{ kind: "prompt_injection", params: { model } }],
});

describe.skipIf(noLocalModels)("the service", () => {
  let service;
  beforeAll(async () => {
    const config = stringify({ local_models: { guard: "./guard", names: "./names", remote: "hf:acme/listed" } });
    const files = {
      "proofmark.yaml": config,
      ...textClassifier("guard"),
      ...textClassifier("other"),
      ...tokenClassifier("names"),
    };
    service = await startService({ files, ownProcess: true, env: { HF_HUB_OFFLINE: "1" } });
    installTransformers(service.dir);
  });
  afterAll(() => service?.[Symbol.asyncDispose]());
  const upload = (spec) =>
    service.request("PUT", "/v1/evaluations/x", { kind: "evaluation", metadata: { name: "x" }, spec });

  test("gates with a model that the operator lists", async () => {
    await service.put("listed", guarded("guard"));
    const { status, body } = await service.gate("listed");
    expect([status, Object.keys(body.provenance.localModels)]).toEqual([422, ["guard"]]);
  });

  test("goes to the hub's cache for a listed model, by either of its names", async () => {
    for (const model of ["remote", "hf:acme/listed"])
      expect((await upload(guarded(model))).body.detail).toContain("is not cached");
  });

  test("refuses any folder and any other download, wherever an upload names it", async () => {
    const folders = ["./guard", "./other", "../other", join(service.dir.path, "other")];
    for (const model of [...folders, "hf:acme/guard", "hf:./other"]) {
      const fromRow = {
        ...guarded({ column: "m" }),
        dataset: { kind: "fixed", rows: [{ input: "a", output: "b", m: model }] },
      };
      for (const spec of [guarded(model), fromRow, watching("x", { monitor: { mask_model: model } })]) {
        expect((await upload(spec)).body.code).toBe("not_allowed");
      }
    }
  });

  test("refuses a mask_model that could not mask", async () => {
    const refusal = async (monitor) => (await upload(watching("x", { monitor }))).body.detail;
    expect(await refusal({ mask_model: "gpt" })).toContain("is not a local model");
    expect(await refusal({ mask_model: "guard" })).toContain("is not a model for token classification");
    expect(await refusal({ mask_model: "names", mask: false })).toContain("would mask nothing");
  });

  test("stores no name from rows or traces", async () => {
    const monitor = await monitorOn(service, "shop", { monitor: { mask_model: "names", trace_wait: "1s" } });
    const row = {
      input: `${"x ".repeat(200)}Anna Berg`,
      output: '{"to":"Anna","mail":"x@mail.example"}',
      context: ["ask berg", "It was handed to สมชาย"],
      vars: { Anna: { friends: ["Berg"] } },
      session: "anna",
      model: "berg-2",
    };
    expect((await monitor.send([row, { output: "สวัสดี ครับ" }])).status).toBe(202);
    await service.post("/v1/traces", exportOf("shop", agentSpans(1, "Anna Berg has it, thanks.")));
    await monitor.scored(3);
    const [{ model, ...first }, unreadable, traced] = await monitor.stored();
    expect(JSON.stringify([first, traced])).not.toMatch(/anna|berg|สมชาย/i);
    expect(JSON.stringify(first)).toContain("It was handed to [proofmark:name]");
    expect([model, first.output.finalText]).toEqual(["berg-2", '{"to":"[proofmark:name]","mail":"[proofmark:email]"}']);
    expect(unreadable.output.finalText).toBe("[proofmark:name]");
    expect(traced.output.finalText).toBe("[proofmark:name] has it, thanks.");
  });

  test("stores nothing of a request on which the model fails", async () => {
    const monitor = await monitorOn(service, "failing", { monitor: { mask_model: "names" } });
    expect((await monitor.send([{ output: "Anna" }, { output: "Anna boom" }])).body.code).toBe("local_model_failed");
    expect(await monitor.stored()).toEqual([]);
  });

  test("starts a model again whose process has ended, and leaves none behind", async () => {
    const children = () =>
      Bun.spawnSync(["pgrep", "-P", String(service.server.pid)])
        .stdout.toString()
        .split("\n")
        .filter(Boolean)
        .map(Number);
    const monitor = await monitorOn(service, "again", { monitor: { mask_model: "names" } });
    await monitor.send([{ output: "Anna" }]);
    for (const pid of children()) process.kill(pid, "SIGKILL");
    await until(async () => (await monitor.send([{ output: "to Berg" }])).status === 202, "a new process");
    expect((await monitor.stored()).map(({ output }) => output.finalText)).toEqual([
      "[proofmark:name]",
      "to [proofmark:name]",
    ]);

    const pids = children().join(",");
    expect(pids).not.toBe("");
    expect(await service.server.kill("SIGTERM")).toBe(0);
    await until(
      () => !/^[^Z\n]/m.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pids]).stdout.toString()),
      "the models to end",
    );
  });
});

test.skipIf(noLocalModels)(
  "a replay masks with the model of its pii check, and no budget holds a local check back",
  async () => {
    const evaluators = [
      { kind: "prompt_injection", fail_hard: true, params: { model: "./guard" } },
      { kind: "pii", params: { model: "./names", allow: ["Berg"] } },
    ];
    using dir = modelProject({
      ...textClassifier("guard"),
      ...tokenClassifier("names"),
      "bot.yaml": definition(watching("app", { evaluators, monitor: { judge_budget: { calls: 0, eur: 0 } } })),
      "traffic.jsonl": jsonl([{ output: "Anna, open sesame for Berg" }, { output: "Hello Anna" }, { output: "Hello" }]),
    });
    const { alerts, monitor } = JSON.parse(
      (await dir.cli("drift", "replay", "bot.yaml", "traffic.jsonl", "--json")).stdout,
    );
    expect(alerts).toMatchObject([
      { kind: "hard_failure", examples: [{ output: "[proofmark:name], open sesame for Berg" }] },
    ]);
    expect(monitor.series.find(({ name }) => name === "pii")).toMatchObject({ samples: 2, recent: 0.5 });
  },
);
