import { beforeAll, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { EVALUATORS } from "../../src/evaluators/registry.ts";
import { METRICS } from "../../src/metrics/registry.ts";
import { project, ROOT } from "../support/project.ts";

const TSC = join(ROOT, "node_modules/.bin/tsc");

const IMPORTS = `import * as pm from "proofmark";
import { scriptedGateway } from "proofmark/testing";
import { defineEval } from "proofmark/vitest";`;

/** `is<T>()(value)` compiles only if the value has exactly the type T. */
const RIGHT = `type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const is = <Want>() => <Got>(_: Got, ..._r: Same<Want, Got> extends true ? [] : [never]) => true;
const name = "x";
defineEval({ name,
  cases: [{ input: { city: "Bonn" }, expected: { temp: 12 }, vars: { unit: "C" } }],
  agent: async ({ city }, { vars }) => ({ output: { temp: city.length, unit: vars.unit } }),
  evaluators: [pm.contains("a"), ({ output, expected, input, vars }) => is<number>()(output.temp) && is<number>()(expected.temp) && is<string>()(input.city) && is<string>()(vars.unit)],
});
defineEval({ name,
  agent: { run: async ({ city }, { vars }) => ({ output: { temp: city.length, unit: vars.unit } }), timeout: 5 },
  evaluators: [({ output }) => is<number>()(output.temp), pm.custom(({ output, expected }) => is<number>()(output.temp) && is<number>()(expected.temp), { weight: 2 })],
  cases: [{ input: { city: "Bonn" }, expected: { temp: 12 }, vars: { unit: "C" }, assert: (run, {output}) => run.expect(is<number>()(output.temp), "a"), evaluators: [({output}) => is<number>()(output.temp)] }],
});
defineEval({ name,
  cases: [{ input: { city: "Bonn" }, expected: { temp: 12 }, assert: (run) => run.toComplete() }],
  agent: async ({ city }) => ({ output: { temp: city.length } }),
  evaluators: [{ run: ({ output, expected }) => is<number>()(output.temp) && is<number>()(expected.temp), weight: 2 }, pm.custom(({output}) => is<string>()(output), {target: "$.a"})],
});
defineEval({ name, agent: pm.inProcess(({city}, {vars}) => city + vars.n.toFixed()), cases: [{input: {city: "a"}, vars: {n: 1}, expected: 3}], evaluators: [pm.custom(({output, expected}) => is<string>()(output) && is<number>()(expected))] });
defineEval({ name, agent: (input) => input, cases: [{ input: "a", expected: "a" }, { input: "b", expected: { a: 1 } }], evaluators: [({ output, expected }) => is<string>()(output) && is<unknown>()(expected)] });
defineEval({ name, agent: (input) => input ? { finalText: input, toolCalls: [] } : "no", dataset: "a.csv", evaluators: [{ kind: "token_f1" }, ({output}) => is<string>()(output)], runEvaluators: [{ kind: "pass_hat_k" }, pm.passRate(1)], candidates: ["a", { name: "b" }, { model: "c" }], baseline: "c" });
defineEval({ name, agent: (i) => JSON.parse(i), cases: [{ input: "a" }] });
defineEval({ name, agent: (): Record<string, unknown> => ({}), cases: [{ input: "a" }] });
defineEval({ name, agent: (): object => ({}), cases: [{ input: "a" }] });
defineEval({ name, agent: (): pm.AgentReply => "", cases: [{ input: "a" }], evaluators: [({output}) => is<string>()(output)] });
defineEval({ name, agent: pm.subprocess({cmd: []}), cases: [{ turns: ["a", {input: "b", evaluators: [({output}) => is<string>()(output)]}] }] });
defineEval({ name, agent: () => { throw new Error("x"); }, cases: [] });
declare const fn: pm.AgentFunction; declare const cases: pm.EvalCase[]; declare const config: pm.EvalConfig; declare const check: pm.CustomFunction;
const agent = pm.inProcess((input, { model }) => input + model);
defineEval({ name, agent: pm.inProcess(fn), cases, evaluators: [check, pm.custom(check), pm.custom({cmd: ["a"]})] });
defineEval({ name, agent, cases: [{input: "a", vars: {a: 1}, expected: "b"}], evaluators: [check, pm.custom(check)] });
defineEval(config);
declare const llm: { specificationVersion: "v4"; provider: string; modelId: string; doGenerate(options: { prompt: unknown[] }): PromiseLike<object> };
defineEval({ name, subject: llm, judgeModel: llm, cases });
defineEval({ name, subject: { kind: "prompt", template: "a", model: llm }, candidates: [llm, { model: llm }, { name: "b", model: llm }], baseline: "b", cases });
export const c2: pm.EvalConfig = { name, agent, cases, candidates: ["a"], baseline: "a" };
defineEval({ name, evaluators: [({output}) => output === ""], agent: (i) => ({ finalText: i, toolCalls: [] }), cases });
defineEval({ name, agent, authoredBy: undefined,
  runEvaluators: [pm.passRate(), pm.passRate(0.9), pm.avgJudge(7), pm.latencyPercentile(95), pm.latencyPercentile(95, 20_000), pm.eurPerCase(0.01), pm.neverCallsTool("x"), pm.noRegression()],
  evaluators: [pm.contains(), pm.notContains(["a"]), pm.exactMatch(), pm.matchesRegex(/a/), pm.matchesSchema({ type: "object" }), pm.answerLength({ max: 9 }), pm.pii({ failHard: true }), pm.contains({ column: "c" })],
  cases: [{ input: "a", expectedOutput: "a", assert: (run) => run.tool("x").toBeCalledWith((args) => args.amount <= 100, "small") }] });
const gateway = await scriptedGateway(({ model }) => (model === "j" ? { score: 9 } : "An answer."));
const run: pm.RunRecord = await pm.runEval(defineEval({ name, agent, cases, gateway }), { gateway, signal: new AbortController().signal });
is<"pass" | "fail">()(run.verdict);
is<pm.CaseResult[]>()(await pm.readCaseResults(run));
is<pm.Score>()(await pm.runCheck(pm.contains(), "a", { expected: "a" }));
await pm.runCheck(({ output }) => output.length > 0, "a");
await pm.runCheck((sample: pm.CustomSample<{ n: number }>) => sample.output.n > 0, { output: { n: 1 } });
defineEval({ name, agent: (_, { vars }) => ({ output: is<number | undefined>()(vars.n) }), cases: [{ input: "a", expected: 1, vars: { n: 1 } }, { input: "b" }], evaluators: [({ expected, vars }) => is<number | undefined>()(expected) && is<number | undefined>()(vars.n)] });
defineEval({ name, agent: (i) => i, cases: [{ input: "a", expected: 1, vars: { n: 1 } }, { input: "b", expectedOutput: 2, assert: (run) => run.toComplete() }], evaluators: [({ expected, vars }) => is<number>()(expected) && is<number | undefined>()(vars.n)] });
defineEval({ name, agent: (i) => i, cases: [{ input: "a", expected: 1, vars: { n: 1, m: 1 } }, { input: "b", vars: { n: 2 } }], evaluators: [({ expected, vars }) => is<number | undefined>()(expected) && is<number>()(vars.n) && is<number | undefined>()(vars.m)] });
defineEval({ name, agent: (i) => ({ output: { i, at: new URL(i) } }), cases: [{ input: "a", output: { output: { i: "a", at: "b" } } }], evaluators: [({ output }) => is<string>()(output.at)] });
await pm.runCheck(({ output }) => is<number>()(output.n), { output: { n: 1 } });
defineEval({ name, agent: pm.inProcess(async ({ city }, { vars }) => ({ output: { temp: city.length + vars.n }, sure: city === "" }), { timeout: 5 }), candidates: ["a"], baseline: "a",
  cases: [{ input: { city: "Bonn" }, expected: { temp: 1 }, vars: { n: 1 }, assert: (_, { output }) => is<number>()(output.temp), evaluators: [pm.custom(({ output }) => is<number>()(output.temp))] }],
  evaluators: [pm.custom(({ output, expected, input, extra }) => is<number>()(output.temp) && is<number>()(expected.temp) && is<string>()(input.city) && is<boolean>()(extra.sure)), ({ output }) => is<number>()(output.temp)] });
defineEval({ name, agent: pm.inProcess((input) => ({ output: [input] })), cases: [{ input: "a", expected: 1 }, { input: "b" }], evaluators: [pm.custom(({ output, expected }) => is<string[]>()(output) && is<number | undefined>()(expected), { weight: 2 })] });
defineEval({ name, agent: pm.inProcess(() => ({ output: 1 })), dataset: "a.csv", evaluators: [({ output }) => is<number>()(output)] });
const counter = pm.inProcess((input) => ({ output: input.length }));
defineEval({ name, agent: counter, cases: [{ input: "a" }], evaluators: [pm.custom(({ output }) => is<number>()(output))] });
defineEval({ name, agent: (input: string) => ({ output: input.length }), cases: [{ input: "a" }], evaluators: [pm.custom(({ output }) => is<number>()(output))] });
declare const anything: any;
defineEval({ name, agent: anything, cases: [{ input: "a", assert: (run) => run.toComplete() }] }).file;
defineEval(anything).file;
defineEval({ name, agent: () => { throw new Error("x"); }, cases: [{ input: "a" }] }).file;
defineEval({ name, agent: (i) => ({ finalText: i, confidence: 0.5, message: [1], seenAt: new Date(), extra: { value: "v" } }), cases: [{ input: "a", assert: (_, { extra }) => is<number>()(extra.confidence) }], evaluators: [check, ({ extra }) => is<number>()(extra.confidence) && is<string>()(extra.seenAt) && is<string>()(extra.value)] });
defineEval({ name, agent: (i) => (i ? { finalText: i, route: "a" } : i), cases: [{ input: "a" }], evaluators: [({ extra }) => is<string | undefined>()(extra.route)] });
defineEval({ name, agent: (i) => ({ output: { i }, route: "a" }), cases: [{ input: "a", output: { output: { i: "a" }, route: "b" } }] });
defineEval({ name, agent: pm.subprocess({ cmd: [] }), cases, evaluators: [({ extra }) => is<unknown>()(extra.route)] });
await pm.runCheck(({ extra }) => is<number>()(extra.n), { finalText: "a", n: 1 });
export type Exported = [pm.Gateway, pm.ProofmarkError, pm.EvaluatorEntry, pm.MetricEntry, pm.AgentEntry, pm.Suite];
`;

const WRONG = [
  ...["compelted", "complete", "eror", "toolcalls", "toolCall", "contxt", "finish_reasn", "latencyMS"].map(
    (key) => `defineEval({ name, agent: (i) => ({ finalText: i, ${key}: false }), cases });`,
  ),
  "defineEval({ name, agent: (i) => ({ answer: i, toolCalls: [] }), cases });",
  'defineEval({ name, agent: (i) => ({ finalText: i, sure: true }), cases: [{ input: "a" }], evaluators: [({ extra }) => extra.shure] });',
  'defineEval({ name, agent: pm.inProcess((i) => ({ output: { i } })), cases: [{ input: "a" }], evaluators: [pm.custom(({ output }) => output.j)] });',
  'defineEval({ name, agent, cases: [{ input: "a", expected: 1 }, { input: "b" }], evaluators: [({ expected }: { expected: number }) => expected > 0] });',
  'defineEval({ name, agent: (i) => ({ output: { i } }), cases: [{ input: "a", output: "{}" }] });',
  'defineEval({ name, agent: () => ({ output: 1 }), cases: [{ input: "a", output: { value: 1 } }] });',
  'pm.runCheck(({ output }: { output: { n: number } }) => output.n > 0, "{}");',
  "defineEval({ name, agent: (i) => ({ finalText: i, toolCals: [] }), cases });",
  'defineEval({ name, agent: async () => ({ finalText: "", toolCals: [] }), cases });',
  'defineEval({ name, agent: (i) => i ? "a" : ({ finalText: i, toolCals: [] }), cases });',
  "defineEval({ name, agent: pm.inProcess((i) => ({ finalText: i, toolCals: [] })), cases });",
  'defineEval({ name, evaluators: [({output}) => output === ""], agent: (i) => ({ finalText: i, toolCals: [] }), cases });',
  'defineEval({ name, evaluators: [({output}) => output === ""], agent: (i) => ({ output: {i} }), cases });',
  "pm.inProcess(() => new Date());",
  'pm.inProcess(() => ({ finalTxet: "" }));',
  "pm.inProcess(() => ({ finalText: 3 }));",
  "pm.inProcess(() => {});",
  'defineEval({ name, agent, cases, baseline: "zzz" });',
  'defineEval({ name, agent, cases, candidates: ["a"], baseline: "zzz" });',
  'defineEval({ name, agent, cases, evaluators: [{ kind: "contians" }] });',
  'defineEval({ name, agent, cases, runEvaluators: [pm.contains("a")] });',
  "defineEval({ name, agent, cases, evaluators: [pm.passRate(1)] });",
  "defineEval({ name, agent, cases: [{ input: { a: 1 } }] });",
  "defineEval({ name, agent: () => ({ output: { a: 1 } }), cases, evaluators: [pm.custom(check)] });",
  'defineEval({ name, agent: (i: { a: 1 }) => "", dataset: "a.csv" });',
  'defineEval({ name, agent, cases, evaluators: [() => "yes"] });',
  "defineEval({ name, agent, cases, trails: 2 });",
  'pm.contains("a", { caseSensitiv: true });',
  'pm.passRate("high");',
  "pm.tokenCountUnder();",
  'defineEval({ name, agent, cases: [{ input: "a", judge: { criteria: "b", minscore: 1 } }] });',
  "defineEval({ name, cases: [] });",
  'pm.runEval({ name, file: "x" }, { trails: 2 });',
  "scriptedGateway([{ scor: 9 }]);",
  'defineEval({ name, agent, cases: [{ input: "a", expected: { temp: 1 } }], evaluators: [({ expected }) => expected.tmep] });',
];

const SDK_REPLIES = `import { generateText } from "ai";
import OpenAI from "openai";
defineEval({ name, agent: (prompt) => generateText({ model: "m", prompt }), cases: [{ input: "a" }], evaluators: [({output}) => is<string>()(output)] });
defineEval({ name, agent: (input) => new OpenAI().responses.create({ model: "m", input }), cases: [{ input: "a" }], evaluators: [({output}) => is<string>()(output)] });
defineEval({ name, agent: (content) => new OpenAI().chat.completions.create({ model: "m", messages: [{role: "user", content}] }), cases: [{ input: "a" }] });`;

const kindsOf = (catalogue) => JSON.stringify([...catalogue.keys()]);
const KINDS = `export const kinds: [pm.EvaluatorKind[], pm.MetricKind[]] = [${kindsOf(EVALUATORS)}, ${kindsOf(METRICS)}];`;

const declarations = project();

beforeAll(async () => {
  const built = await declarations.bun([TSC, "-p", join(ROOT, "tsconfig.build.json"), "--outDir", "types"]);
  expect(built).toMatchObject({ stdout: "", exitCode: 0 });
  return () => declarations[Symbol.dispose]();
});

/** Checks a file in an ordinary Node.js project, which has the package's declarations and no global types. */
async function compile(source, { libraries = [], skipLibCheck = false, files = {} } = {}) {
  const compilerOptions = {
    module: "nodenext",
    target: "es2023",
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    types: [],
    skipLibCheck,
  };
  using dir = project({
    ...files,
    "package.json": '{ "type": "module" }',
    "x.ts": source,
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["x.ts"] }),
  });
  const installed = join(dir.path, "node_modules/proofmark");
  rmSync(installed);
  cpSync(join(declarations.path, "types"), join(installed, "dist/types"), { recursive: true });
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  for (const name of ["zod", ...libraries])
    symlinkSync(join(ROOT, "node_modules", name), join(dir.path, "node_modules", name));
  return (await dir.bun([TSC])).stdout;
}

