import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { project } from "../support/project.ts";

const PRELUDE = `import * as pm from "proofmark";
import { scriptedGateway } from "proofmark/testing";
const { defineEval, runEval, runCheck, readCaseResults } = pm;
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const show = (value) => console.log(JSON.stringify(value));
const codeOf = (work) => work.then(() => "resolved", (error) => error instanceof pm.ProofmarkError && error.code);
const base = { name: "s", agent: (input) => input, evaluators: [pm.contains("good")], cases: [{ id: "a", input: "good" }] };
const suiteWith = (fields) => defineEval({ ...base, ...fields });
`;

/** Runs a plain script on the runtime under test, and gives the one value that it shows. */
async function shownBy(code, env = {}) {
  using dir = project({ "x.mjs": PRELUDE + code }, env);
  const { stdout, stderr, exitCode } = await dir.script(["x.mjs"]);
  expect([stderr, exitCode]).toEqual(["", 0]);
  return JSON.parse(stdout);
}

test("runEval returns run.json, prints nothing, and its results can be read", async () => {
  using dir = project({
    "x.mjs": `${PRELUDE} const seen = [];
      const suite = suiteWith({ cases: [{ id: "a", input: "good" }, { id: "b", input: "bad" }] });
      const run = await runEval(suite, { onResult: ({ id }) => seen.push(id) });
      show({ suite, run, seen, results: await readCaseResults(run), again: await readCaseResults("runs/" + run.id) });`,
  });
  const { stdout, stderr, exitCode } = await dir.script(["x.mjs"]);
  expect([stderr, exitCode]).toEqual(["", 0]);
  const { suite, run, seen, results, again } = JSON.parse(stdout);
  expect(suite).toEqual({ name: "s", file: "x.mjs" });
  expect(run).toEqual(JSON.parse(dir.read(`runs/${run.id}/run.json`)));
  expect([run.classification, seen.sort()]).toEqual(["regression", ["a", "b"]]);
  expect(results).toMatchObject(dir.cases(run.id).map(({ id, status }) => ({ id, status })));
  expect(again).toEqual(results);
});

// Every copy of zod shares two globals with the others, so that schemas can pass between them.
test("importing changes nothing about the process, and neither does a finished run", async () => {
  using dir = project({
    "x.mjs": `const state = () => JSON.stringify([
        process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
        Reflect.ownKeys(globalThis).map(String).filter((name) => !/undici|^__zod_/.test(name)),
        process.getActiveResourcesInfo().filter((type) => !/Req|Pipe/.test(type)),
        process.env, Error.stackTraceLimit,
      ]);
      const [before, exit, error] = [state(), process.exit, console.error];
      const pm = await import("proofmark");
      await import("proofmark/testing");
      const imported = state();
      await pm.runEval(pm.defineEval({ name: "s", agent: () => "a", cases: [{ input: "q", evaluators: [() => true] }] }));
      console.log(JSON.stringify({ before, imported, ran: state(), same: exit === process.exit && error === console.error }));`,
  });
  const { stdout, stderr } = await dir.script(["x.mjs"]);
  const { before, imported, ran, same } = JSON.parse(stdout);
  expect([imported, ran, same, stderr]).toEqual([before, before, true, ""]);
});

test("several runs at once keep their own gateways and results", async () => {
  const shown = await shownBy(`
    const suite = defineEval({ name: "s", subject: { kind: "model", ref: "m" }, judgeModel: "j",
      cases: [{ input: "q", judge: { criteria: "Right." } }] });
    const gateways = await Promise.all([9, 2, 7].map((score) => scriptedGateway(["An answer.", { score }])));
    const runs = await Promise.all(gateways.map((gateway) => runEval(suite, { gateway })));
    const scores = await Promise.all(runs.map(async (run) => (await readCaseResults(run))[0].score));
    show({ scores, ids: new Set(runs.map(({ id }) => id)).size, models: gateways[0].requests.map(({ model }) => model) });`);
  expect(shown).toEqual({ scores: [0.9, 0.2, 0.7], ids: 3, models: ["m", "j"] });
});

