import { expect, test } from "bun:test";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { NODE, noNode } from "../support/node.ts";
import { CLI, ON_NODE, project, ROOT } from "../support/project.ts";
import { evalFile, vitestProject } from "./support.ts";

test.each(["module", "commonjs", undefined])(
  "in a package of type %s, an eval file has its own imports",
  async (type) => {
    using dir = project({
      "package.json": JSON.stringify({ type }),
      "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }),
      "node_modules/words/index.js": 'exports.end = "od";',
      "src/start.ts": 'export enum Start { Good = "go" }',
      "src/agent.ts":
        'import { end } from "words"; import { Start } from "./start"; export default (): string => Start.Good + end;',
      "evals/x.eval.ts": evalFile("agent", 'import agent from "@/agent";', 'pm.defineEval({ ...suite, name: "t" });'),
    });
    const { exitCode, runs } = await dir.run();
    expect([exitCode, ...runs.map(({ suite, file }) => `${suite} ${file}`)]).toEqual([
      0,
      "s evals/x.eval.ts",
      "t evals/x.eval.ts",
    ]);
  },
);

test("a project's own copy of the package does the work for a command from another copy", async () => {
  using dir = project({ "x.eval.ts": evalFile('cases: [{ input: "bad" }]') });
  const copy = join(dir.path, "node_modules/proofmark");
  rmSync(copy);
  for (const part of ["dist", "package.json"]) cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  expect((await dir.run()).run).toMatchObject({ suite: "s", classification: "regression" });
});

test("a file that calls runEval as it loads is refused, and nothing is called", async () => {
  const agent = 'agent: () => { console.log("called"); return "good"; }';
  using dir = project({
    "x.eval.ts": evalFile("", "", `await pm.runEval(pm.defineEval({ ...suite, name: "t", ${agent} }));`),
  });
  const { exitCode, stdout, stderr } = await dir.cli("validate");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("calls runEval as it loads")]);
  expect(stdout + stderr).not.toContain("called");
});

test("a file for bun:test gets its hooks on either runtime, or a refusal where Bun is missing", async () => {
  using dir = project({
    "x.eval.ts": evalFile("agent: () => word", 'let word = "bad"; beforeAll(() => { word = "good"; });'),
  });
  expect((await dir.run()).exitCode).toBe(0);
  const { exitCode, stdout } = await dir.bun([CLI, "run"], { PATH: dir.path });
  expect([exitCode, stdout.includes("needs bun, which is not installed")]).toEqual(ON_NODE ? [2, true] : [0, false]);
});

test.skipIf(noNode).each(["beforeAll(() => {});", 'vi.mock("./a.ts");'])(
  "on Node.js without proofmark/vitest, %s is not skipped in silence",
  async (code) => {
    const file = `import { beforeAll, vi } from "vitest";\n${code}\n${evalFile("")}`;
    using dir = vitestProject({ "x.eval.ts": file });
    const { exitCode, stdout } = await dir.bun([CLI, "run", "--json", "x.eval.ts"], {}, NODE);
    const [reason] = JSON.parse(stdout).reasons;
    expect([exitCode, reason.message]).toEqual([2, expect.stringContaining('"proofmark/vitest"')]);
  },
);

test("a baseline pairs cases whose input is an object, tells an edited one, and holds in a script too", async () => {
  const file = (city) => `import { defineEval, noRegression } from "proofmark";
    const cases = ["Bonn", "Rome", "Oslo", "${city}"].map((city, id) => ({ id: "c" + id, input: { city } }));
    export default defineEval({ name: "s", cases, agent: ({ city }) => ({ output: { city } }),
      evaluators: [({ input, output }) => input.city === output.city], runEvaluators: [noRegression()] });`;
  const script = `import { runEval } from "proofmark"; import suite from "./x.eval.mjs"; console.log(JSON.stringify(await runEval(suite)));`;
  using dir = project({ "x.eval.mjs": file("Bern"), "script.mjs": script });
  expect((await dir.cli("baseline", "accept", "x.eval.mjs")).exitCode).toBe(0);
  const editedIn = ({ candidates }) => candidates[0].comparison.leftOut.edited.ids;
  const fromScript = JSON.parse((await dir.script(["script.mjs"])).stdout);
  expect([fromScript.verdict, editedIn(fromScript)]).toEqual(["pass", []]);
  dir.write("x.eval.mjs", file("Graz"));
  expect(editedIn((await dir.run("x.eval.mjs")).run)).toEqual(["c3"]);
});
