// What every provider must do, through the command line, against a server that speaks that provider's own API.
import { beforeAll, describe, expect, test } from "bun:test";
import { stringify } from "yaml";
import { definition, project, scoreOf } from "../support/project.ts";
import { anthropic } from "./dialects/anthropic.ts";
import { bedrock } from "./dialects/bedrock.ts";
import { compatible, mistral } from "./dialects/chat.ts";
import { google } from "./dialects/google.ts";
import { azure, responses } from "./dialects/responses.ts";
import { KEY, LONG_ID, PAUSE_MS, providerServer, TOKENS } from "./server.ts";

const FILES = { "map.png": Buffer.from("89504e470d0a1a0a0000", "hex"), "guide.pdf": Buffer.from("%PDF-1.4 guide") };
const PRICES = { input: 2, cached_input: 1, output: 10 };
const LOOKUP = {
  name: "lookup",
  parameters: { type: "object", properties: { country: { type: "string" } } },
  result: "Paris",
};

/** A conversation that another provider's model had, with its kind of id and a tool that said nothing. */
const RECORDED = [
  { role: "user", content: "recorded" },
  {
    role: "assistant",
    content: "",
    tool_calls: [{ id: "functions.lookup:0", type: "function", function: { name: "lookup", arguments: "{}" } }],
  },
  { role: "tool", tool_call_id: "functions.lookup:0", content: "" },
  { role: "assistant", content: "I found nothing." },
  { role: "user", content: "Try again." },
];

/** Each case's input says how the model behaves. */
function script() {
  const seen = new Set();
  return ({ text, results, wantsJson }) => {
    if (wantsJson) return { text: JSON.stringify({ reasoning: "Right.", score: 9 }) };
    const isFirst = !seen.has(text) && seen.add(text);
    if (text === "tools")
      return results.length > 0 ? { text: `It is ${results}.` } : { call: { name: "lookup", args: { country: "FR" } } };
    if (text === "long id")
      return results.length > 0 ? { text: "Paris" } : { call: { name: "lookup", args: { id: JSON.rawJSON(LONG_ID) } } };
    if (text === "throttled" || text === "overloaded") return isFirst ? { error: text } : { text: "Paris" };
    if (text === "quota_spent") return { error: text };
    if (text === "echo") return { text: `Paris ${KEY}` };
    return { text: "Paris", end: text.replace(/^ends /, "") };
  };
}

async function runOn(dialect, inputs, { subject = {}, env = {}, files = {}, ...spec } = {}) {
  using server = providerServer(dialect, script());
  const rows = inputs.map((input) => ({ id: input, input, expected: "Paris", ...spec.rows?.[input] }));
  const { model } = dialect;
  using dir = project({
    ...FILES,
    ...files,
    // The variables are in .env alone, as a user would have them.
    ".env": Object.entries({ ...server.env, ...(env.key && { [server.keyVariable]: env.key }) })
      .map((pair) => pair.join("="))
      .join("\n"),
    "proofmark.yaml": stringify({
      gateways: server.gateways,
      models: { [model]: { eur_per_million: PRICES } },
      calls: { retries: 1 },
    }),
    "suite.eval.yaml": definition({
      subject: { kind: "model", model, system: "Be brief.", tools: [LOOKUP], params: { max_tokens: 300 }, ...subject },
      judge_model: model,
      dataset: { kind: "fixed", rows },
      evaluators: spec.evaluators ?? [{ kind: "contains" }],
      metrics: spec.metrics,
    }),
  });
  const result = await dir.run();
  const caseOf = (id) => result.cases.find((each) => each.id === id);
  const asked = (text) => server.requests.filter((request) => request.text === text);
  const stored = result.cases.length > 0 ? dir.read(`runs/${result.run.id}/cases.jsonl`) : "";
  return { ...result, stored, url: server.url, requests: server.requests, caseOf, asked };
}

const stoppedBy = ({ exitCode, run }) => [exitCode, run.reasons[0]?.code];