test("a gateway's address and key take the place of the environment's, and the key is masked", async () => {
  using fromEnvironment = scriptedGateway();
  using given = scriptedGateway(({ headers }) => `good ${headers.authorization}`);
  const shown = await shownBy(
    `const suite = suiteWith({ agent: undefined, subject: { kind: "model", ref: "m" } });
    const run = await runEval(suite, { gateway: { baseUrl: "${given.url}", apiKey: "sk-given-0123456789" } });
    show([run.verdict, (await import("node:fs")).readFileSync("runs/" + run.id + "/cases.jsonl", "utf8")]);`,
    fromEnvironment.env,
  );
  expect(shown).toEqual(["pass", expect.stringContaining("good Bearer [redacted]")]);
  expect([fromEnvironment.requests.length, given.requests[0].headers.authorization]).toEqual([
    0,
    "Bearer sk-given-0123456789",
  ]);
});

test("the scripted gateway plays tool calls, errors and embeddings, and each reply only once", async () => {
  const shown = await shownBy(`
    const tools = [{ name: "lookup", result: "shipped" }];
    const suite = defineEval({ name: "s", subject: { kind: "model", ref: "m", tools }, judgeModel: "j",
      cases: [{ input: "q", evaluators: [pm.toolCalled("lookup")], judge: { criteria: "Right." } }] });
    const call = { toolCalls: [{ name: "lookup", arguments: { id: 1 } }] };
    const gateway = await scriptedGateway([call, "Done.", { score: 9 }, call, "Done.", { score: 1 }, { status: 503 }]);
    const runs = [];
    for (let count = 0; count < 4; count++) runs.push(await runEval(suite, { gateway }));
    const embedding = await scriptedGateway({ embeddings: [[1, 0], [0, 1]] });
    const similar = await runCheck(pm.semanticSimilarity({ model: "e", min: 0.9 }), "a", { expected: "b", gateway: embedding });
    show({ ends: runs.map((run) => run.classification), last: runs[3].reasons[0].message, second: gateway.requests[1].text,
      requests: gateway.requests.length, similar: similar.passed });`);
  expect(shown).toEqual({
    ends: ["pass", "regression", "harness_error", expect.stringContaining("_error")],
    last: expect.stringContaining("no reply for request 8"),
    second: expect.stringContaining("shipped"),
    requests: 8,
    similar: false,
  });
});

test("a signal or a timeout stops the run, which can then be resumed", async () => {
  const shown = await shownBy(`
    let stop = new AbortController(), calls = 0;
    const agent = (input) => (calls++, input === "good 2" && stop ? (stop.abort("enough"), new Promise(() => {})) : input);
    const suite = suiteWith({ agent, concurrency: 1, cases: [{ input: "good 1" }, { input: "good 2" }] });
    const stopped = await runEval(suite, { signal: stop.signal });
    stop = undefined;
    const resumed = await runEval(suite, { resume: stopped.id });
    const early = await runEval(suite, { signal: AbortSignal.abort() });
    const slow = await runEval(suiteWith({ agent: () => new Promise(() => {}) }), { timeout: 500 });
    show([...[stopped, resumed, early, slow].map((run) => [run.classification, run.reasons[0]?.code ?? null]), calls]);`);
  expect(shown).toEqual([
    ["harness_error", "interrupted"],
    ["pass", null],
    ["harness_error", "interrupted"],
    ["harness_error", "gate_timeout"],
    3,
  ]);
});

