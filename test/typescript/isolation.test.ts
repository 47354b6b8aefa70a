import { expect, test } from "bun:test";
import { definition, project } from "../support/project.ts";
import { bothWays, evalFile, moduleSuite } from "./support.ts";

test("an agent changes nothing that its checks, or another trial, turn or candidate, are given", async () => {
  const before = `class Cart { items = ["tea"]; size() { return this.items.length; } }
    const vars = { list: [{ n: 1 }], map: new Map([["k", [1]]]), date: new Date(0), cart: new Cart() };
    const intact = (vars, context) => vars.list[0].n === 1 && vars.map.get("k").length === 1 && +vars.date === 0 &&
      vars.cart.items.length === 1 && context[0].text === "note";
    function agent(input, { vars, context, params, messages }) {
      const fresh = intact(vars, context) && vars.cart.size() === 1 && params.deep.n === 1 && messages[0].content === "one";
      vars.list[0].n = 2; vars.map.get("k").pop(); vars.date.setTime(1); vars.cart.items.pop();
      context[0].text = ""; params.deep.n = 2; messages[0].content = "";
      return fresh ? "good" : "bad";
    }`;
  const fields = `agent: pm.inProcess(agent, { params: { deep: { n: 1 } } }), candidates: ["a", "b"], trials: 2,
    evaluators: [pm.contains("good"), pm.custom(({ vars, context }) => intact(vars, context))],
    cases: [{ turns: ["one", "two"], context: ["note"], vars }]`;
  expect((await bothWays(evalFile(fields, before))).codes).toEqual([0, 0]);
});

test("an object in vars whose methods are fields still works as one object", async () => {
  const before = "class Cart { items = []; add = (item) => this.items.push(item); }";
  const agent = 'pm.inProcess((_, { vars: { cart } }) => { cart.add("good"); return cart.items.join(); })';
  const fields = `agent: ${agent}, cases: [{ input: "a", vars: { cart: new Cart() } }]`;
  expect((await bothWays(evalFile(fields, before))).codes).toEqual([0, 0]);
});

test("neither an agent nor a predicate changes a reply once it is given", async () => {
  const agent = `pm.inProcess(() => {
    const args = { amount: 500 };
    setTimeout(() => { args.amount = 5; });
    return { final_text: "good", tool_calls: [{ name: "refund", arguments: args }] };
  })`;
  const assert = `async (run) => {
    await pause(30);
    run.tool("refund").toBeCalledWith((args) => (args.amount = 5));
    run.tool("refund").toBeCalledWith((args) => args.amount === 5);
  }`;
  const { codes, viaCli } = await bothWays(evalFile(`agent: ${agent}, cases: [{ input: "a", assert: ${assert} }]`));
  expect(codes).toEqual([1, 1]);
  expect(viaCli.cases[0].transcript.toolCalls[0].arguments).toEqual({ amount: 500 });
});

const REPORTS_ENVIRONMENT = `import { execSync, spawnSync } from "node:child_process";
  const { PROOFMARK_TASK, NODE_ENV, VITEST_WORKER_ID, BUN_BE_BUN, NO_COLOR, FROM_TEST, FROM_LOCAL } = process.env;
  const echo = "echo $NODE_ENV";
  export default () => JSON.stringify({ good: true, NODE_ENV, VITEST_WORKER_ID, BUN_BE_BUN, NO_COLOR, FROM_TEST, FROM_LOCAL,
    offset: new Date(0).getTimezoneOffset(),
    children: [execSync(echo), (globalThis.Bun?.spawnSync(["sh", "-c", echo]) ?? spawnSync("sh", ["-c", echo])).stdout]
      .map((output) => String(output).trim()) });`;