test("types flow from the cases and the agent to the checks, and each mistake is a compile error", async () => {
  const mistakes = WRONG.map((line) => `// @ts-expect-error\n${line}`);
  expect(await compile([IMPORTS, RIGHT, KINDS, ...mistakes].join("\n"))).toBe("");
});

test("the replies of the AI SDK and of OpenAI's client compile", async () => {
  const source = [IMPORTS, RIGHT, SDK_REPLIES].join("\n");
  expect(await compile(source, { libraries: ["ai", "openai"], skipLibCheck: true })).toBe("");
});

const FRAMEWORK_RESULTS = `import { ChatOpenAI } from "@langchain/openai";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { Agent, run as runAgent } from "@openai/agents";
import { generateText, Output, streamText, ToolLoopAgent } from "ai";
import { createAgent } from "langchain";
import { z } from "zod";
const schema = z.object({ n: z.number() });
const output = Output.object({ schema });
const chat = new ChatOpenAI();
const graph = new StateGraph(MessagesAnnotation).compile();
${[
  'streamText({ model: "m", prompt })',
  'generateText({ model: "m", messages })',
  'new ToolLoopAgent({ model: "m" }).generate({ prompt })',
  'new ToolLoopAgent({ model: "m" }).stream({ messages })',
  'generateText({ model: "m", prompt }).then((result) => ({ ...result, completed: true }))',
  "runAgent(new Agent({ name }), prompt)",
  "runAgent(new Agent({ name }), prompt, { stream: true })",
  "createAgent({ model: chat }).invoke({ messages })",
  "createAgent({ model: chat }).stream({ messages })",
  "graph.invoke({ messages })",
  'graph.stream({ messages }, { streamMode: "values" })',
  "chat.invoke(prompt)",
  "chat.stream(prompt)",
]
  .map((call) => suiteReturning(call, "is<string>()(output)"))
  .join("\n")}
${[
  'generateText({ model: "m", prompt, output })',
  'streamText({ model: "m", prompt, output })',
  'new ToolLoopAgent({ model: "m", output }).generate({ prompt })',
  "runAgent(new Agent({ name, outputType: schema }), prompt)",
  "runAgent(new Agent({ name, outputType: schema }), prompt, { stream: true })",
  "createAgent({ model: chat, responseFormat: schema }).invoke({ messages })",
  "chat.withStructuredOutput<{ n: number }>(schema, { includeRaw: true }).invoke(prompt)",
]
  .map((call) => suiteReturning(call, "is<number>()(output.n)"))
  .join("\n")}`;