describe.each([anthropic, google, responses, azure, bedrock, mistral, compatible])("$name", (dialect) => {
  const usage = { inputTokens: TOKENS.input, cachedInputTokens: TOKENS.cached, outputTokens: TOKENS.output };

  describe.each([
    ["whole", undefined],
    ["streamed", [{ kind: "first_token_percentile", params: { p: 50 } }]],
  ])("%s", (_, metrics) => {
    let result;
    beforeAll(async () => {
      const inputs = [
        "answer",
        "tools",
        "long id",
        "recorded",
        "judged",
        "media",
        "ends cut",
        "ends blocked",
        "throttled",
        "overloaded",
        "echo",
      ];
      const rows = {
        judged: { evaluators: [{ kind: "rubric", params: { criteria: "Correct." } }] },
        recorded: { input: undefined, messages: RECORDED },
        media: { files: Object.keys(FILES) },
      };
      result = await runOn(dialect, metrics ? [...inputs, "ends broken", "ends overloaded"] : inputs, {
        rows,
        metrics,
      });
    });

    test("answers, with its reasoning apart, and the run names the host", () => {
      expect(result.caseOf("answer")).toMatchObject({
        status: "passed",
        transcript: { finalText: "Paris", reasoning: "Thinking.", completed: true },
      });
      expect(result.asked("answer")).toMatchObject([{ system: "Be brief.", cap: 300 }]);
      expect(Boolean(result.asked("answer")[0].streams)).toBe(Boolean(metrics));
      expect(result.run.provenance.hosts[dialect.model]).toStartWith(result.url);
    });

    test("runs a tool loop, and sends its signed thinking back", () => {
      expect(result.caseOf("tools").transcript).toMatchObject({
        finalText: "It is Paris.",
        toolCalls: [{ name: "lookup", arguments: { country: "FR" }, result: "Paris" }],
        steps: 2,
      });
    });

    test("a 64-bit id in a call keeps its digits, in the results and on its way back", () => {
      expect(result.stored).toContain(`"arguments":{"id":${LONG_ID}}`);
      expect(result.asked("long id")[1].raw).toMatch(new RegExp(`id\\\\?":${LONG_ID}`));
    });

    test("continues a conversation that was recorded elsewhere", () => {
      expect(result.caseOf("recorded").status).toBe("passed");
    });

    test("judges, and pays once", () => {
      expect(scoreOf(result.caseOf("judged"), "rubric")).toMatchObject({ passed: true, value: 0.9 });
      expect(result.run.candidates[0].spend.judge.calls).toBe(1);
    });

    test("is given an image and a PDF", () => {
      const [png, pdf] = Object.values(FILES).map((bytes) => bytes.toString("base64"));
      expect(result.asked("media")[0].media).toEqual([`image/png ${png}`, `application/pdf ${pdf}`]);
    });

    test.each(["cut", "blocked"])("a reply that is %s fails, though it holds the right word", (end) => {
      expect(result.caseOf(`ends ${end}`)).toMatchObject({
        status: "failed",
        transcript: { finalText: "Paris", completed: false, stopReason: expect.any(String) },
      });
    });

    test.each(["throttled", "overloaded"])("is asked again when it is %s", (input) => {
      expect([result.caseOf(input).status, result.asked(input).length]).toEqual(["passed", 2]);
    });

    test("counts cached tokens and reasoning once, and prices them", () => {
      const { transcript } = result.caseOf("answer");
      expect(transcript.usage).toMatchObject(usage);
      expect(transcript.costEur).toBeCloseTo((400 * 2 + 600 * 1 + 50 * 10) / 1e6, 9);
    });

    test("its key is masked", () => {
      expect(result.caseOf("echo").transcript.finalText).not.toContain(KEY);
      expect(result.stdout + result.stderr).not.toContain(KEY);
    });

    if (!metrics) return;

    test("times the first text, which is neither the first byte nor the last", () => {
      expect(result.caseOf("answer").transcript.firstTokenMs).toBeGreaterThan(PAUSE_MS - 20);
      // A busy machine may read a stream's text and its end at once, so one reply is enough to show it.
      expect(result.cases.some(({ transcript }) => transcript?.firstTokenMs < transcript?.latencyMs)).toBe(true);
      // The step that only calls a tool comes first.
      expect(result.caseOf("tools").transcript.firstTokenMs).toBeGreaterThan(3 * PAUSE_MS - 40);
      expect(scoreOf(result.run.candidates[0], "first_token_percentile").value).toBeGreaterThan(PAUSE_MS - 20);
    });

    test.each(["broken", "overloaded"])("a stream that ends %s is asked for again, and is then an error", (end) => {
      expect(result.caseOf(`ends ${end}`)).toMatchObject({ status: "errored", error: { code: "gateway_error" } });
      expect(result.asked(`ends ${end}`)).toHaveLength(2);
    });
  });

  test.concurrent("a bad key, an unknown model and a spent quota each stop the run, with no retry", async () => {
    const missing = dialect.model.replace(/[^/]+$/, "missing");
    const results = [
      await runOn(dialect, ["answer"], { env: { key: "sk-wrong-0123456789" } }),
      await runOn(dialect, ["answer"], { subject: { model: missing } }),
      await runOn(dialect, ["quota_spent"]),
    ];
    expect(results.map(stoppedBy)).toEqual([
      [2, "bad_key"],
      [2, "unknown_model"],
      [2, "quota_spent"],
    ]);
    expect(results.map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
  });

  test.concurrent("a field of the provider's own reaches it, and one that it does not know stops the run", async () => {
    const [params, path] = dialect.ownField;
    const sent = await runOn(dialect, ["answer"], { subject: { params } });
    expect(sent.exitCode).toBe(0);
    expect(sent.requests[0].body).toHaveProperty(path, "tester");
    expect(stoppedBy(await runOn(dialect, ["answer"], { subject: { params: { temprature: 1 } } }))).toEqual([
      2,
      "parameter_refused",
    ]);
  });

  test.concurrent(dialect.embedder ? "embeds" : "says that it has no embeddings", async () => {
    const model = dialect.embedder ?? dialect.model;
    const evaluators = [{ kind: "semantic_similarity", params: { model, min: 0.9 } }];
    const result = await runOn(dialect, ["near", "far"], { evaluators, rows: { far: { expected: "Rome" } } });
    if (!dialect.embedder) return expect(stoppedBy(result)).toEqual([2, "unknown_model"]);
    expect(["near", "far"].map((id) => scoreOf(result.caseOf(id), "semantic_similarity").value)).toEqual([1, 0]);
  });
});