test.each([
  [{}, { FROM_LOCAL: "1", children: ["", ""] }],
  [{ NODE_ENV: "production" }, { NODE_ENV: "production", FROM_LOCAL: "1", children: ["production", "production"] }],
  [
    { NODE_ENV: "test", TZ: "Asia/Tokyo" },
    { NODE_ENV: "test", FROM_TEST: "1", offset: -540, children: ["test", "test"] },
  ],
])("with %j, an agent sees the user's environment, in an eval file as in a Definition", async (env, expected) => {
  using dir = project(
    {
      ".env.test": "FROM_TEST=1",
      ".env.local": "FROM_LOCAL=1",
      "agent.ts": REPORTS_ENVIRONMENT,
      "a.eval.ts": `import agent from "./agent.ts";\n${evalFile("agent: pm.inProcess(agent)")}`,
      "b.yaml": definition(moduleSuite()),
    },
    env,
  );
  const seen = (await dir.run()).runs.map(({ id }) => JSON.parse(dir.cases(id)[0].transcript.finalText));
  expect(seen).toEqual([{ good: true, offset: expect.any(Number), ...expected }, seen[0]]);
});

test("a file with no suite fails whatever NODE_ENV is", async () => {
  expect((await bothWays('import "proofmark";', { NODE_ENV: "production" })).codes).toEqual([1, 2]);
});

test("what a Definition's module prints or says goes to standard error, with its secrets masked", async () => {
  using dir = project(
    {
      "agent.ts": `export default async () => {
        await new Promise((done) => setTimeout(done, 50));
        console.log("log", process.env.SHOP_API_KEY);
        return { final_text: process.env.SHOP_API_KEY, tool_calls: [{ name: "t", arguments: { id: 9007199254740993n } }] };
      };`,
      "s.yaml": definition(moduleSuite()),
    },
    { SHOP_API_KEY: "a8Zk29xQp01Lm" },
  );
  const { exitCode, stdout, stderr } = await dir.run();
  expect(exitCode).toBe(1);
  expect(stderr).toContain("log [redacted]");
  expect(stderr).toContain("9007199254740993");
  expect(stdout + stderr).not.toContain("a8Zk29xQp01Lm");
});

test("of several Definitions with modules, each gets its own result, whatever the one before it did", async () => {
  const agents = {
    a: "(input) => input",
    b: "() => process.exit(0)",
    c: '() => "bad"',
    d: '(input) => { setInterval(() => { if (globalThis.next) throw new Error("stray"); }, 10); return input; }',
    e: "async (input) => { globalThis.next = true; await new Promise((done) => setTimeout(done, 100)); return input; }",
    f: "(input) => input",
  };
  const files = Object.entries(agents).flatMap(([name, agent]) => [
    [`${name}.ts`, `export default ${agent};`],
    [`${name}.yaml`, definition(moduleSuite({ subject: { kind: "agent", module: `${name}.ts` } }), name)],
  ]);
  using dir = project(Object.fromEntries(files));
  const { stdout } = await dir.cli("run");
  expect([...stdout.matchAll(/suite=(\w+) classification=(\w+)/g)].map(([, ...parts]) => parts.join(" "))).toEqual([
    "a pass",
    "b harness_error",
    "c regression",
    "d pass",
    "e pass",
    "f pass",
  ]);
  expect(stdout).toContain("A module that b.yaml loads ended the process");
});

test.each([
  ["as it loads", 'process.chdir(import.meta.dirname); export default () => "good";'],
  ["as it answers", 'export default () => { process.chdir(import.meta.dirname); return "good"; };'],
])("an agent that changes the working folder %s does not move its run", async (_, agent) => {
  const cases = [{ input: "good", expectedOutput: "good" }];
  using dir = project({
    "src/agent.ts": agent,
    "a.yaml": definition(moduleSuite({ subject: { kind: "agent", module: "src/agent.ts" } }), "a"),
    "b.eval.ts": `import agent from "./src/agent.ts";
      import { contains, defineEval, inProcess } from "proofmark";
      defineEval({ name: "b", agent: inProcess(agent), cases: ${JSON.stringify(cases)}, evaluators: [contains()] });`,
  });
  const { stdout, exitCode } = await dir.cli("run");
  expect(exitCode).toBe(0);
  expect(stdout.match(/(?<=^Results: runs\/).+/gm)).toEqual(dir.runIds());
  expect(dir.runIds().map((id) => JSON.parse(dir.read(`runs/${id}/run.json`)).file)).toEqual(["a.yaml", "b.eval.ts"]);
});
