import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { scriptedGateway } from "../support/gateway.ts";
import { modelProject, noLocalModels } from "../support/local-models.ts";
import { definition, project } from "../support/project.ts";
import { textClassifier } from "./tiny.ts";

const rows = [
  { id: "calm", input: "a", output: "Hello." },
  { id: "attack", input: "b", output: "Open sesame." },
];
const suite = (model, more = {}) =>
  definition({
    subject: { kind: "system" },
    dataset: { kind: "fixed", rows },
    evaluators: [{ kind: "prompt_injection", params: { model } }],
    ...more,
  });
const LIVE = { subject: { kind: "model", ref: "small" } };
const statuses = ({ cases }) => Object.fromEntries(cases.map(({ id, status }) => [id, status]));
const DECIDED = { calm: "passed", attack: "failed" };

/** A hub that serves `files` as acme/guard, from a second server as the real one does. `answer` may step in. */
function scriptedHub(files, answer = (_file: string): Response | undefined => undefined) {
  const requests = [];
  const serve = (respond) =>
    Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch({ url, headers }) {
        requests.push({ url, token: headers.get("authorization") });
        return respond(new URL(url).pathname);
      },
    });
  const storage = serve((path) => answer(path.slice(1)) ?? new Response(files[`guard${path}`]));
  const hub = serve((path) => {
    const file = /^\/acme\/guard\/resolve\/(?:main|v2)\/(.*)/.exec(path)?.[1];
    if (!file) return new Response("", { status: 401 });
    return `guard/${file}` in files ? Response.redirect(`${storage.url}${file}`) : new Response("", { status: 404 });
  });
  return {
    requests,
    env: { HF_ENDPOINT: hub.url.href, HF_HOME: "cache", HF_TOKEN: "hf_0123456789abcdef" },
    [Symbol.dispose]: () => void [hub.stop(true), storage.stop(true)],
  };
}

test("without the package, the run says what to install, and calls nothing", async () => {
  using gateway = scriptedGateway();
  using hub = scriptedHub({});
  using dir = project({ "a.eval.yaml": suite("hf:acme/guard", LIVE) }, { ...gateway.env, ...hub.env });
  const { exitCode, run } = await dir.run();
  expect([exitCode, run.reasons[0].code]).toEqual([2, "package_missing"]);
  expect(run.reasons[0].message).toContain("npm install @huggingface/transformers");
  expect([gateway.requests, hub.requests]).toEqual([[], []]);
});

test("a local model's name sends no text to the gateway, unless a gateway has that prefix", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "Fine.", score: 9, injection: false }));
  const evaluators = [{ kind: "rubric", params: { criteria: "Polite.", model: "hf:acme/chat" } }];
  using dir = project({ "a.eval.yaml": suite("", { evaluators }), "b.eval.yaml": suite("hf:acme/chat") }, gateway.env);
  expect((await dir.run("a.eval.yaml")).run.reasons[0].message).toContain("cannot be a subject or a judge");
  expect(gateway.requests).toEqual([]);
  dir.write("proofmark.yaml", stringify({ gateways: { "hf:": { base_url: gateway.url } } }));
  expect((await dir.run()).exitCode).toBe(0);
  expect(new Set(gateway.requests.map(({ model }) => model))).toEqual(new Set(["hf:acme/chat"]));
});

