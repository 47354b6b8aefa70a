import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { project, scoreOf } from "../support/project.ts";
import { noShared, sharedText } from "../support/shared.ts";

const between = (text, start, end, from = 0) => {
  const at = text.indexOf(start, from);
  if (at < 0) throw new Error(`The reference has no "${start}"`);
  return text.slice(at, text.indexOf(end, at) + end.length).replaceAll("@kontinent/etalon", "proofmark");
};

const AGENT = `export const runMyAgent = async (input, { model }) => ({
  finalText: '{"status":"refunded","order":"NK-1042"}',
  toolCalls: [{ name: "lookup_order", arguments: { id: "NK-1042" } }, { name: "x", arguments: { amount: 40 } }],
  usage: { inputTokens: 800, outputTokens: 70 },
});`;
const PRICES = "models:\n  m: { eur_per_million: { input: 1, output: 2 } }\n";

/** Runs the file both ways, and checks that they agree. */
async function bothWays(dir) {
  const direct = await dir.bun(["test", "./my-agent.eval.ts"]);
  const viaCli = await dir.run("my-agent.eval.ts");
  expect(direct.exitCode === 0).toBe(viaCli.exitCode === 0);
  expect(direct.stdout).toContain(`KONTINENT_EVAL_RESULT suite=my-agent classification=${viaCli.run.classification}\n`);
  return { direct, ...viaCli };
}

describe.skipIf(noShared)("the reference's snippets, with only the import changed", () => {
  const readme = noShared ? "" : sharedText("reference/etalon-readme.txt");
  const judge = () => scriptedGateway(() => ({ reasoning: "Polite.", score: 8 }));
  const suite = (imports, fields) => `import { defineEval } from "proofmark";
    import { runMyAgent } from "./src/agent";
    ${imports}
    defineEval({ name: "my-agent", candidates: ["m"], judgeModel: "j", ${fields} });`;
  const IN_PROCESS = 'import { inProcess } from "proofmark";';

  test("the eval file", async () => {
    using gateway = judge();
    const file = between(readme, "// my-agent.eval.ts", "\n});");
    using dir = project(
      { "my-agent.eval.ts": file, "src/agent.ts": AGENT },
      { ...gateway.env, ETALON_AUTHORED_BY: "a-model" },
    );
    const { direct, run, exitCode } = await bothWays(dir);
    expect([direct.exitCode, exitCode]).toEqual([0, 0]);
    expect(direct.stderr).toContain("\n 3 pass\n 0 fail");
    expect(direct.stdout).toMatch(/\| model +\| cases \| judge\/10 \| p50 +\| €\/case +\| result \|/);
    expect(direct.stdout).toMatch(/\| mistral\/mistral-small-latest \(current\) \| 1\/1 +\| 8\.0 /);
    expect(run.provenance).toMatchObject({ authoredBy: "a-model", judgeModel: "mistral/mistral-large-latest" });
    expect(scoreOf(run.candidates[2], "avg_judge")).toMatchObject({ value: 8, passed: true });
    expect(dir.runIds()).toHaveLength(2);
  });

  test("the assertions, each of which gives a Score", async () => {
    const body = between(readme, "run.toComplete();  ", 'order id");');
    const file = suite(IN_PROCESS, `agent: inProcess(runMyAgent), cases: [{ input: "hi", assert(run) { ${body} } }]`);
    using dir = project({ "my-agent.eval.ts": file, "src/agent.ts": AGENT });
    const { cases, exitCode } = await bothWays(dir);
    expect(exitCode).toBe(1);
    expect(cases[0].scores.map(({ passed, source }) => [source, passed])).toEqual(
      [true, true, false, true, true].map((passed) => ["ASSERTION", passed]),
    );
    expect(cases[0].scores[2].comment).toContain('lookup_order({"id":"NK-1042"}), x({"amount":40})');
  });

  test("the evaluators and the aggregate gates", async () => {
    using gateway = judge();
    const [evaluatorsAt, gatesAt] = [
      readme.indexOf("Reach for deterministic"),
      readme.indexOf("Aggregate gates run once"),
    ];
    const imports = [evaluatorsAt, gatesAt].map((from) => between(readme, "import {", 'etalon";', from)).join("\n");
    const evaluators = between(readme, "evaluators: [", "\n]", evaluatorsAt);
    const gates = between(readme, "runEvaluators: [", "\n]", gatesAt);
    const cases = `cases: [{ input: "hi", expectedOutput: "NK-1042", judge: { criteria: "Polite." }, ${evaluators} }]`;
    const file = suite(IN_PROCESS + imports, `agent: inProcess(runMyAgent), ${gates}, ${cases}`);
    using dir = project({ "my-agent.eval.ts": file, "src/agent.ts": AGENT, "proofmark.yaml": PRICES }, gateway.env);
    const { run, exitCode } = await bothWays(dir);
    expect(exitCode).toBe(0);
    expect(run.candidates[0].gates.map(({ outcome }) => outcome)).toEqual(Array(5).fill("met"));
    expect(scoreOf(run.candidates[0], "eur_per_case").value).toBeCloseTo(0.00094, 10);
  });

  test.each(["inProcess(", "subprocess(", "http("])("the adapter %s), with the wire transcript", async (start) => {
    const from = readme.indexOf("The agent under test");
    const wire = JSON.stringify(JSON.parse(between(readme, '{\n  "final_text"', "\n}")));
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(wire) });
    const adapter = between(readme, `\n${start}`, ");", from)
      .slice(0, -1)
      .replace("localhost:8080", `127.0.0.1:${server.port}`);
    const cases = `cases: [{ input: "hi", assert: (run) => run.tool("lookup_order").toBeCalledWith((a) => a.order_id === "NK-3310") }]`;
    using dir = project({
      "my-agent.eval.ts": suite(between(readme, "import {", 'etalon";', from), `agent: ${adapter}, ${cases}`),
      "src/agent.ts": `export const runMyAgent = () => (${wire});`,
      "agent.py": `import os\nassert os.environ["AGENT_MODEL"] == "m"\nprint("a log line")\nprint('''${wire}''')\n`,
    });
    const { cases: results, exitCode } = await bothWays(dir);
    expect(exitCode).toBe(0);
    expect(results[0].transcript).toMatchObject({
      finalText: "Your order shipped yesterday.",
      usage: { inputTokens: 812 },
    });
  });

  test("the YAML example, as written", async () => {
    using gateway = scriptedGateway((request) =>
      request.model === "chat.default" ? "You have 30 days." : { reasoning: "Helpful.", score: 9 },
    );
    const example = between(sharedText("reference/evals-overview.txt"), "kind: evaluation", "overall_score: 0.7 }");
    using dir = project({ "example.yaml": example }, gateway.env);
    const { run, cases, exitCode } = await dir.run("example.yaml", "--judge-model", "j");
    expect(exitCode).toBe(0);
    expect(cases[0].transcript.finalText).toBe("You have 30 days.");
    expect(cases[0].scores.map(({ name }) => name)).toEqual(["correct", "safe", "noinjection", "short", "quality"]);
    expect(cases[0].score).toBeCloseTo(0.98);
    expect(run.notes.join()).toContain("The subject was called");
  });
});