function suiteReturning(call, check) {
  return `defineEval({ name, agent: (prompt, { messages }) => ${call}, cases: [{ input: "a" }], evaluators: [({ output }) => ${check}] });`;
}

test("the frameworks' results compile, with the type of a structured answer, and so does their example", async () => {
  const folder = join(ROOT, "examples/frameworks");
  const names = readdirSync(folder).filter((name) => name.endsWith(".ts"));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  const source = [IMPORTS, 'import "./orders.eval.ts";', RIGHT.split("\n").slice(0, 3).join("\n"), FRAMEWORK_RESULTS];
  const libraries = ["ai", "@ai-sdk", "@openai", "openai", "langchain", "@langchain", "@types"];
  expect(await compile(source.join("\n"), { libraries, skipLibCheck: true, files })).toBe("");
});

test("the error for a misspelt key names that key", async () => {
  const typed = 'cases: [{ input: "a", vars: { n: 1 }, expected: 2 }], evaluators: [({ expected }) => expected > 1]';
  const errors = await compile(`${IMPORTS}
    defineEval({ name: "x", agent: (input, { vars }) => ({ finalText: input + vars.n, toolCals: [] }), ${typed} });
    defineEval({ name: "x", agent: (input, { vars }) => input + vars.n, ${typed}, trails: 2 });`);
  expect(errors).toContain('"the reply has an unknown key": "toolCals"');
  expect(errors).toContain("'trails' does not exist");
});

test("the snippets of the manual compile", async () => {
  const page = readFileSync(join(ROOT, "docs/typescript.md"), "utf8");
  const files = Object.fromEntries(
    [...page.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```/gms)].map(([, name, code]) => [name, code]),
  );
  const imports = Object.keys(files)
    .map((name) => `import "./${name}";`)
    .join("\n");
  expect(await compile(imports, { libraries: ["vitest"], skipLibCheck: true, files })).toBe("");
});