test("the options narrow a run as the flags do, and a wrong argument throws", async () => {
  const shown = await shownBy(`
    const suite = suiteWith({ candidates: ["x", "y"], cases: [{ id: "a", input: "good", tags: ["t"] }, { id: "b", input: "bad" }] });
    const keys = async (options) => (await readCaseResults(await runEval(suite, { out: "elsewhere", ...options })))
      .map(({ candidate, id, trial }) => candidate + id + trial).sort().join();
    show([await keys({}), await keys({ failed: true }), await keys({ candidates: ["y"], tags: ["t"], trials: 2 }), await keys({ cases: ["b"] }),
      await codeOf(runEval(suite, { trails: 2 })), await codeOf(runEval(suite, { timeout: "soon" })), await codeOf(runEval(base)),
      (await runEval(suiteWith({ trails: 2 }))).reasons[0].code]);`);
  expect(shown).toEqual([
    "xa1,xb1,ya1,yb1",
    "xb1,yb1",
    "ya1,ya2",
    "xb1,yb1",
    "unknown_key",
    "invalid_value",
    "invalid_value",
    "unknown_key",
  ]);
});

test("work that an agent leaves running errors its case, and the script's own errors are still its own", async () => {
  const shown = await shownBy(`
    const own = [];
    process.on("unhandledRejection", (error) => own.push(error.message));
    setTimeout(() => Promise.reject(new Error("the script's")), 100);
    const agent = async (input) => { await pause(600); pause(50).then(() => JSON.parse("{")); return input; };
    const [{ error }] = await readCaseResults(await runEval(suiteWith({ agent })));
    show([error.code, own[0]]);`);
  expect(shown).toEqual(["uncaught_error", "the script's"]);
});

test.each([
  ["the agent's exit(0) becomes 3", "await runEval(suiteWith({ agent: () => process.exit(0) }));", 3],
  ["the script's own exit is left alone", "SOON(() => process.exit(7));", 7],
  ["the script's uncaught error ends it", 'SOON(() => { throw new Error("mine"); });', 1],
  ["the script's unhandled rejection ends it", 'SOON(() => Promise.reject(new Error("mine")));', 1],
])("during a run, %s", async (_what, code, exitCode) => {
  const soon = `const SOON = (work) => {
    const { promise, resolve } = Promise.withResolvers();
    promise.then(() => setTimeout(work));
    return runEval(suiteWith({ agent: () => (resolve(), pause(3000).then(() => "good")) }));
  };`;
  using dir = project({ "x.mjs": PRELUDE + soon + code });
  const result = await dir.script(["x.mjs"]);
  expect([result.exitCode, result.stderr.includes("mine")]).toEqual([exitCode, exitCode === 1]);
});

test("an object as input and output reaches the agent and each kind of check, also on a rescore", async () => {
  const shown = await shownBy(`
    const sameTemp = ({ input, output, expected }) => input.city === "Bonn" && output.temp === expected.temp;
    const suite = defineEval({ name: "s",
      agent: { timeout: "5s", run(input) { const temp = input.city.length * 3; input.city = ""; return { output: { temp } }; } },
      trials: 2,
      evaluators: [sameTemp, { name: "own", weight: 2, run: sameTemp }, pm.jsonMatch(), pm.isJson,
        pm.custom(({ output }) => output === "12", { target: "$.temp" })],
      cases: [{ input: { city: "Bonn" }, expected: { temp: 12 }, assert: (run, sample) => run.expect(sameTemp(sample), "same") }] });
    const run = await runEval(suite);
    const [{ input, transcript, scores }] = await readCaseResults(run);
    const again = await runEval(suite, { rescore: run.id });
    show([run.verdict, again.verdict, input, transcript.finalText, scores.map(({ name }) => name).sort()]);`);
  const names = ["custom", "is_json", "json_match", "own", "same", "sameTemp"];
  expect(shown).toEqual(["pass", "pass", '{"city":"Bonn"}', '{"temp":12}', names]);
});

