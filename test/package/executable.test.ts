// The standalone executable, with nothing on the PATH and in folders with no copy of Proofmark.
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { anthropic } from "../providers/dialects/anthropic.ts";
import { bedrock } from "../providers/dialects/bedrock.ts";
import { google } from "../providers/dialects/google.ts";
import { providerServer } from "../providers/server.ts";
import { live } from "../service/fixtures.ts";
import { builtExecutable, standaloneProject } from "../support/executable.ts";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { MODELS, noLocalModels, SENTIMENT_MODEL } from "../support/local-models.ts";
import { NODE, noNode } from "../support/node.ts";
import { noPostgres, startPostgres } from "../support/postgres.ts";
import { definition, parseLines, project, ROOT } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";

const readRoot = (name) => readFileSync(join(ROOT, name), "utf8");
const verdicts = (runs) => Object.fromEntries(Object.values(runs).map((run) => [run.suite, run.classification]));
const outputOf = (dir, run) => dir.cases(run.id)[0].transcript.finalText;

const evalFile = (name, agent, head = "", more = "") => `${head}
  import { contains, defineEval } from "proofmark";
  defineEval({ name: "${name}", agent: ${agent}, cases: [{ input: "a", expected: "yes" }], evaluators: [contains(), ${more}] });`;
const moduleSuite = (name, module) =>
  definition(live("", 1, { subject: { kind: "agent", module }, evaluators: [{ kind: "contains" }] }), name);

/** One of each group, since each is loaded by itself. */
const EVALUATORS = [
  { kind: "contains" },
  { kind: "token_count_under", params: { max: 9 } },
  { kind: "custom", params: { ref: "own" } },
  { kind: "matches_schema", params: { schema: { type: "string" } } },
  { kind: "matches_regex", params: { pattern: "yes" } },
  { kind: "tone", params: { model: "judge" } },
  { kind: "pii" },
  { kind: "max_steps", params: { max: 1 } },
];
const CHECKED_SUITE = {
  "proofmark.yaml": "evaluators:\n  own: { module: own.ts }\n",
  "own.ts": `import { z } from "proofmark";\nexport default ({ output }): boolean => z.string().parse(output) !== "";`,
  "suite.yaml": definition(live("m", 2, { evaluators: EVALUATORS })),
};

const startGateway = () =>
  scriptedGateway(({ model, messages }) => {
    if (model === "judge") return { reasoning: "Fine.", score: 9 };
    if (model !== "caller") return '"yes"';
    const { role, content } = messages.at(-1);
    return role === "tool" ? `yes, ${content}` : toolCalls({ name: "lookup", arguments: { id: "NK-1" } });
  });