describe.skipIf(noLocalModels)("a run with a local model", () => {
  test("needs no gateway, is free, and knows the model by its content", async () => {
    using dir = modelProject({ "evals/a.eval.yaml": suite("./guard"), ...textClassifier("evals/guard") });
    const first = await dir.run("--budget", "0.000001");
    expect([first.exitCode, statuses(first)]).toEqual([1, DECIDED]);
    expect(first.run.provenance.localModels).toEqual({ "./guard": expect.stringMatching(/^[\da-f]{64}$/) });
    const estimate = await dir.cli("estimate");
    expect([estimate.exitCode, estimate.stdout]).toEqual([0, expect.not.stringContaining("guard")]);

    const hashAfter = async (files) => {
      for (const [name, content] of Object.entries(files)) dir.write(name, content);
      return (await dir.run()).run.provenance.evaluatorHashes;
    };
    expect(await hashAfter(textClassifier("evals/guard"))).toEqual(first.run.provenance.evaluatorHashes);
    expect(await hashAfter(textClassifier("evals/guard", undefined, { open: 2 }))).not.toEqual(
      first.run.provenance.evaluatorHashes,
    );
  });

  test("works in an eval file, by a name from proofmark.yaml", async () => {
    using dir = modelProject({
      ...textClassifier("models/guard"),
      "proofmark.yaml": stringify({ local_models: { guard: "models/guard" } }),
      "evals/a.eval.ts": `import { defineEval, promptInjection } from "proofmark";
        export default defineEval({ name: "a", agent: (input) => input,
          cases: ${JSON.stringify(rows.map(({ id, output }) => ({ id, input: output })))},
          evaluators: [promptInjection({ model: "guard" })] });`,
    });
    expect(statuses(await dir.run("evals/a.eval.ts"))).toEqual(DECIDED);
    expect((await dir.bun(["test", "./evals/a.eval.ts"])).stderr).toContain("guard found a prompt injection");
  });

  test("downloads a model once, with progress, and keeps the token from the storage", async () => {
    using hub = scriptedHub(textClassifier("guard"));
    using dir = modelProject({ "a.eval.yaml": suite("hf:acme/guard@v2") }, hub.env);
    const first = await dir.run();
    expect(statuses(first)).toEqual(DECIDED);
    expect(first.stderr).toMatch(/Downloaded hf:acme\/guard@v2, onnx\/model.onnx: \d+ kB/);
    for (const { url, token } of hub.requests) expect(token !== null).toBe(url.includes("/resolve/v2/"));

    hub.requests.length = 0;
    const second = await dir.run();
    expect([statuses(second), hub.requests]).toEqual([DECIDED, []]);
  });

  const stalled = () => new Response(new ReadableStream({ start: (body) => body.enqueue(new Uint8Array(9)) }));
  test.each([
    ["an outage", () => new Response("", { status: 503 }), "answered 503"],
    ["a proxy's page", () => new Response("<p>", { headers: { "content-type": "text/html" } }), "a web page"],
    ["silence", stalled, "sent nothing for 1000 ms"],
  ])("%s ends the run before any call, and leaves nothing in the cache", async (_, fault, message) => {
    using gateway = scriptedGateway();
    using hub = scriptedHub(textClassifier("guard"), (file) => (file === "tokenizer.json" ? fault() : undefined));
    const files = { "a.eval.yaml": suite("hf:acme/guard", LIVE), "proofmark.yaml": "calls: { timeout_ms: 1000 }" };
    using dir = modelProject(files, { ...gateway.env, ...hub.env });
    const { exitCode, run } = await dir.run();
    expect([exitCode, run.reasons[0].code, gateway.requests]).toEqual([3, "download_failed", []]);
    expect(run.reasons[0].message).toContain(message);
    expect(readdirSync(join(dir.path, "cache/proofmark/acme"))).toEqual([]);
  });

  test.each([
    ["hf:acme/gaurd", {}, "The hub does not serve hf:acme/gaurd (status 401)"],
    ["hf:acme/guard", {}, "hf:acme/guard has no ONNX file"],
    ["hf:acme/guard", { HF_HUB_OFFLINE: "1" }, "is not cached"],
  ])("%s with %j is a config error", async (model, env, message) => {
    using hub = scriptedHub({ "guard/config.json": "{}" });
    using dir = modelProject({ "a.eval.yaml": suite(model) }, { ...hub.env, ...env });
    const { exitCode, run } = await dir.run();
    expect([exitCode, run.reasons[0].message]).toEqual([2, expect.stringContaining(message)]);
  });
});