test("a value that JSON would lose is refused, as an input and as an output", async () => {
  const shown = await shownBy(`
    const suites = [{ cases: [{ input: { seen: new Set([1]) } }] }, { cases: [{ input: { a: 1 }, turns: ["b"] }] },
      { agent: () => ({ output: new Map() }) }, { cases: [{ input: "a", expected: 1, expectedOutput: 2 }] }].map(suiteWith);
    show((await Promise.all(suites.map((suite) => runEval(suite)))).map((run) => [run.classification, run.reasons[0].message]));`);
  const causes = ["type Set", "text in a conversation", "type Map", "both expected"];
  expect(shown).toEqual(causes.map((cause) => ["config_error", expect.stringContaining(cause)]));
});

test("runCheck scores one reply with any check, and stores nothing", async () => {
  const shown = await shownBy(`
    const gateway = await scriptedGateway({ score: 4, reasoning: "Curt." });
    const scores = await Promise.all([
      runCheck(pm.contains(), "It is in Paris.", { expected: "Paris" }),
      runCheck(pm.contains("{{ city }}"), "It is in Paris.", { vars: { city: "Rome" } }),
      runCheck(pm.toolNotCalled("refund"), { finalText: "Done.", toolCalls: [{ name: "refund", arguments: {} }] }),
      runCheck(({ input, output }) => input.n === output.n, { output: { n: 1 } }, { input: { n: 1 } }),
      runCheck(pm.rubric("Polite."), "No.", { gateway, judgeModel: "j" }),
    ]);
    const errors = [runCheck(pm.contains(), "a"), runCheck(pm.toolNotCalled("refund"), "text alone")];
    show([scores.map(({ passed }) => passed), scores[4].comment, await Promise.all(errors.map(codeOf)), (await import("node:fs")).readdirSync(".").sort()]);`);
  expect(shown).toEqual([
    [true, false, false, true, false],
    "Curt.",
    ["expected_missing", "tool_calls_unknown"],
    ["node_modules", "x.mjs"],
  ]);
});

test("an agent can return what the AI SDK's generateText does", async () => {
  const shown = await shownBy(`
    const { generateText, jsonSchema, stepCountIs } = await import(${JSON.stringify(import.meta.resolve("ai"))});
    const { MockLanguageModelV3 } = await import(${JSON.stringify(import.meta.resolve("ai/test"))});
    const parts = [{ type: "tool-call", toolCallId: "1", toolName: "lookup", input: '{"id":7}' }, { type: "text", text: "good" }];
    const usage = { inputTokens: { total: 3 }, outputTokens: { total: 2 } };
    const doGenerate = async () => ({ content: [parts.shift()], finishReason: { unified: parts.length ? "tool-calls" : "stop" }, usage, warnings: [] });
    const tools = { lookup: { inputSchema: jsonSchema({ type: "object" }), execute: () => "shipped" } };
    globalThis.AI_SDK_LOG_WARNINGS = false;
    const agent = (prompt) => generateText({ model: new MockLanguageModelV3({ doGenerate }), prompt, tools, stopWhen: stepCountIs(3) });
    show((await readCaseResults(await runEval(suiteWith({ agent }))))[0]);`);
  expect(shown).toMatchObject({
    status: "passed",
    transcript: {
      finalText: "good",
      toolCalls: [{ name: "lookup", arguments: { id: 7 }, result: "shipped" }],
      usage: { inputTokens: 6, outputTokens: 4 },
    },
  });
});

test("under bun test, a test can define a suite and run it, but not forget to", async () => {
  const file = (body) => `import { expect, test } from "bun:test"; ${PRELUDE} test("t", async () => { ${body} });`;
  const runs = file('expect((await runEval(suiteWith({ cases: [{ input: "bad" }] }))).verdict).toBe("fail");');
  const files = {
    "a.test.ts": runs,
    "b.eval.ts": runs,
    "c.test.ts": file("suiteWith({});"),
    "d.eval.ts": file("suiteWith({});"),
  };
  using dir = project(files);
  const results = await Promise.all(Object.keys(files).map((name) => dir.bun(["test", `./${name}`])));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 1, 1]);
  expect((await dir.bun(["test", "./b.eval.ts", "./a.test.ts"])).exitCode).toBe(0);
});