test("init, run and view work with nothing installed", async () => {
  using dir = standaloneProject();
  expect((await dir.cli("init")).stdout).toContain("Next: proofmark run evals/starter.eval.yaml");
  expect(dir.read("evals/starter.eval.yaml") + dir.read("evals/github-actions.yml")).not.toMatch(/node_modules|npx/);
  const { exitCode, runs } = await dir.run();
  expect(exitCode).toBe(0);
  await using viewer = await dir.listen("view");
  const page = await (await fetch(new URL(`/runs/${runs.starter.id}`, viewer.url))).text();
  expect(page).toContain("starter");
  for (const asset of ["base.css", "keys.browser.js"]) expect(page).toContain(readRoot(`src/web/assets/${asset}`));
  expect(readFileSync(`${builtExecutable()}.LICENSES.md`, "utf8")).toMatch(/^# Bun .*^# pg-boss /ms);
});

test("what is loaded only on demand is inside it", async () => {
  using gateway = startGateway();
  const dialects = { anthropic, bedrock, google };
  const servers = Object.values(dialects).map((dialect) => providerServer(dialect, () => ({ text: "yes" })));
  using stack = new DisposableStack();
  for (const server of servers) stack.use(server);
  const datasets = ["polars.xlsx", "pandas-zstd.parquet", "pandas-snappy.parquet", "pandas.csv"];
  const tools = [{ mcp: { cmd: [process.execPath, join(ROOT, "test/support/mcp-server.js")], env: { PATH: "/bin" } } }];
  using dir = standaloneProject(
    {
      ...CHECKED_SUITE,
      "mcp.yaml": definition(live("", 1, { subject: { kind: "model", ref: "caller", tools } }), "mcp"),
      "files.yaml": definition(
        { subject: { kind: "system" }, dataset: { kind: "file", path: "data/*" }, evaluators: [{ kind: "secrets" }] },
        "files",
      ),
    },
    Object.assign({}, gateway.env, ...servers.map(({ env }) => env)),
  );
  for (const name of datasets) dir.write(`data/${name}`, readFileSync(join(ROOT, "test/datasets/fixtures/same", name)));
  for (const [name, { model }] of Object.entries(dialects)) dir.write(`${name}.yaml`, definition(live(model, 1), name));
  const { runs } = await dir.run();
  const names = ["suite", "mcp", "files", ...Object.keys(dialects)];
  expect(verdicts(runs)).toEqual(Object.fromEntries(names.map((name) => [name, "pass"])));
  expect(outputOf(dir, runs.mcp)).toBe("yes, shipped");
  expect(dir.cases(runs.files.id)).toHaveLength(3 * datasets.length);
});

test("eval files get its library, their own packages and paths, and their hooks", async () => {
  const hook = `import { beforeAll } from "bun:test"; import { tokenCountUnder } from "proofmark";
    let word = "no"; beforeAll(() => { word = "yes"; });`;
  const failingHook = `import { afterAll } from "bun:test"; afterAll(() => { throw new Error("left open"); });`;
  const imports = `import { shout } from "shouter"; import { word } from "@/word";`;
  const library = `import { scriptedGateway } from "proofmark/testing"; const { z } = require("proofmark");`;
  const late = `import { spawn } from "node:child_process"; import * as pm from "proofmark";
    spawn("/bin/sleep", ["0.2"]).on("exit", () => pm.defineEval({ name: "lost", agent: () => "", cases: [{ input: "a" }] }));`;
  const forks = `import { fork } from "node:child_process"; import { once } from "node:events";`;
  using dir = standaloneProject({
    "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["./lib/*"] } } }),
    "lib/word.ts": `export const word: string = "yes";`,
    "lib/child.js": `process.send("yes");`,
    "node_modules/shouter/package.json": JSON.stringify({ type: "module", exports: "./lib/main.js" }),
    "node_modules/shouter/lib/main.js": `export const shout = (text) => text + "!";`,
    "node_modules/proofmark/index.js": `throw new Error("a second copy");`,
    "imports.eval.ts": evalFile("imports", "() => shout(word)", imports),
    "library.eval.ts": evalFile(
      "library",
      `async () => (await scriptedGateway("")) && z.string().parse("yes")`,
      library,
    ),
    "forks.eval.ts": evalFile("forks", `async () => (await once(fork("lib/child.js"), "message"))[0]`, forks),
    "wrong.eval.ts": evalFile("wrong", `() => "no"`),
    "hooks.eval.ts": evalFile("hooks", "() => word", hook, "tokenCountUnder({ max: 9 })"),
    "failing-hook.eval.ts": evalFile("before-hook", `() => "yes"`, failingHook),
    "late.eval.ts": evalFile("in-time", `() => "yes"`, late),
    "exits.eval.ts": evalFile("exits", "() => process.exit(0)"),
    "absent.eval.ts": evalFile("absent", `() => "yes"`, `import "not-installed-here";`),
    "vitest.eval.ts": `import { defineEval } from "proofmark/vitest";`,
  });
  mkdirSync(join(dir.path, "tmp"));
  const { stdout } = await dir.bun(["run", "--json"], { TMPDIR: join(dir.path, "tmp") }, builtExecutable());
  const runs = Object.fromEntries(parseLines(stdout).map((run) => [run.suite, run]));
  const passed = Object.keys(runs).filter((name) => runs[name].classification === "pass");
  expect(passed.sort()).toEqual(["before-hook", "forks", "hooks", "imports", "in-time", "library"]);
  expect(runs.wrong.classification).toBe("regression");
  const reasons = ["failing-hook", "late", "exits", "absent", "vitest"].map((name) => runs[name].reasons[0].message);
  expect(reasons).toEqual(
    ["left open", "called after", "before its work was done", "not-installed-here", "needs node"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(readdirSync(join(dir.path, "tmp"))).toEqual([]);
  const stuck = await dir.bun(["run", "hooks.eval.ts"], { TMPDIR: join(dir.path, "absent") }, builtExecutable());
  expect(stuck).toMatchObject({ exitCode: 2, stdout: expect.stringContaining("TMPDIR") });
});

test("BUN_BE_BUN in the environment does not turn a failing gate into Bun's help", async () => {
  const files = {
    "a.eval.ts": evalFile("a", `() => "no"`),
    "b.eval.ts": evalFile("b", `() => "no"`, `import "bun:test";`),
  };
  using dir = standaloneProject(files, { BUN_BE_BUN: "1" });
  const { exitCode, runs } = await dir.run();
  expect([exitCode, verdicts(runs)]).toEqual([1, { a: "regression", b: "regression" }]);
});

test("a forked script runs as the main module, however it is named, and can start Proofmark", async () => {
  const head = `import { fork } from "node:child_process"; import { once } from "node:events"; import { resolve } from "node:path";
    const scripts = ["child.ts", "./child", resolve("child.ts"), new URL("./cli.js", import.meta.url)];
    const ask = async (script) => (await once(fork(script, ["word"]), "message"))[0];`;
  const agent = `async () => JSON.stringify(await Promise.all(scripts.map(ask)))`;
  const version = `String(require("node:child_process").execFileSync(process.execPath, ["--version"])).trim()`;
  using dir = standaloneProject({
    "child.ts": `process.send([import.meta.main, process.argv.slice(2), ${version}]);`,
    "cli.js": `process.send([require.main === module, process.argv.slice(2), ${version}]);`,
    "a.eval.ts": evalFile("a", agent, head),
    "b.eval.ts": evalFile("b", agent, `import "bun:test"; ${head}`),
  });
  const { runs } = await dir.run("--timeout", "30s");
  const expected = Array(4).fill([true, ["word"], JSON.parse(readRoot("package.json")).version]);
  expect([runs.a, runs.b].map((run) => JSON.parse(outputOf(dir, run)))).toEqual([expected, expected]);
});

test("a check has the same hash as in the package, so baselines carry over", async () => {
  const files = { "a.eval.ts": evalFile("a", `() => "yes"`, "const min = 2;", "({ output }) => output.length > min") };
  using alone = standaloneProject(files);
  using installed = project(files);
  const [{ runs }, { run }] = await Promise.all([alone.run(), installed.run()]);
  expect(Object.keys(run.provenance.evaluatorHashes)).toHaveLength(2);
  expect(runs.a.provenance.evaluatorHashes).toEqual(run.provenance.evaluatorHashes);
});

test("a user's commands get the user's environment, and bunfig.toml preloads only for eval files", async () => {
  const agent = `import { execFileSync } from "node:child_process";
    const outputs = () => [execFileSync("/usr/bin/env"), Bun.spawnSync(["/usr/bin/env"]).stdout];
    const settings = (output) => String(output).split("\\n").filter((line) => /^(BUN|NODE|NO_COLOR|FROM)/.test(line)).sort();
    export default () => JSON.stringify({ preloaded: globalThis.preloaded, children: outputs().map(settings) });`;
  using dir = standaloneProject(
    {
      ".env": "FROM_FILE=pa$word\nBUN_BE_BUN=1\nBUN_CONFIG_MAX_HTTP_REQUESTS=400",
      ".env.production": "FROM_MODE=production",
      ".env.development": "FROM_MODE=development",
      "agent.ts": agent,
      "a.yaml": moduleSuite("definition", "agent.ts"),
      "b.eval.ts": evalFile("file", "agent", `import agent from "./agent.ts";`),
      "preload.ts": `import { z } from "proofmark"; globalThis.preloaded = z.boolean().parse(true);`,
    },
    { NODE_ENV: "production" },
  );
  const seen = async () => {
    const { runs } = await dir.run();
    return [runs.definition, runs.file].map((run) => JSON.parse(outputOf(dir, run)));
  };
  const settings = ["FROM_FILE=pa$word", "FROM_MODE=production", "NODE_ENV=production"];
  const children = [settings, settings];
  expect(await seen()).toEqual([{ children }, { children }]);
  dir.write("bunfig.toml", `preload = ["./preload.ts"]\n[test]\npreload = ["./preload.ts"]`);
  expect(await seen()).toEqual([{ children }, { children, preloaded: true }]);
});

test.skipIf(noPython3)("a Python agent runs, also from the copy that bun test gets", async () => {
  // The command may be a version manager's script, which needs a PATH.
  const python = Bun.spawnSync(["python3", "-c", "import sys; print(sys.executable)"]).stdout.toString().trim();
  const subject = { kind: "agent", module: "agent.py", python };
  using dir = standaloneProject({
    "agent.py": "def agent(text):\n    return 'yes'\n",
    "a.yaml": definition(live("", 1, { subject }), "definition"),
    "b.eval.ts": evalFile("file", JSON.stringify(subject), `import "bun:test";`).replace("agent:", "subject:"),
  });
  expect(verdicts((await dir.run()).runs)).toEqual({ definition: "pass", file: "pass" });
});

test.skipIf(noNode)("a file for Vitest needs the npm package, and then runs", async () => {
  const file = evalFile("a", `() => "yes"`).replace('"proofmark"', '"proofmark/vitest"');
  using dir = standaloneProject({ "a.eval.ts": file }, { PATH: dirname(NODE) });
  expect((await dir.run()).runs.a.reasons[0].message).toContain("needs the npm package proofmark");
  mkdirSync(join(dir.path, "node_modules"));
  symlinkSync(ROOT, join(dir.path, "node_modules/proofmark"));
  symlinkSync(join(ROOT, "node_modules/vitest"), join(dir.path, "node_modules/vitest"));
  expect(verdicts((await dir.run()).runs)).toEqual({ a: "pass" });
});

test.skipIf(noLocalModels)("a local model runs with the project's own package", async () => {
  const head = `import "bun:test"; import { classifier } from "proofmark";`;
  const check = `classifier(["POSITIVE", "NEGATIVE"], { model: ${JSON.stringify(SENTIMENT_MODEL)}, allowed: "POSITIVE" })`;
  using dir = standaloneProject({
    "a.eval.ts": evalFile("a", `() => "yes, wonderful"`, head, check),
  });
  expect((await dir.run()).runs.a.reasons[0].code).toBe("package_missing");
  symlinkSync(join(MODELS, "node_modules"), join(dir.path, "node_modules"));
  expect(verdicts((await dir.run()).runs)).toEqual({ a: "pass" });
});

const DOCKERFILE = readRoot("Dockerfile");
const instruction = (pattern) => JSON.parse(new RegExp(`^${pattern} (\\[.*\\])$`, "m").exec(DOCKERFILE)[1]);

/** Runs each container's command on a free loopback port, asks it the image's health check, and gates on the first. */
async function expectGate(commands, env = {}) {
  using gateway = startGateway();
  using dir = standaloneProject(CHECKED_SUITE, { ...gateway.env, ...env });
  const token = (await dir.cli("token", "create", "me", "--role", "admin")).stdout.trim();
  await using stack = new AsyncDisposableStack();
  const containers = [];
  for (const command of commands) containers.push(stack.use(await dir.listen(...command, "--host", "127.0.0.1")));
  const health = new URL(instruction(" +CMD").at(-1)).pathname;
  for (const { url } of containers) expect((await fetch(new URL(health, url))).status).toBe(200);
  const remote = ["--server", containers[0].url, "--token", token];
  expect((await dir.cli("apply", "suite.yaml", ...remote)).exitCode).toBe(0);
  expect((await dir.cli("gate", "suite", ...remote)).stdout).toContain("classification=pass");
  for (const container of containers) container.kill("SIGTERM");
  expect(await Promise.all(containers.map(({ exited }) => exited))).toEqual(commands.map(() => 0));
}

test("the Dockerfile's command serves gates on SQLite", () => expectGate([instruction("CMD")]));

test.skipIf(noPostgres)("the compose file's server and worker serve gates on PostgreSQL", async () => {
  const { server, worker } = parse(readRoot("compose.yaml"), { merge: true }).services;
  await using cluster = await startPostgres();
  await expectGate([server.command, worker.command], { PROOFMARK_DATABASE_URL: await cluster.createDatabase() });
});
